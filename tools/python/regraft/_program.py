"""Runs the program, and turns its failures into exceptions."""

import re
import signal
import subprocess
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from ._errors import Error, RuleError, UsageError

PROGRAM = Path(__file__).parent / "bin/regraft"

_FAILURE = 1
_WRONG_USAGE = 2


@dataclass(frozen=True)
class Reply:
    status: int
    stdout: str
    stderr: str

    def error(self) -> Error:
        if self.status < 0:
            return Error(f"regraft was stopped: {signal.strsignal(-self.status)}.\n{self.stderr}")
        if self.status == _WRONG_USAGE:
            return UsageError(self.stderr.removeprefix("regraft: "))
        if place := re.match(r"(?!regraft: )(.+?):(\d+):(\d+): ", self.stderr):
            message = self.stderr[place.end() :]
            return RuleError(message, Path(place[1]), int(place[2]), int(place[3]))
        return Error(self.stderr.removeprefix("regraft: "))

    def require_success(self) -> str:
        """Returns what the program printed."""
        if self.status != 0:
            raise self.error()
        return self.stdout

    def require_answer(self) -> str:
        """The same, for a command that also fails when its answer is bad news."""
        return self.stdout if self.status == _FAILURE and self.stdout else self.require_success()


def call(arguments: Sequence[str], aliases: Mapping[str, str]) -> Reply:
    """In the messages, each key of `aliases` is replaced by its value."""
    with subprocess.Popen(
        [PROGRAM, *arguments],
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        encoding="utf-8",
        errors="replace",
    ) as process:
        try:
            stdout, stderr = process.communicate()
        except BaseException:
            # subprocess.run would kill it, which leaves it no chance to remove unfinished files.
            process.terminate()
            process.communicate()
            raise
    for path, alias in aliases.items():
        stderr = stderr.replace(path, alias)
    return Reply(process.returncode, stdout, stderr.rstrip())
