"""Tuning for a process that does nothing but serve."""

import ctypes
import gc
import platform
import sys
import time
from collections.abc import Callable

# The threads that accept calls need the GIL often and briefly. At the default 5 ms, they fall behind a flood.
_SWITCH_SECONDS = 0.001
_OBJECTS_BETWEEN_COLLECTIONS = 10_000  # At the default, every search would be interrupted by one.
_TRIM_SECONDS = 5


def tune_interpreter() -> None:
    """Call it once the process has loaded what it keeps."""
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.collect()
    gc.freeze()
    gc.set_threshold(_OBJECTS_BETWEEN_COLLECTIONS)


def memory_trimmer() -> Callable[[], None]:
    """Run periodically. glibc keeps what each thread has freed, so memory would otherwise creep up."""
    if platform.libc_ver()[0] != "glibc":
        return lambda: None
    trim, due = ctypes.CDLL(None).malloc_trim, 0.0

    def task() -> None:
        nonlocal due
        if time.monotonic() >= due:
            trim(ctypes.c_size_t(0))
            due = time.monotonic() + _TRIM_SECONDS

    return task
