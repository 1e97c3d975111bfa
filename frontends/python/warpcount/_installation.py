"""Where the program and the stand-ins are.

A wheel holds the installed tree in the package's folder `_installed`. Otherwise the package lies in the folder `python`
of the stand-ins, in a build tree as in an installed one.
"""

from pathlib import Path

from warpcount._errors import MissingError

LIBRARY = "libwarpcount_cuda.so"

_PACKAGE = Path(__file__).resolve().parent
_INSTALLED = _PACKAGE / "_installed"


def stand_ins() -> Path:
    """The folder of the library that holds the emulator, and of its fronts with NVIDIA's names."""
    in_wheel = [*_INSTALLED.glob("lib*/warpcount/runtime"), *_INSTALLED.glob("lib/*/warpcount/runtime")]
    for folder in [*in_wheel, _PACKAGE.parent.parent]:
        if (folder / LIBRARY).is_file():
            return folder
    raise MissingError(f"{_PACKAGE} has no {LIBRARY} with it; use pip's package, or that in a build's runtime/python")


def program() -> Path:
    """The `warpcount` program."""
    if (in_wheel := _INSTALLED / "bin/warpcount").is_file():
        return in_wheel
    above = stand_ins().parents
    for path in [above[0] / "warpcount", *(folder / "bin/warpcount" for folder in above[2:4])]:
        if path.is_file():
            return path
    raise MissingError(f"there is no warpcount program near {stand_ins()}")
