"""Whose each credential was when it was last checked. That chooses a call's share, and never lets it in."""

import threading

from cachetools import LRUCache

from citewell.access import keys
from citewell.access.callers import ANONYMOUS, Caller

_REMEMBERED = 10_000


class RecentCallers:
    def __init__(self) -> None:
        # Apart, so that made-up credentials cannot push out the real ones.
        self._accepted, self._refused = LRUCache[str, Caller](_REMEMBERED), LRUCache[str, Caller](_REMEMBERED)
        self._lock = threading.Lock()

    def get(self, credential: str) -> Caller | None:
        digest = keys.digest(credential)
        with self._lock:
            return self._accepted.get(digest) or self._refused.get(digest)

    def accept(self, credential: str, caller: Caller) -> None:
        digest = keys.digest(credential)
        with self._lock:
            self._accepted[digest] = caller

    def refuse(self, credential: str) -> None:
        digest = keys.digest(credential)
        with self._lock:
            self._accepted.pop(digest, None)
            self._refused[digest] = ANONYMOUS
