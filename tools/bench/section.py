"""What a benchmark gives, and what all of them use."""

import os
import subprocess
import sys
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
SHARED = ROOT.parent / "shared"
CORPUS = SHARED / "corpus"
REGRAFT = Path(os.environ.get("REGRAFT", ROOT / "build/regraft")).absolute()


@dataclass(frozen=True)
class Section:
    """Its part of the page, and its rows of the plot: the peer's cost over ours, for each model."""

    text: str
    gains: dict[str, list[float]]


def call(*command: str | Path) -> str:
    """Returns what the command printed. A failure ends the benchmark."""
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    if done.returncode != 0:
        sys.exit(f"{' '.join(map(str, command))} failed:\n{done.stdout[-2000:]}{done.stderr}")
    return done.stdout


def table(heading: Sequence[str], rows: Sequence[Sequence[str | float]]) -> str:
    """Markdown. Integers get commas, and floats two decimals."""

    def line(cells: Sequence[str | float]) -> str:
        formats = {str: "", int: ",", float: ",.2f"}
        return f"| {' | '.join(format(cell, formats[type(cell)]) for cell in cells)} |"

    return "\n".join([line(heading), "|---|" + "--:|" * (len(heading) - 1), *map(line, rows)])
