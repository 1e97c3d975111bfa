"""Prints those of the named modules that are not installed."""

import importlib.util
import sys


def is_installed(name):
    package = name.rpartition(".")[0]
    return (not package or is_installed(package)) and importlib.util.find_spec(name) is not None


needed = [name for name in sys.argv[1:] if not is_installed(name)]
print("Python 3.10" if sys.version_info < (3, 10) else ", ".join(needed), end="")
