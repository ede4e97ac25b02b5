"""Compiles models with regraft and with the installed Vela, and prints what each result costs.

`regraft disassemble` measures both files, so the same estimate of cycles applies to both.
"""

import argparse
import json
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path
from statistics import geometric_mean

from models import quantized_tflite
from section import REGRAFT, call

# Vela's name for each of our goals.
STRATEGIES = {"speed": "Performance", "ram": "Size"}
# Vela's system for each product, whose memories our targets have too.
SYSTEMS = {"u55": "U55_High_End_Embedded", "u65": "U65_High_End", "u85": "U85_SYS_DRAM_Mid"}
COLUMNS = ["SRAM bytes", "constant and command bytes", "estimated cycles"]


@dataclass(frozen=True)
class Costs:
    # One for each of COLUMNS.
    figures: list[int]
    processor_operators: int


@dataclass(frozen=True)
class Bench:
    regraft: Path
    target: str
    folder: Path

    def ours(self, model: Path, goal: str) -> Path:
        folder = self.folder / "regraft" / f"{name_of(model)}-{goal}"
        options = ["--target", self.target, "--optimize", goal]
        call(self.regraft, "compile", model, *options, "-o", folder)
        return folder / "net.tflite"

    def velas(self, model: Path, goal: str) -> Path:
        folder = self.folder / "vela" / f"{name_of(model)}-{goal}"
        system = SYSTEMS[self.target.split("-")[1]]
        options = ["--accelerator-config", self.target, "--optimise", STRATEGIES[goal]]
        options += ["--config", "Arm/vela.ini", "--system-config", f"Ethos_{system}"]
        options += ["--memory-mode", "Shared_Sram"]
        call(sys.executable, "-m", "ethosu.vela", model, *options, "--output-dir", folder)
        return folder / f"{model.stem}_vela.tflite"

    def costs(self, compiled: Path) -> Costs | None:
        """None if there is no file, or if it has nothing for the NPU."""
        command: list[str | Path] = [self.regraft, "disassemble", compiled, "--json"]
        # A finding of the checker sets the exit status, but leaves the sizes right.
        text = subprocess.run(command, capture_output=True, text=True, check=False).stdout
        if not text:
            return None
        listing = json.loads(text)
        flash = listing["constant_bytes"] + listing["command_bytes"]
        figures = [listing["sram_bytes"], flash, listing["estimate"]["cycles"]]
        return Costs(figures, listing["cpu_operators"])


def name_of(model: Path) -> str:
    return model.parent.name if model.stem == "model" else model.stem


def print_row(*cells: str) -> None:
    print("|", " | ".join(cells), "|", flush=True)


def compare(bench: Bench, models: list[Path], goal: str) -> dict[str, dict[str, float]]:
    """Prints a table, and returns the worst and the mean of our costs over Vela's, by column.

    Only models that both put wholly on the NPU compare. The others are listed after the table.
    """
    print(f"\n`--optimize {goal}` beside `--optimise {STRATEGIES[goal]}`:\n")
    print_row("model", *(cell for column in COLUMNS for cell in (column, "Vela's", "ratio")))
    print("|---|" + "--:|" * 3 * len(COLUMNS))
    ratios: dict[str, list[float]] = {column: [] for column in COLUMNS}
    others = []
    for model in models:
        ours, velas = bench.costs(bench.ours(model, goal)), bench.costs(bench.velas(model, goal))
        if not ours or not velas or ours.processor_operators or velas.processor_operators:
            counts = (each.processor_operators if each else "all" for each in (ours, velas))
            others.append("`{}` ({}, Vela {})".format(name_of(model), *counts))
            continue
        cells = []
        for column, our_cost, velas_cost in zip(COLUMNS, ours.figures, velas.figures, strict=True):
            ratios[column].append(our_cost / velas_cost)
            cells += [f"{our_cost:,}", f"{velas_cost:,}", f"{ratios[column][-1]:.3f}"]
        print_row(name_of(model), *cells)
    means = {column: geometric_mean(values) for column, values in ratios.items() if values}
    if means:
        cells = [cell for mean in means.values() for cell in ("", "", f"{mean:.3f}")]
        print_row("geometric mean", *cells)
    if others:
        print(f"\nThese leave operators to the processor: {', '.join(others)}.")
    return {column: {"worst": max(ratios[column]), "mean": means[column]} for column in means}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument(
        "models",
        nargs="+",
        type=Path,
        help="quantised .tflite files, or folders that have them as NAME/model.tflite",
    )
    parser.add_argument("--target", default="ethos-u55-128")
    parser.add_argument("--optimize", choices=STRATEGIES, help="by default, both")
    parser.add_argument("--regraft", type=Path, default=REGRAFT)
    parser.add_argument("--keep", type=Path, help="a folder for the compiled files")
    parser.add_argument("--json", type=Path, help="a file for the worst and the mean ratios")
    arguments = parser.parse_args()
    goals = [arguments.optimize] if arguments.optimize else list(STRATEGIES)
    models = [path for path in arguments.models if not path.is_dir()]
    models += quantized_tflite([path for path in arguments.models if path.is_dir()]).values()
    print(f"{arguments.target}, Shared_Sram, Vela {version('ethos-u-vela')}.")
    with tempfile.TemporaryDirectory() as temporary:
        bench = Bench(arguments.regraft, arguments.target, arguments.keep or Path(temporary))
        summary = {goal: compare(bench, models, goal) for goal in goals}
    if arguments.json:
        arguments.json.write_text(json.dumps(summary, indent=2) + "\n")


if __name__ == "__main__":
    main()
