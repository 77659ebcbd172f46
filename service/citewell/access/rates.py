"""A limit on calls a minute, in this process."""

import threading
import time

from citewell_indexer.errors import ResourceExhaustedError

_MOST_BUCKETS = 100_000


class RateLimitError(ResourceExhaustedError):
    def __init__(self, per_minute: int, seconds: int) -> None:
        super().__init__(f"The limit of {per_minute:,} calls a minute is used up. Try again in {seconds} s.")
        self.seconds = seconds


class RateLimiter:
    """A token bucket for each name, which holds one minute's calls."""

    def __init__(self) -> None:
        self._full_at: dict[str, float] = {}
        self._lock = threading.Lock()

    def take(self, name: str, per_minute: int) -> float:
        """0 if the call may go ahead, or else the seconds until one may."""
        with self._lock:
            now = time.monotonic()
            if len(self._full_at) >= _MOST_BUCKETS:
                self._full_at = {own: at for own, at in self._full_at.items() if at > now}
            owed = max(self._full_at.get(name, now) - now, 0.0) + 60 / per_minute
            if owed > 60:
                return owed - 60
            self._full_at[name] = now + owed
            return 0.0
