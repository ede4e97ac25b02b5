"""The Ethos-U comparison of ethos_u.py, as a section of the page."""

import io
import sys
import tempfile
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

import ethos_u
from models import Models
from section import REGRAFT, Section

TARGET = "ethos-u55-128"
U85 = "ethos-u85-256"
# The page needs these, and also takes any other quantised TFLite model of the folders.
MODELS = ["kws_int8", "resnet8_int8", "vww_int8", "ad_int8", "wakeword_int8", "person_detect_int8"]

PAGE = """\
## Ethos-U

These tables compare `{target}` with Vela {vela} in its `Shared_Sram` mode. They have each quantised
TFLite model that both compilers put wholly on the NPU, and name the others with the number of
operators that stay on the processor. `regraft disassemble` measures both compilers' files, and each
ratio is ours over Vela's. **The cycles are regraft's estimate** for both, and nothing ran on
hardware. To compare other models or chips, use `tools/bench/ethos_u.py`.
{tables}
The same for `{u85}`, with Vela's system `Ethos_U85_SYS_DRAM_Mid`:
{u85_tables}"""


def compare(target: str, models: Models) -> tuple[str, list[dict[str, dict[str, float]]]]:
    """The tables, and the ratios for speed and for RAM."""
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as tables:
        bench = ethos_u.Bench(REGRAFT, target, Path(folder))
        ratios = [ethos_u.compare(bench, list(models.values()), goal) for goal in ("speed", "ram")]
    return tables.getvalue(), ratios


def run(models: Models) -> Section:
    tables, (speed, lean) = compare(TARGET, models)
    u85_tables, _ = compare(U85, models)
    sram, flash, cycles = ethos_u.COLUMNS
    if not speed or not lean:
        sys.exit("No model is wholly on the NPU with both compilers.")
    gains = {
        "Ethos-U estimated cycles, Vela": [1 / speed[cycles]["mean"]],
        "Ethos-U SRAM with --optimize ram, Vela": [1 / lean[sram]["mean"]],
        "Ethos-U constants and commands, Vela": [1 / speed[flash]["mean"]],
    }
    text = PAGE.format(
        target=TARGET, vela=version("ethos-u-vela"), tables=tables, u85=U85, u85_tables=u85_tables
    )
    return Section(text.rstrip(), gains)
