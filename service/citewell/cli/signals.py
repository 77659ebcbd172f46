"""Stopping a command that runs until it is told to."""

import signal
import threading
from collections.abc import Callable


def catch_stop() -> Callable[[], None]:
    """From now on, Ctrl-C and SIGTERM only make the returned function return."""
    stop = threading.Event()
    for number in (signal.SIGINT, signal.SIGTERM):
        signal.signal(number, lambda *_: stop.set())

    def wait() -> None:
        while not stop.wait(0.5):  # On Windows an endless wait would not see Ctrl-C.
            pass

    return wait
