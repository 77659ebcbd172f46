"""What a store remembers of the containers of its documents: files, archives and lists of records."""

import json
from collections.abc import Collection, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from sqlalchemy import (
    ColumnElement,
    Connection,
    Row,
    Table,
    Text,
    and_,
    cast,
    delete,
    func,
    insert,
    literal,
    or_,
    select,
    update,
)

from citewell_indexer.domain.documents import Origin
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store.tables import bundles, documents, failures, links, start_of

UPLOAD = "upload:"  # With its name, it stands for the source of an upload that failed.


class FailedFile(NamedTuple):
    source: str  # Empty if it is to be forgotten by the next run, whatever that reads.
    name: str  # The source, or a member or line of it.
    cause: str
    time: datetime
    skipped: bool = False  # It was left out on purpose.
    dismissed: bool = False  # An admin has seen it. That lasts while it has the same cause.


class Stored(NamedTuple):
    """A document, without its fields."""

    key: int
    id: str
    source: str
    uri: str
    content_hash: str
    stamp: str


_STORED = select(*(documents.c[name] for name in Stored._fields[:-1]), documents.c.origin)
_FAILURES = select(*(failures.c[name] for name in FailedFile._fields)).order_by(failures.c.key)


def stored(
    connection: Connection, store: DataStore, root: str | None, keys: range, limit: int
) -> list[Stored]:
    """The documents from under `root`, or from anywhere, in order of key."""
    query = _STORED.where(*_under(documents, store, root), documents.c.key.between(keys.start, keys.stop - 1))
    return list(map(_stored, connection.execute(query.order_by(documents.c.key).limit(limit))))


def stored_from(connection: Connection, store: DataStore, source: str, document_id: str = "") -> list[Stored]:
    """The one with the id, or else all."""
    query = _STORED.where(*_from(documents, store, source))
    return list(map(_stored, connection.execute(query.filter_by(id=document_id) if document_id else query)))


def count_under(connection: Connection, store: DataStore, root: str) -> int:
    return connection.scalar(select(func.count()).where(*_under(documents, store, root))) or 0


def principals_under(connection: Connection, store: DataStore, root: str) -> set[str]:
    """All that the documents' own readers name."""
    query = select(cast(documents.c.readers, Text)).where(
        *_under(documents, store, root), ~documents.c.mapped
    )
    distinct = (json.loads(text) for text in connection.scalars(query.distinct()) if text)
    return {principal for readers in distinct for entry in readers for principal in entry}


def holds_any(connection: Connection, store: DataStore, root: str | None) -> bool:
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
    if targets:
        connection.execute(insert(links).values(store=store.key, path=link, targets="\n".join(targets)))


def forget_failures(connection: Connection, store: DataStore, roots: Sequence[str]) -> None:
    for root in roots:
        connection.execute(delete(failures).where(*_under(failures, store, root)))


def replace_failures(
    connection: Connection,
    store: DataStore,
    roots: Sequence[str],
    new: Sequence[FailedFile],
    unread: Collection[str] = (),
) -> None:
    """What was skipped in the `unread` containers still is."""
    lasting = _FAILURES.where(failures.c.store == store.key, failures.c.skipped | failures.c.dismissed)
    old = [FailedFile(*row) for row in connection.execute(lasting)]
    dismissed = {(failed.name, failed.cause) for failed in old if failed.dismissed}
    forget_failures(connection, store, roots)
    connection.execute(delete(failures).where(failures.c.store == store.key, failures.c.source == ""))
    kept = [failed for failed in old if failed.skipped and failed.source in unread]
    marked = [failed._replace(dismissed=(failed.name, failed.cause) in dismissed) for failed in new]
    add_failures(connection, store, [*kept, *marked])


def add_failures(connection: Connection, store: DataStore, new: Sequence[FailedFile]) -> None:
    if new:
        connection.execute(insert(failures), [{"store": store.key, **failed._asdict()} for failed in new])


def failed_files(
    connection: Connection,
    store: DataStore,
    limit: int,
    root: str | None = None,
    *,
    skipped: bool = False,
    with_dismissed: bool = True,
) -> tuple[list[FailedFile], int]:
    """The first few that failed, or else that were skipped, and how many there are."""
    own = [*_under(failures, store, root), failures.c.skipped == skipped]
    own += [] if with_dismissed else [~failures.c.dismissed]
    total = connection.scalar(select(func.count()).where(*own)) or 0
    return [FailedFile(*row) for row in connection.execute(_FAILURES.where(*own).limit(limit))], total


def dismiss_failures(connection: Connection, store: DataStore, name: str | None, *, skipped: bool) -> int:
    """Those of the name, or all. Returns how many there were."""
    own = [failures.c.store == store.key, failures.c.skipped == skipped, ~failures.c.dismissed]
    own += [] if name is None else [failures.c.name == name]
    uploads = connection.execute(delete(failures).where(*own, failures.c.source.startswith(UPLOAD)))
    return uploads.rowcount + connection.execute(update(failures).where(*own).values(dismissed=True)).rowcount


def failed_uploads(connection: Connection, store: DataStore, ending: str) -> list[str]:
    """The names that end so."""
    own = failures.c.source.startswith(UPLOAD), failures.c.name.endswith(ending, autoescape=True)
    return list(connection.scalars(select(failures.c.name).where(failures.c.store == store.key, *own)))


def forget_failed_upload(connection: Connection, store: DataStore, name: str) -> None:
    connection.execute(
        delete(failures).where(failures.c.store == store.key, failures.c.source == UPLOAD + name)
    )


def _stored(row: Row[*tuple[Any, ...]]) -> Stored:
    return Stored(row.key, row.id, row.source, row.uri, row.content_hash, Origin(*row.origin or ()).stamp)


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
    # A range, which the index serves. 0 is the character after the slash.
    source, folder = table.c.source, root.rstrip("/")
    low, high = (literal(text, source.type) for text in (folder, f"{folder}0"))
    return [
        table.c.store == store.key,
        start_of(source).between(start_of(low), start_of(high)),
        or_(source == root, and_(source >= f"{folder}/", source < high)),
    ]
