"""Bounded room for each kind of work. A call keeps its ticket to the end, and a slot only while it works."""

import math
import threading
import time
from collections import Counter, deque
from collections.abc import Callable
from typing import TypeVar

from citewell.traffic.turns import Reason, Share, Turn, Turns
from citewell_indexer.errors import ResourceExhaustedError

K = TypeVar("K")
_REMEMBERED, _OUTLIERS = 64, 4  # Calls whose times predict a wait, and the slowest of them, which do not.
_WAITING_SHARE = 0.5  # Of the time that a call has left.
# What a user and an account may hold in a full queue, as multiples of what is left of its reserve.
_USER_SHARE, _ACCOUNT_SHARE = 0.125, 3


class Queue:
    """Anyone may fill its room. A reserve of the same size is then for the callers who hold little."""

    def __init__(self, name: str, slots: int, length: int) -> None:
        self.name, self.slots = name, slots
        self.room = slots + length
        self.most_tickets = 2 * self.room
        self.present = 0
        self._tickets = Counter[str | Share]()
        self._unstarted = Counter[Share]()
        self._turns = Turns()
        self._recent: deque[float] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()

    @property
    def depth(self) -> int:
        return self._turns.waiting

    @property
    def running(self) -> int:
        return self._turns.running

    def enter(self, share: Share) -> "Ticket":
        """Never blocks."""
        with self._lock:
            if not self._has_ticket_for(share):
                raise self.too_busy()
            self._count(share, 1)
            self._unstarted[share] += 1
        return Ticket(self, share)

    def check_wait(self, share: Share, time_left: float) -> None:
        """A call that would spend its time in the queue is better off being told so now."""
        with self._lock:
            if time_left < math.inf and self._expected_wait(share) > _WAITING_SHARE * max(time_left, 0):
                raise self.too_busy()

    def too_busy(self) -> ResourceExhaustedError:
        return ResourceExhaustedError(
            f"The server is too busy: its queue for {self.name} is too long. Try again in a second."
        )

    def take(self, share: Share, reason: Reason, pause: Callable[[], float]) -> None:
        """Waits for a slot. `pause` says how long to wait before it is asked again, or raises to give up."""
        with self._lock:
            if self.running < self.slots:
                self._turns.start(share)
                _add(self._unstarted, share, -(reason is Reason.STARTING))
                return
            self._turns.add(turn := Turn(share, reason))
        try:
            while not turn.granted.wait(pause()):
                pass
        except BaseException:
            with self._lock:
                if turn.granted.is_set():
                    self._turns.end(share)
                else:
                    self._turns.remove(turn)
            raise
        with self._lock:
            _add(self._unstarted, share, -(reason is Reason.STARTING))

    def give_back(self, share: Share) -> None:
        with self._lock:
            self._turns.end(share)

    def leave(self, share: Share, worked: float | None) -> None:
        with self._lock:
            self._count(share, -1)
            if worked is None:
                _add(self._unstarted, share, -1)
            else:
                self._recent.append(worked)

    def _has_ticket_for(self, share: Share) -> bool:
        left = self.most_tickets - self.present
        return self.present < self.room or (
            self._tickets[share] < _USER_SHARE * left and self._tickets[share.account] < _ACCOUNT_SHARE * left
        )

    def _count(self, share: Share, tickets: int) -> None:
        self.present += tickets
        for caller in share.account, share:
            _add(self._tickets, caller, tickets)

    def _expected_wait(self, share: Share) -> float:
        if self.running < self.slots or not (usual := sorted(self._recent)[:-_OUTLIERS]):
            return 0.0
        return self._calls_ahead(share) * sum(usual) / len(usual) / self.slots

    def _calls_ahead(self, share: Share) -> int:
        """With its own. Callers take turns, so no other gets in more calls than this one has."""
        turns, accounts = self._unstarted[share], Counter[str]()
        for other, calls in self._unstarted.items():
            accounts[other.account] += min(calls, turns) if other.account == share.account else calls
        return sum(min(calls, accounts[share.account]) for calls in accounts.values())


def _add(counts: Counter[K], key: K, amount: int) -> None:
    """Callers come and go, so none is kept at 0."""
    if total := counts[key] + amount:
        counts[key] = total
    else:
        counts.pop(key, None)


class Ticket:
    """One call's. It must be left, once."""

    def __init__(self, queue: Queue, share: Share) -> None:
        self.queue, self.share = queue, share
        self._since: float | None = None
        self._worked: float | None = None

    @property
    def has_slot(self) -> bool:
        return self._since is not None

    @property
    def has_worked(self) -> bool:
        return self._worked is not None

    @property
    def slot_seconds(self) -> float:
        """How long it has had its slot without a break."""
        return 0.0 if self._since is None else time.monotonic() - self._since

    def take_slot(self, pause: Callable[[], float]) -> None:
        self.queue.take(self.share, Reason.RESUMING if self.has_worked else Reason.STARTING, pause)
        self._since = time.monotonic()

    def yield_slot(self, pause: Callable[[], float]) -> None:
        self.give_way()
        self._worked = 0.0  # Nobody waits for the whole of such a call, so that must predict no wait.
        self.queue.take(self.share, Reason.YIELDING, pause)
        self._since = time.monotonic()

    def give_way(self) -> None:
        if self.has_slot:
            self._worked, self._since = (self._worked or 0.0) + self.slot_seconds, None
            self.queue.give_back(self.share)

    def leave(self) -> None:
        self.give_way()
        self.queue.leave(self.share, self._worked)
