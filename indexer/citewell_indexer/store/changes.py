"""The change log: which documents an index has yet to look at again."""

from collections.abc import Sequence
from typing import NamedTuple

from sqlalchemy import Connection, insert, select, update

from citewell_indexer.records import DataStore
from citewell_indexer.store.tables import changes, data_stores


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
    rows = [
        {"store": store.key, "position": position, **entry._asdict()}
        for position, entry in enumerate(entries, last.scalar_one() - len(entries) + 1)
    ]
    connection.execute(insert(changes), rows)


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
