"""Waits for a test runner to be imported. Every Python process loads this, so it imports little."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import ModuleType

HOOKS = {"_pytest.config": "adl_hooks.for_pytest", "unittest": "adl_hooks.for_unittest"}


class Watcher:
    """Lets the other finders find a runner's module, and hooks it once it has loaded."""

    def find_spec(self, name: str, path: object = None, target: object = None) -> ModuleSpec | None:
        hook = HOOKS.pop(name, None)
        if hook is None:
            return None
        from importlib import import_module, util

        try:
            spec = util.find_spec(name)
        finally:
            HOOKS[name] = hook
        if spec is None or spec.loader is None:
            return spec
        load = spec.loader.exec_module

        def load_and_hook(module: ModuleType) -> None:
            load(module)
            if module.__name__ == name:
                import_module(hook).install(module)

        vars(spec.loader)["exec_module"] = load_and_hook
        return spec


def start() -> None:
    folder = os.environ.get("ADL_TESTS")
    if not folder:
        return
    sys.meta_path.insert(0, Watcher())
    # A wrapper has taken itself off PATH, and this script may yet start another runner.
    wrappers, path = os.path.join(folder, "bin"), os.environ.get("PATH", os.defpath)
    if wrappers not in path.split(os.pathsep):
        os.environ["PATH"] = wrappers + os.pathsep + path
