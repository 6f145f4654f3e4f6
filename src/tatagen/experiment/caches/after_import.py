"""Sets a library up when something first imports it, so that nothing imports it only to set it up."""

import importlib.abc
import importlib.machinery
import importlib.util
import sys
from collections.abc import Callable
from types import ModuleType


def after_import(name: str, action: Callable[[], None]) -> None:
    """Calls `action` once the top-level module `name` is imported: at once, if it already is."""
    if name in sys.modules:
        action()
        return
    watchers = (finder for finder in sys.meta_path if isinstance(finder, _Watcher) and finder.name == name)
    if not (watcher := next(watchers, None)):
        sys.meta_path.insert(0, watcher := _Watcher(name))
    watcher.actions.append(action)


class _Watcher(importlib.abc.MetaPathFinder, importlib.abc.Loader):
    """Stands in for the module's own loader until the module is run, and then leaves no trace."""

    def __init__(self, name: str) -> None:
        self.name, self._is_asking = name, False
        self.actions: list[Callable[[], None]] = []

    def find_spec(self, fullname: str, *_: object, **__: object) -> importlib.machinery.ModuleSpec | None:
        if fullname != self.name or self._is_asking:
            return None
        self._is_asking = True
        try:
            spec = importlib.util.find_spec(fullname)
        finally:
            self._is_asking = False
        if spec is None or spec.loader is None:
            return None
        self._loader, spec.loader = spec.loader, self
        return spec

    def exec_module(self, module: ModuleType) -> None:
        assert module.__spec__ is not None
        module.__loader__ = module.__spec__.loader = self._loader
        self._loader.exec_module(module)
        # Rebound, because another thread may be going through the list.
        sys.meta_path = [finder for finder in sys.meta_path if finder is not self]
        for action in self.actions:
            action()
