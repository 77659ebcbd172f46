"""How much of the machine this process may use, and how it hands memory back."""

import ctypes
import platform
import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path


def usable_cores() -> int:
    """The fewest that its CPU affinity and its container's CPU quota (cgroup v2 or v1) allow."""
    from loky import cpu_count  # Slow to import, and many commands need no count.

    return int(cpu_count())


def available_memory() -> int:
    """In bytes: what the machine has free, or what its container's limit leaves this process."""
    import psutil

    available = int(psutil.virtual_memory().available)
    for limit in "memory.max", "memory/memory.limit_in_bytes":  # cgroup v2, and v1.
        with suppress(OSError, ValueError):
            allowed = int(Path("/sys/fs/cgroup", limit).read_text())
            available = min(available, allowed - psutil.Process().memory_info().rss)
    return available


def memory_trimmer(seconds: float = 5) -> Callable[[], None]:
    """Run periodically. glibc keeps what each thread has freed, so memory would otherwise creep up."""
    if platform.libc_ver()[0] != "glibc":
        return lambda: None
    trim, due = ctypes.CDLL(None).malloc_trim, 0.0

    def task() -> None:
        nonlocal due
        if time.monotonic() >= due:
            trim(ctypes.c_size_t(0))
            due = time.monotonic() + seconds

    return task
