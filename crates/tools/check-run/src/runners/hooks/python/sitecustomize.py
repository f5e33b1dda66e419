"""Starts adl's hooks, then gives way to the sitecustomize that this one hides."""

import os
import sys

import adl_hooks

sys.path[:] = [entry for entry in sys.path if entry != os.path.dirname(__file__)]
adl_hooks.start()

_this = sys.modules.pop("sitecustomize")
try:
    __import__("sitecustomize")
except ImportError as error:
    if error.name != "sitecustomize":
        raise
finally:
    sys.modules.setdefault("sitecustomize", _this)
