"""The `warpcount` command of the wheel, and `python -m warpcount`."""

import os
import signal
import sys
from typing import NoReturn

from warpcount import MissingError, _installation


def main() -> NoReturn:
    """Becomes the program, which then runs scripts with this interpreter."""
    try:
        program = str(_installation.program())
    except MissingError as error:
        print(f"warpcount: {error}", file=sys.stderr)
        sys.exit(3)
    # Python ignores these, and a program that it becomes would inherit that.
    for ignored in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored, signal.SIG_DFL)
    os.execve(program, [program, *sys.argv[1:]], {**os.environ, "WARPCOUNT_PYTHON": sys.executable})


if __name__ == "__main__":
    main()
