"""Bounded room for each kind of work. A call keeps its ticket to the end, and a slot only while it works."""

import threading
import time
from collections import deque
from collections.abc import Callable

from citewell_indexer.errors import ResourceExhaustedError

_REMEMBERED, _OUTLIERS = 64, 4  # Calls whose times predict a wait, and the slowest of them, which do not.
_WAITING_SHARE = 0.5  # Of the time that a call has left.


class Queue:
    def __init__(self, name: str, slots: int, length: int) -> None:
        self.name, self.slots, self.room = name, slots, slots + length
        self.present = self.running = 0
        self._unstarted = 0
        self._turns: deque[threading.Event] = deque()
        self._recent: deque[float] = deque(maxlen=_REMEMBERED)
        self._lock = threading.Lock()

    @property
    def depth(self) -> int:
        return len(self._turns)

    def enter(self) -> "Ticket":
        """Never blocks."""
        with self._lock:
            if self.present >= self.room:
                raise self.too_busy()
            self.present += 1
            self._unstarted += 1
        return Ticket(self)

    def check_wait(self, time_left: float) -> None:
        """A call that would spend its time in the queue is better off being told so now."""
        with self._lock:
            if self._expected_wait() > _WAITING_SHARE * max(time_left, 0):
                raise self.too_busy()

    def too_busy(self) -> ResourceExhaustedError:
        return ResourceExhaustedError(
            f"The server is too busy: its queue for {self.name} is too long. Try again in a second."
        )

    def _expected_wait(self) -> float:
        if self.running < self.slots or not (usual := sorted(self._recent)[:-_OUTLIERS]):
            return 0.0
        return self._unstarted * sum(usual) / len(usual) / self.slots

    def take(self, pause: Callable[[], float], *, is_first: bool) -> None:
        """Waits for a slot. `pause` says how long to wait before it is asked again, or raises to give up."""
        with self._lock:
            if self.running < self.slots:
                self.running += 1
                self._unstarted -= is_first
                return
            turn = threading.Event()
            # Work that is half done goes first, or it could all be wasted.
            (self._turns.append if is_first else self._turns.appendleft)(turn)
        try:
            while not turn.wait(pause()):
                pass
        except BaseException:
            with self._lock:
                if turn.is_set():
                    self._pass_on()
                else:
                    self._turns.remove(turn)
            raise
        with self._lock:
            self._unstarted -= is_first

    def give_back(self) -> None:
        with self._lock:
            self._pass_on()

    def leave(self, worked: float | None) -> None:
        with self._lock:
            self.present -= 1
            if worked is None:
                self._unstarted -= 1
            else:
                self._recent.append(worked)

    def _pass_on(self) -> None:
        if self._turns:
            self._turns.popleft().set()
        else:
            self.running -= 1


class Ticket:
    """One call's. It must be left, once."""

    def __init__(self, queue: Queue) -> None:
        self.queue = queue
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
        self.queue.take(pause, is_first=not self.has_worked)
        self._since = time.monotonic()

    def give_way(self) -> None:
        if self._since is not None:
            self._worked, self._since = (self._worked or 0.0) + time.monotonic() - self._since, None
            self.queue.give_back()

    def leave(self) -> None:
        self.give_way()
        self.queue.leave(self._worked)
