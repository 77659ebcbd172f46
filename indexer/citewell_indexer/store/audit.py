"""Who searched, and who changed what."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, delete, insert, or_, select

from citewell_indexer.store.tables import audit


class Event(NamedTuple):
    time: datetime
    actor: str  # "key:ID", "token", "local:LOGIN", or "anonymous".
    user_id: str
    action: str
    resource: str
    detail: str = ""
    outcome: str = "OK"
    results: int | None = None  # Of a search.


def add(connection: Connection, events: Sequence[Event]) -> None:
    if events:
        connection.execute(insert(audit), [event._asdict() for event in events])


def latest(connection: Connection, who: str | None, since: datetime | None, limit: int) -> list[Event]:
    """Oldest first. `who` is a user or a key's id."""
    query = select(*(audit.c[name] for name in Event._fields))
    if who:
        query = query.where(or_(audit.c.user_id == who, audit.c.actor == f"key:{who}"))
    if since:
        query = query.where(audit.c.time >= since)
    rows = connection.execute(query.order_by(audit.c.time.desc(), audit.c.key.desc()).limit(limit))
    return [Event(*row) for row in rows][::-1]


def remove_before(connection: Connection, time: datetime) -> None:
    connection.execute(delete(audit).where(audit.c.time < time))
