"""Stopping a command that runs until it is told to."""

import signal
import threading
from collections.abc import Callable


def catch_stop(stop: threading.Event | None = None) -> Callable[..., None]:
    """From now on, Ctrl-C and SIGTERM only make the returned function return. So does setting `stop`."""
    stopping = stop or threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stopping.set())

    def wait(*tasks: Callable[[], None]) -> None:
        while not stopping.wait(0.5):  # On Windows an endless wait would not see Ctrl-C.
            for task in tasks:
                task()

    return wait
