"""The change log: which documents an index has yet to look at again."""

import time
from collections.abc import Sequence
from itertools import takewhile
from typing import NamedTuple

from sqlalchemy import Connection, delete, select, update

from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store.inserts import insert_rows
from citewell_indexer.store.tables import changes, data_stores

_TRIM_BATCH = 10_000


class Change(NamedTuple):
    document: int
    retracts: bool


def append(
    connection: Connection, store: DataStore, entries: Sequence[Change], *, bulk: bool = False
) -> None:
    """Call this last in the transaction that made the changes.

    Positions come from the store's own row, whose lock lasts until the commit. So they appear in order and
    without gaps, which a sequence would not promise.
    """
    if not entries:
        return
    head = data_stores.c.head + len(entries)
    counter = update(data_stores).where(data_stores.c.key == store.key).returning(data_stores.c.head)
    last = connection.execute(counter.values(head=head, awaited=data_stores.c.awaited if bulk else head))
    now = int(time.time())
    rows = [
        {"store": store.key, "position": position, "time": now, "document": document, "retracts": retracts}
        for position, (document, retracts) in enumerate(entries, last.scalar_one() - len(entries) + 1)
    ]
    insert_rows(connection, changes, rows)


def end_bulk(connection: Connection, store: DataStore) -> None:
    """Make searches wait for everything up to `store.head`."""
    behind = data_stores.c.key == store.key, data_stores.c.awaited < store.head
    connection.execute(update(data_stores).where(*behind).values(awaited=store.head))


def after(connection: Connection, store: DataStore, position: int, limit: int) -> list[tuple[int, int]]:
    """The next entries, each as its position and its document's key."""
    query = (
        select(changes.c.position, changes.c.document)
        .where(changes.c.store == store.key, changes.c.position > position)
        .order_by(changes.c.position)
        .limit(limit)
    )
    return [(row.position, row.document) for row in connection.execute(query)]


def retracted_after(connection: Connection, store: DataStore, position: int) -> frozenset[int]:
    """The documents that an index at `position` holds, but must not show or count."""
    query = select(changes.c.document).where(
        changes.c.store == store.key, changes.c.position > position, changes.c.retracts
    )
    return frozenset(connection.scalars(query))


def last_expired(connection: Connection, store: DataStore, before: float) -> int | None:
    """The position that ends the next batch of entries from before a time."""
    query = select(changes.c.position, changes.c.time).where(changes.c.store == store.key)
    oldest = connection.execute(query.order_by(changes.c.position).limit(_TRIM_BATCH)).all()
    return max((row.position for row in takewhile(lambda row: row.time < before, oldest)), default=None)


def trim(connection: Connection, store: DataStore, position: int) -> None:
    """An index that has not reached `position` must then be made anew."""
    connection.execute(delete(changes).where(changes.c.store == store.key, changes.c.position <= position))
    behind = data_stores.c.key == store.key, data_stores.c.trimmed < position
    connection.execute(update(data_stores).where(*behind).values(trimmed=position))
