"""What people looked for and did not find, from the audit log."""

import re
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta

from citewell.app.installation import Installation
from citewell_indexer.serving import Target
from citewell_indexer.store import audit

_SEARCHES = ("Search", "SearchLite", "SearchWithEvidence")
_PERIOD = timedelta(days=30)
_MOST_READ = 5000
_OWNER = re.compile(r"(dataStores|engines)/([^/]*)(?:/servingConfigs/[^/]+)?$")


@dataclass(frozen=True)
class MissedQuery:
    query: str
    target: Target
    count: int
    last_time: datetime


def missed_queries(installation: Installation, limit: int) -> list[MissedQuery]:
    """The most frequent first. Case, spacing and the name of the project make no difference."""
    installation.audit.flush()
    with installation.database.read() as connection:
        rows = audit.fruitless(connection, _SEARCHES, datetime.now(UTC) - _PERIOD, _MOST_READ)
    merged: dict[tuple[str, Target], tuple[int, datetime]] = {}
    for resource, detail, count, time in rows:
        if (owner := _OWNER.search(resource)) and (query := " ".join(detail.lower().split())):
            key = query, Target(owner[2], is_engine=owner[1] == "engines")
            earlier, last = merged.get(key, (0, time))
            merged[key] = earlier + count, max(last, time)
    commonest = sorted(merged, key=merged.__getitem__, reverse=True)[:limit]
    return [MissedQuery(*key, *merged[key]) for key in commonest]
