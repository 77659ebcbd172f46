"""Saved sources, and the deletions that they must respect."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import fields, replace
from typing import Any
from urllib.parse import quote, unquote

from sqlalchemy import Connection, Row, delete, insert, select, update

from citewell_indexer.domain.sources import FILES, Deletion, LastRun, PermissionSync, Progress, Source
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import NotFoundError, quoted
from citewell_indexer.store.tables import data_stores, deletions, sources

# The column last_run holds the four values of a LastRun, or nulls, and then those of any Progress.
_COLUMNS = [field.name for field in fields(Source) if field.name != "progress"]
_SET_BY_RUNS = "key", "last_run", "permissions", "requested"
_RUN_VALUES = len(LastRun._fields)
_SOURCES = select(*(sources.c[name] for name in _COLUMNS)).order_by(sources.c.name)
_WITH_STORES = _SOURCES.add_columns(data_stores.c.id).join_from(sources, data_stores)
_DELETIONS = select(*(deletions.c[name] for name in Deletion._fields))


def of(connection: Connection, store: DataStore) -> list[Source]:
    """Its sources of files."""
    query = _SOURCES.where(sources.c.store == store.key, sources.c.type == FILES)
    return list(map(_source, connection.execute(query)))


def of_any_type(connection: Connection, store: DataStore) -> list[Source]:
    return list(map(_source, connection.execute(_SOURCES.where(sources.c.store == store.key))))


def everywhere(connection: Connection) -> list[tuple[str, Source]]:
    """Each with the id of its store."""
    return [(row.id, _source(row)) for row in connection.execute(_WITH_STORES)]


def scheduled(connection: Connection) -> list[Source]:
    has_schedule = sources.c.every.is_not(None) | sources.c.permissions.is_not(None)
    query = _SOURCES.where(has_schedule | sources.c.requested.is_not(None))
    return list(map(_source, connection.execute(query)))


def find(connection: Connection, name: str) -> tuple[str, Source] | None:
    row = connection.execute(_WITH_STORES.where(sources.c.name == name)).first()
    return (row.id, _source(row)) if row else None


def get(connection: Connection, name: str) -> tuple[str, Source]:
    if found := find(connection, name):
        return found
    raise NotFoundError(f"There is no source {quoted(name)}. `citewell sources list` shows them.")


def names(connection: Connection) -> set[str]:
    return set(connection.scalars(select(sources.c.name)))


def put(connection: Connection, store: DataStore, source: Source) -> Source:
    """One with the key 0 is added."""
    values = {name: getattr(source, name) for name in _COLUMNS if name not in _SET_BY_RUNS}
    if source.key:
        connection.execute(update(sources).where(sources.c.key == source.key).values(values))
        return source
    added = insert(sources).values(store=store.key, permissions=source.permissions, **values)
    return replace(source, key=connection.execute(added.returning(sources.c.key)).scalar_one())


def marks_of(connection: Connection, source: Source) -> dict[str, Any]:
    stored = connection.scalar(select(sources.c.marks).where(sources.c.key == source.key))
    return {unquote(path, errors="surrogateescape"): mark for path, mark in (stored or {}).items()}


def set_marks(connection: Connection, source: Source, marks: Mapping[str, Any]) -> None:
    """By path, which need not be UTF-8."""
    stored = {quote(path, errors="surrogateescape"): mark for path, mark in marks.items()}
    connection.execute(update(sources).where(sources.c.key == source.key).values(marks=stored))


def checkpoint_of(connection: Connection, source: Source) -> Mapping[str, Any]:
    """Empty if it was made with another location or other options."""
    marks = marks_of(connection, source)
    state: Mapping[str, Any] = marks["checkpoint"] if marks.get("for") == _definition(source) else {}
    return state


def set_checkpoint(connection: Connection, source: Source, state: Mapping[str, Any]) -> None:
    set_marks(connection, source, {"checkpoint": state, "for": _definition(source)})


def record_run(connection: Connection, source: Source, run: LastRun) -> None:
    connection.execute(update(sources).where(sources.c.key == source.key).values(last_run=run))


def request_run(connection: Connection, source: Source, milliseconds: int) -> None:
    connection.execute(update(sources).where(sources.c.key == source.key).values(requested=milliseconds))


def end_request(connection: Connection, source: Source) -> None:
    """One that was made since `source` was read stays, since the run may have begun too early for it."""
    own = update(sources).where(sources.c.key == source.key, sources.c.requested == source.requested)
    connection.execute(own.values(requested=None))


def record_permissions(connection: Connection, source: Source, sync: PermissionSync) -> None:
    connection.execute(update(sources).where(sources.c.key == source.key).values(permissions=sync))


def record_progress(connection: Connection, source: Source, progress: Progress | None) -> None:
    run = _last_run(connection.scalar(select(sources.c.last_run).where(sources.c.key == source.key)))
    stored = [*(run or [None] * _RUN_VALUES), *progress] if progress else run
    connection.execute(update(sources).where(sources.c.key == source.key).values(last_run=stored))


def remove(connection: Connection, source: Source) -> None:
    connection.execute(delete(sources).where(sources.c.key == source.key))


def deletions_of(
    connection: Connection, store: DataStore, ids: Collection[str] | None = None
) -> list[Deletion]:
    """All, or those with the ids."""
    query = _DELETIONS.where(deletions.c.store == store.key).order_by(deletions.c.time, deletions.c.id)
    query = query if ids is None else query.where(deletions.c.id.in_(ids))
    return [Deletion(*row) for row in connection.execute(query)]


def add_deletions(connection: Connection, store: DataStore, new: Sequence[Deletion]) -> None:
    if new:
        remove_deletions(connection, store, [deletion.id for deletion in new])
        connection.execute(insert(deletions), [{"store": store.key, **row._asdict()} for row in new])


def set_deleted_content(
    connection: Connection, store: DataStore, document_id: str, content_hash: str
) -> None:
    chosen = update(deletions).where(deletions.c.store == store.key, deletions.c.id == document_id)
    connection.execute(chosen.values(content_hash=content_hash))


def remove_deletions(connection: Connection, store: DataStore, ids: Collection[str]) -> None:
    connection.execute(delete(deletions).where(deletions.c.store == store.key, deletions.c.id.in_(ids)))


def _definition(source: Source) -> list[Any]:
    return [source.location, source.options]


def _source(row: Row[Any]) -> Source:
    values = {name: getattr(row, name) for name in _COLUMNS}
    values["last_run"] = _last_run(row.last_run)
    values["permissions"] = row.permissions and PermissionSync(*row.permissions)
    progress = (row.last_run or ())[_RUN_VALUES:]
    return Source(**values, progress=Progress(*progress) if progress else None)


def _last_run(stored: Sequence[Any] | None) -> LastRun | None:
    return LastRun(*stored[:_RUN_VALUES]) if stored and stored[0] is not None else None
