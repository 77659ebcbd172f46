"""Who gets the next free slot: accounts take turns, and so do the users of each."""

import itertools
import threading
from collections import Counter, deque
from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from cachetools import LRUCache

_REMEMBERED = 10_000  # Or one who sends a call at a time would always be new, and starve the rest.


class Share(NamedTuple):
    """Accounts share the server, and the users of an account share its part. So naming users gains little."""

    account: str
    user: str = ""


class Reason(Enum):
    STARTING = auto()
    RESUMING = auto()  # It waited for something else, such as an LLM.
    YIELDING = auto()  # It gave up its slot for those who wait.


@dataclass(frozen=True, eq=False)
class Turn:
    share: Share
    reason: Reason
    granted: threading.Event = field(default_factory=threading.Event)


class Turns:
    """Its queue's lock guards it."""

    def __init__(self) -> None:
        self.running = self.waiting = 0
        self._lines: dict[str, dict[Share, deque[Turn]]] = {}
        self._slots = Counter[str | Share]()
        self._served = LRUCache[str | Share, int](_REMEMBERED)
        self._clock = itertools.count(1)

    def add(self, turn: Turn) -> None:
        line = self._lines.setdefault(turn.share.account, {}).setdefault(turn.share, deque())
        line.insert(_place(line, turn.reason), turn)
        self.waiting += 1

    def remove(self, turn: Turn) -> None:
        lines = self._lines[turn.share.account]
        lines[turn.share].remove(turn)
        self.waiting -= 1
        if not lines[turn.share]:
            del lines[turn.share]
        if not lines:
            del self._lines[turn.share.account]

    def start(self, share: Share) -> None:
        self.running += 1
        self._slots.update((share.account, share))
        self._served[share.account] = self._served[share] = next(self._clock)

    def end(self, share: Share) -> None:
        """Passes the slot on, if a call waits."""
        self.running -= 1
        self._slots -= Counter((share.account, share))
        if self._lines:
            lines = self._lines[min(self._lines, key=self._usage)]
            turn = lines[min(lines, key=self._usage)][0]
            self.remove(turn)
            self.start(turn.share)
            turn.granted.set()

    def _usage(self, caller: str | Share) -> tuple[int, int]:
        return self._slots[caller], self._served.get(caller, 0)


def _place(line: deque[Turn], reason: Reason) -> int:
    """Work that is half done goes first, or it could all be wasted. A long call lets one new call past."""
    if reason is Reason.YIELDING:
        return next((at for at, turn in enumerate(line, 1) if turn.reason is Reason.STARTING), len(line))
    return 0 if reason is Reason.RESUMING else len(line)
