"""`warpcount exec` puts this folder on PYTHONPATH, so that every Python under it starts here."""

import importlib
import importlib.machinery
import importlib.util
import os
import sys


def _load(name: str, path: "list[str]") -> None:
    spec = importlib.machinery.PathFinder.find_spec(name, path)
    if spec is not None and spec.loader is not None:
        sys.modules[name] = importlib.util.module_from_spec(spec)
        spec.loader.exec_module(sys.modules[name])


def _start() -> None:
    here = os.path.dirname(os.path.realpath(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.realpath(entry) != here]
    if sys.version_info >= (3, 10):  # noqa: UP036 (a build may start any Python)
        # This copy of the package belongs to the stand-ins, whichever the interpreter has.
        _load("warpcount", [os.path.dirname(os.path.dirname(here))])
        importlib.import_module("warpcount._install").hook_imports()
    _load("sitecustomize", sys.path)


_start()
