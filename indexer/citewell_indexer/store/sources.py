"""What a store remembers of the files that it was filled from."""

from collections.abc import Sequence
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, Table, delete, func, insert, literal, or_, select

from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store.tables import bundles, documents, failures, links, start_of


class FailedFile(NamedTuple):
    source: str  # Empty if it is to be forgotten by the next run, whatever that reads.
    name: str  # The source, or a member or line of it.
    cause: str
    time: datetime


class Held(NamedTuple):
    key: int
    id: str
    source: str


def held(
    connection: Connection, store: DataStore, root: str | None, before: datetime, after: int, limit: int
) -> list[Held]:
    """Documents that were last written before a time, from under `root` or from anywhere. In order of key."""
    query = select(documents.c.key, documents.c.id, documents.c.source).where(
        *_under(documents, store, root), documents.c.index_time < before, documents.c.key > after
    )
    return [Held(*row) for row in connection.execute(query.order_by(documents.c.key).limit(limit))]


def holds_any(connection: Connection, store: DataStore, root: str) -> bool:
    query = select(documents.c.key).where(*_under(documents, store, root)).limit(1)
    return connection.scalar(query) is not None


def count(connection: Connection, store: DataStore, source: str) -> int:
    query = select(func.count()).where(*_from(documents, store, source))
    return connection.scalar(query) or 0


def unchanged_bundle(connection: Connection, store: DataStore, source: str, stamp: str) -> int | None:
    """How many documents it gave, if it had this stamp and they are all still there."""
    query = select(bundles.c.documents).where(*_from(bundles, store, source), bundles.c.stamp == stamp)
    given: int | None = connection.scalar(query)
    return given if given is not None and given == count(connection, store, source) else None


def remember_bundle(connection: Connection, store: DataStore, source: str, stamp: str | None) -> None:
    """With no stamp, it is forgotten."""
    connection.execute(delete(bundles).where(*_from(bundles, store, source)))
    if stamp is not None:
        given = count(connection, store, source)
        connection.execute(
            insert(bundles).values(store=store.key, source=source, stamp=stamp, documents=given)
        )


def link_targets(connection: Connection, store: DataStore) -> dict[str, list[str]]:
    """The URIs that each path with a link in it has led to, the latest last."""
    query = select(links.c.path, links.c.targets).where(links.c.store == store.key)
    return {path: targets.split("\n") for path, targets in connection.execute(query)}


def remember_link(connection: Connection, store: DataStore, link: str, targets: Sequence[str]) -> None:
    connection.execute(delete(links).where(links.c.store == store.key, links.c.path == link))
    connection.execute(insert(links).values(store=store.key, path=link, targets="\n".join(targets)))


def forget_failures(connection: Connection, store: DataStore, roots: Sequence[str]) -> None:
    for root in roots:
        connection.execute(delete(failures).where(*_under(failures, store, root)))


def replace_failures(
    connection: Connection, store: DataStore, roots: Sequence[str], new: Sequence[FailedFile]
) -> None:
    forget_failures(connection, store, roots)
    connection.execute(delete(failures).where(failures.c.store == store.key, failures.c.source == ""))
    if new:
        connection.execute(insert(failures), [{"store": store.key, **failed._asdict()} for failed in new])


def failed_files(connection: Connection, store: DataStore, limit: int) -> tuple[list[FailedFile], int]:
    """The first few, and how many there are."""
    own = failures.c.store == store.key
    query = select(*(failures.c[name] for name in FailedFile._fields)).where(own).order_by(failures.c.key)
    total = connection.scalar(select(func.count()).where(own)) or 0
    return [FailedFile(*row) for row in connection.execute(query.limit(limit))], total


def _from(table: Table, store: DataStore, source: str) -> list[ColumnElement[bool]]:
    wanted = literal(source, table.c.source.type)
    return [
        table.c.store == store.key,
        start_of(table.c.source) == start_of(wanted),
        table.c.source == wanted,
    ]


def _under(table: Table, store: DataStore, root: str | None) -> list[ColumnElement[bool]]:
    if root is None:
        return [table.c.store == store.key]
    # Not LIKE, which ignores case in SQLite.
    folder = literal(root.rstrip("/") + "/", table.c.source.type)
    inside = func.substr(table.c.source, 1, func.length(folder)) == folder
    return [table.c.store == store.key, or_(table.c.source == root, inside)]
