"""Instructions, RAM and flash on Cortex-M, beside TensorFlow Lite Micro with CMSIS-NN."""

import csv
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from statistics import geometric_mean

from section import REGRAFT, SHARED, Section, call, table

UNPRUNED = "--disable prune-.*"
LEAN = "--optimize ram"
FLOAT_CASE = "resnet8_f32"
ONNX2C_INSTRUCTIONS = 73_942_333

PAGE = """\
## Cortex-M

The baseline is TensorFlow Lite Micro 90b983c with CMSIS-NN 99f736a, on the five int8 models of
MLPerf Tiny. Its figures are recorded in `../shared/baselines`, from the compiler that served it
best: GCC 12 with `-O2` on the M4, and Clang 19 with `-Ofast` on the M55.
`../shared/tools/measure_mcu.py` builds ours with the same compilers at `-O2`, runs it on the
same QEMU boards, and checks every output. "Unpruned" is with `--disable 'prune-.*'`.

**These are instructions, not cycles.** QEMU counts a load of four registers as one instruction,
and has no flash wait states. Nothing here was timed on hardware.

Cortex-M4:

{m4}

Cortex-M55:

{m55}

Memory on the Cortex-M4. Our RAM is the arena, static data and the stack; the baseline's is its
arena alone. Our flash is code and constants; the baseline's is its code and the model.

{memory}

The same with `--optimize ram`:

{lean}

The float ResNet-8 takes {ours:,} instructions on the Cortex-M4. The C from onnx2c takes a
recorded {theirs:,} with Clang, which is {gain:.2f} times as many."""


@dataclass(frozen=True)
class Costs:
    instructions: int
    ram: int
    flash: int


Results = dict[str, Costs]


def measure(core: str, options: str, *cases: str) -> Results:
    script = SHARED / "tools/measure_mcu.py"
    printed = call(
        sys.executable, "-B", script, core, *cases, "--regraft", REGRAFT, f"--options={options}"
    )
    rows = [line.replace(",", "").split() for line in printed.splitlines()[1:-1]]
    return {row[0]: Costs(*map(int, row[1:4])) for row in rows}


def baseline(core: str) -> Results:
    with (SHARED / "baselines/tflm.tsv").open() as file:
        rows = list(csv.DictReader(file, delimiter="\t"))
    return {
        row["case"]: Costs(
            int(row[core]),
            int(row["arena_bytes"]),
            int(row["code_bytes"]) + int(row["model_bytes"]),
        )
        for row in rows
    }


def ratios(above: Results, below: Results, cost: str) -> list[float]:
    return [getattr(above[case], cost) / getattr(below[case], cost) for case in sorted(above)]


def columns_table(cases: Results, columns: list[tuple[str, list[int] | list[float]]]) -> str:
    """Columns of ratios end in their geometric mean."""
    rows: list[list[str | float]] = [
        [f"`{case}`", *(values[k] for _, values in columns)] for k, case in enumerate(sorted(cases))
    ]
    means = [
        geometric_mean(values) if isinstance(values[0], float) else "" for _, values in columns
    ]
    rows.append(["geometric mean", *means])
    return table(["model", *(name for name, _ in columns)], rows)


def counts(results: Results, cost: str) -> list[int]:
    return [getattr(results[case], cost) for case in sorted(results)]


def speed_table(theirs: Results, ours: Results, unpruned: Results) -> str:
    return columns_table(
        ours,
        [
            ("baseline's instructions", counts(theirs, "instructions")),
            ("ours", counts(ours, "instructions")),
            ("baseline over ours", ratios(theirs, ours, "instructions")),
            ("unpruned", ratios(theirs, unpruned, "instructions")),
        ],
    )


def memory_table(theirs: Results, ours: Results, unpruned: Results, *, with_speed: bool) -> str:
    columns: list[tuple[str, list[int] | list[float]]] = []
    for cost, name in [("ram", "RAM bytes"), ("flash", "flash bytes")]:
        columns += [
            (name, counts(ours, cost)),
            ("of the baseline's", ratios(ours, theirs, cost)),
            ("unpruned", ratios(unpruned, theirs, cost)),
        ]
    if with_speed:
        columns.append(("instructions, baseline over ours", ratios(theirs, ours, "instructions")))
    return columns_table(ours, columns)


def run() -> Section:
    builds = [("cortex-m4", ""), ("cortex-m55", ""), ("cortex-m4", LEAN)]
    jobs = [(core, f"{options} {more}") for core, options in builds for more in ("", UNPRUNED)]
    # Counts do not depend on what else the machine does.
    with ThreadPoolExecutor(2) as pool:
        m4, m4_unpruned, m55, m55_unpruned, lean, lean_unpruned, floats = pool.map(
            lambda job: measure(*job), [*jobs, ("cortex-m4", "", FLOAT_CASE)]
        )
    theirs, theirs_m55 = baseline("cortex-m4"), baseline("cortex-m55")
    float_gain = ONNX2C_INSTRUCTIONS / floats[FLOAT_CASE].instructions
    text = PAGE.format(
        m4=speed_table(theirs, m4, m4_unpruned),
        m55=speed_table(theirs_m55, m55, m55_unpruned),
        memory=memory_table(theirs, m4, m4_unpruned, with_speed=False),
        lean=memory_table(theirs, lean, lean_unpruned, with_speed=True),
        ours=floats[FLOAT_CASE].instructions,
        theirs=ONNX2C_INSTRUCTIONS,
        gain=float_gain,
    )
    gains = {
        "Cortex-M4 instructions, CMSIS-NN": ratios(theirs, m4, "instructions"),
        "Cortex-M55 instructions, CMSIS-NN": ratios(theirs_m55, m55, "instructions"),
        "RAM with --optimize ram, TFLite Micro": ratios(theirs, lean, "ram"),
        "flash, TFLite Micro": ratios(theirs, m4, "flash"),
        "Cortex-M4 float instructions, onnx2c": [float_gain],
    }
    return Section(text, gains)
