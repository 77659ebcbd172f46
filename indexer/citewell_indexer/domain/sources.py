"""Sources: the places that a store is kept in step with."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime
from typing import Any, NamedTuple

FILES = "files"
SCHEME = "source://"  # With its name, the URI of a source of any other type. It stays when the source moves.
ASKED_FOR = "asked_for"  # An option with the time at which a run is wanted, ahead of the schedule.
_SILENT_SECONDS = 30  # A run that has said nothing for so long has died.


class LastRun(NamedTuple):
    time: float  # When it ended, in seconds since 1970.
    counts: Mapping[str, int]  # By outcome.
    error: str = ""  # Why it could not be finished.
    seconds: float = 0

    @property
    def started(self) -> float:
        return self.time - self.seconds


class Progress(NamedTuple):
    """Of a run that has not ended. Its process renews it every few seconds."""

    started: float
    updated: float
    done: int
    total: int | None  # If it is known.


class PermissionSync(NamedTuple):
    """Of a source that has its own users and groups. Times are in seconds since 1970."""

    synced: float | None  # When the last run that read them all began.
    due: float
    stale: float  # From when admins are warned, unless a run succeeds before.
    error: str = ""  # Of the last run.


@dataclass(frozen=True)
class Source:
    """A document belongs to the source that its container lies under, or to the innermost of several."""

    name: str
    type: str
    location: str  # As it was given, but absolute and without a password.
    uri: str  # Where that led at the last look.
    options: Mapping[str, Any] = field(default_factory=dict)  # They are its connector's business.
    mirrors: bool | None = None  # Whether what has gone is removed. None follows the source around it.
    every: int | None = None  # Seconds between the runs that a server makes.
    last_run: LastRun | None = None
    key: int = 0
    progress: Progress | None = None
    permissions: PermissionSync | None = None
    requested: int | None = None  # When an admin asked for a run that is still to end, in milliseconds.

    def is_running(self, now: float) -> bool:
        return self.progress is not None and abs(now - self.progress.updated) < _SILENT_SECONDS

    def next_run(self, now: float) -> float | None:
        """None with no schedule. A last run in the future means that the clock was put back."""
        if self.requested:
            return min(self.requested / 1000, now)
        if self.every is None:
            return None
        asked: float = self.options.get(ASKED_FOR, 0)
        if asked and not (self.last_run and self.last_run.started >= asked):
            return asked
        is_done = self.last_run and self.last_run.time <= now and not self.progress
        return self.last_run.time + self.every if self.last_run and is_done else now

    def is_due(self, now: float) -> bool:
        return (due := self.next_run(now)) is not None and due <= now and not self.is_running(now)

    def are_permissions_due(self, now: float) -> bool:
        own = self.permissions
        return own is not None and not (own.synced or 0) <= now < own.due and not self.is_running(now)

    def has_stale_permissions(self, now: float) -> bool:
        return self.permissions is not None and now >= self.permissions.stale


class Deletion(NamedTuple):
    """A document that an admin deleted, and that its source must not bring back."""

    id: str
    uri: str
    source: str  # The URI of its container.
    content_hash: str
    time: datetime
