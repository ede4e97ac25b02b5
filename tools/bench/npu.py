"""The Ethos-U comparison of ethos_u.py, as a section of the page."""

import io
import tempfile
from contextlib import redirect_stdout
from importlib.metadata import version
from pathlib import Path

import ethos_u
from section import CORPUS, REGRAFT, Section

TARGET = "ethos-u55-128"

PAGE = """\
## Ethos-U

`{target}` beside Vela {vela} in its `Shared_Sram` mode, with every operator on the NPU.
`regraft disassemble` measures both compilers' files, and each ratio is ours over Vela's.
**Cycles are regraft's estimate**, the same for both; nothing ran on hardware.
`tools/bench/ethos_u.py` compares other models and chips.
{tables}"""


def run() -> Section:
    models = [CORPUS / f"{case}_int8/model.tflite" for case in ethos_u.CASES]
    with tempfile.TemporaryDirectory() as folder, redirect_stdout(io.StringIO()) as tables:
        bench = ethos_u.Bench(REGRAFT, TARGET, Path(folder))
        speed, lean = (ethos_u.compare(bench, models, goal) for goal in ("speed", "ram"))
    sram, flash, cycles = ethos_u.COLUMNS
    gains = {
        "Ethos-U estimated cycles, Vela": [1 / speed[cycles]["mean"]],
        "Ethos-U SRAM with --optimize ram, Vela": [1 / lean[sram]["mean"]],
        "Ethos-U constants and commands, Vela": [1 / speed[flash]["mean"]],
    }
    text = PAGE.format(target=TARGET, vela=version("ethos-u-vela"), tables=tables.getvalue())
    return Section(text.rstrip(), gains)
