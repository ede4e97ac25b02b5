"""The `regraft` command, and `python -m regraft`."""

import os
import signal
import sys
from typing import NoReturn

from ._program import PROGRAM


def main() -> NoReturn:
    """Becomes the program, so that signals reach it and the exit status is its own."""
    # Python ignores these, and the program would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execv(PROGRAM, ["regraft", *sys.argv[1:]])


if __name__ == "__main__":
    main()
