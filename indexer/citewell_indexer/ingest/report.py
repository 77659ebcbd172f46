"""What became of each file and record of a run."""

from collections import Counter
from dataclasses import dataclass, field
from enum import StrEnum
from typing import NamedTuple

_MOST_REMARKS = 10_000  # Of each outcome. Beyond that there is one cause, and the counts go on.


class Outcome(StrEnum):
    ADDED = "added"
    UPDATED = "updated"
    UNCHANGED = "unchanged"
    REMOVED = "removed"
    SKIPPED = "skipped"
    FAILED = "failed"


class Remark(NamedTuple):
    name: str  # A file's URI, with its member or line if it has several documents.
    outcome: Outcome
    text: str
    code: str = ""  # Of a failure.
    source: str = ""


@dataclass
class Report:
    counts: Counter[Outcome] = field(default_factory=Counter)
    remarks: list[Remark] = field(default_factory=list)
    languages: Counter[str] = field(default_factory=Counter)  # Of the documents that were parsed.
    files: int = 0  # Met so far.
    _remarked: Counter[Outcome] = field(default_factory=Counter)

    @property
    def succeeded(self) -> int:
        return sum(self.counts[outcome] for outcome in (Outcome.ADDED, Outcome.UPDATED, Outcome.UNCHANGED))

    @property
    def changed(self) -> int:
        return sum(self.counts[outcome] for outcome in (Outcome.ADDED, Outcome.UPDATED, Outcome.REMOVED))

    @property
    def failures(self) -> list[Remark]:
        return [remark for remark in self.remarks if remark.outcome is Outcome.FAILED]

    @property
    def problems(self) -> int:
        """How many remarks there have been, but for those on skipped files."""
        return self._remarked.total() - self._remarked[Outcome.SKIPPED]

    def remark(self, remark: Remark) -> None:
        self._remarked[remark.outcome] += 1
        if self._remarked[remark.outcome] <= _MOST_REMARKS:
            self.remarks.append(remark)

    def __str__(self) -> str:
        return ", ".join(f"{self.counts[outcome]:,} {outcome}" for outcome in Outcome if self.counts[outcome])
