"""Acts as a module is imported, so that a script pays only for the frameworks that it uses."""

import importlib.abc
import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

Import = Callable[[ModuleType, Callable[[], None]], None]
"""Takes the module, and the function that runs its code."""


class _Loader(importlib.abc.Loader):
    def __init__(self, original: Any, around: Import) -> None:
        self._original, self._around = original, around

    def __getattr__(self, name: str) -> Any:
        return getattr(self._original, name)

    def create_module(self, spec: ModuleSpec) -> ModuleType | None:
        module: ModuleType | None = self._original.create_module(spec)
        return module

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._original
        self._around(module, lambda: self._original.exec_module(module))


class Finder(importlib.abc.MetaPathFinder):
    """Leaves the finding to the others, and puts a function around the import of some modules."""

    def __init__(self, around: dict[str, Import]) -> None:
        self._around = around
        self._finding: set[str] = set()

    def find_spec(self, name: str, path: Sequence[str] | None, target: ModuleType | None = None) -> ModuleSpec | None:
        if name not in self._around or name in self._finding:
            return None
        self._finding.add(name)
        try:
            spec = next(filter(None, (finder.find_spec(name, path, target) for finder in sys.meta_path)), None)
        finally:
            self._finding.remove(name)
        if spec is not None and spec.loader is not None:
            spec.loader = _Loader(spec.loader, self._around[name])
        return spec
