"""What the server holds while it waits for clients. When that is too much, the greediest client loses."""

import threading
from collections import Counter
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from citewell.traffic.turns import Share


@dataclass(frozen=True, eq=False)
class Transfer:
    """A request that is arriving, or a connection that waits for one."""

    share: Share
    drop: Callable[[], object]  # Ends it. Any thread may call it, and it must not block.


class Transfers:
    """Nothing is refused here, since a newcomer cannot be told from one who will stall."""

    def __init__(self, most: int) -> None:
        self.most = most
        self._held: dict[Transfer, None] = {}  # The one that has been still for longest is first.
        self._lock = threading.Lock()

    def __len__(self) -> int:
        return len(self._held)

    @contextmanager
    def during(self, transfer: Transfer) -> Iterator[None]:
        self.add(transfer)
        try:
            yield
        finally:
            self.remove(transfer)

    def add(self, transfer: Transfer) -> None:
        with self._lock:
            self._held[transfer] = None
            if len(self._held) <= self.most:
                return
            del self._held[loser := _greediest(self._held)]
        loser.drop()

    def note_progress(self, transfer: Transfer) -> None:
        with self._lock:
            if transfer in self._held:
                self._held[transfer] = self._held.pop(transfer)

    def remove(self, transfer: Transfer) -> None:
        with self._lock:
            self._held.pop(transfer, None)


def _greediest(transfers: Collection[Transfer]) -> Transfer:
    """The first of the user who holds most, in the account that holds most."""
    accounts = Counter(transfer.share.account for transfer in transfers)
    users = Counter(transfer.share for transfer in transfers)
    return max(transfers, key=lambda transfer: (accounts[transfer.share.account], users[transfer.share]))
