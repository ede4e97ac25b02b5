from pathlib import Path


class Error(Exception):
    """The model, a rule or a check failed. The message says why."""

    __module__ = "regraft"


class UsageError(Error, ValueError):
    """An argument is wrong."""

    __module__ = "regraft"


class RuleError(Error):
    """A rule file has a mistake. Its line and column count from 1."""

    __module__ = "regraft"

    def __init__(self, message: str, file: Path, line: int, column: int) -> None:
        # With all of them in `args`, it can be pickled, and so can leave a worker process.
        super().__init__(message, file, line, column)
        self.file = file
        self.line = line
        self.column = column

    def __str__(self) -> str:
        return f"{self.file}:{self.line}:{self.column}: {self.args[0]}"
