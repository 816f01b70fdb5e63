"""The hook for a program that launches its kernels itself."""
from __future__ import annotations

import ctypes as c
import os
import sys

from ._native import Error, Level, PathName, call, options_of, path_of


def attach(*, store: PathName | None = None, shipped_store: PathName | None = None, level: Level = "normal",
           budget: float = 600, specialize: bool = False, use_service: bool = False) -> None:
    """Puts the interceptor into this process. Call it once, before pyopencl is imported.

    Launches then get their stored results. The others are captured, and tuned by `tune_now` or when the process exits.
    """
    if "pyopencl" in sys.modules and not os.environ.get("PYOPENCL_NO_CACHE"):
        raise Error("call lwstune.attach() before you import pyopencl, whose own cache would hide the kernels' source")
    os.environ.setdefault("PYOPENCL_NO_CACHE", "1")
    call("attach", c.byref(options_of(store, level, budget, use_service=use_service)), path_of(shipped_store), specialize)


def tune_now() -> None:
    """Tunes, in another process, the captured launches that this one has waited for, and applies the results."""
    call("tune_now")
