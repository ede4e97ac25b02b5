"""Runs clang-tidy on one file, unless it has passed before with the same contents and headers."""

import hashlib
import shlex
import subprocess
from dataclasses import dataclass
from functools import cache
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
CONFIG = ROOT / ".clang-tidy"
PASSES = Path.home() / ".cache/regraft/clang-tidy"


@dataclass(frozen=True)
class Unit:
    source: Path
    compiler_flags: list[str]
    tidy_flags: list[str]

    @property
    def files_read(self) -> list[Path]:
        rule = _output("clang-19", "-M", *self.compiler_flags, str(self.source))
        _target, *files = shlex.split(rule.replace("\\\n", ""))
        return [Path(file) for file in files]


def findings(unit: Unit) -> str:
    """What clang-tidy has against the file: nothing, if it passes."""
    command = ["clang-tidy-22", "--quiet", f"--config-file={CONFIG}", *unit.tidy_flags]
    command += [str(unit.source), "--", *unit.compiler_flags]
    stamp = PASSES / _fingerprint(command, [CONFIG, *unit.files_read])
    if stamp.exists():
        return ""
    done = subprocess.run(command, capture_output=True, text=True)
    if done.returncode != 0:
        return f"{unit.source} fails clang-tidy:\n{done.stdout}{done.stderr}"
    PASSES.mkdir(parents=True, exist_ok=True)
    stamp.touch()
    return ""


def _fingerprint(command: list[str], files: list[Path]) -> str:
    """It leaves out where the checkout is, so that clones share their passes."""
    parts = [_output("clang-tidy-22", "--version"), *command, *map(_digest, files)]
    return hashlib.sha256("\0".join(parts).replace(str(ROOT), "").encode()).hexdigest()


@cache
def _digest(file: Path) -> str:
    return hashlib.sha256(file.read_bytes()).hexdigest()


@cache
def _output(*command: str) -> str:
    return subprocess.check_output(command, text=True)
