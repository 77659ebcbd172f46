"""What was searched for and how it went, and when each document was last among the results."""

from collections.abc import Collection, Iterable
from datetime import UTC, date, datetime, timedelta
from enum import IntEnum
from importlib import import_module
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, Table, case, delete, exists, func, literal, select

from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store.tables import data_stores, documents, engines, found_documents, searches

MAX_QUERY = 500  # Characters that are kept. PostgreSQL can index no more than 2,700 bytes.
DAY = 86_400_000_000  # In microseconds.
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)


class Outcome(IntEnum):
    """Of the calls that make up one search, the highest stands."""

    UNKNOWN = 0  # It was imported.
    FILTERED_OUT = 1  # It had a filter, and no results.
    NO_RESULTS = 2
    RESULTS = 3  # No answer was asked for, or the question was refused.
    NO_ANSWER = 4
    NEAR_ANSWER = 5
    ANSWERED = 6


_UNANSWERED = searches.c.outcome.in_([Outcome.NO_RESULTS, Outcome.NO_ANSWER, Outcome.NEAR_ANSWER])


class Search(NamedTuple):
    day: int  # Since 1970, in UTC.
    id: int
    time: int  # In microseconds since 1970.
    target: str
    user_id: str
    visitor: str
    query: str
    outcome: int


class Day(NamedTuple):
    date: date
    searches: int
    unanswered: int


class Unanswered(NamedTuple):
    query: str
    times: int
    near_times: int  # Those of them that got a near answer.
    last_time: datetime
    answered_since: bool


def microseconds(time: datetime) -> int:
    return (time - _EPOCH) // timedelta(microseconds=1)


def add(connection: Connection, batch: Iterable[Search]) -> None:
    """Those with the same day and id are one search. One whose store or engine has gone is left out."""
    targets = {""}
    for kind, table in ("dataStores", data_stores), ("engines", engines):
        targets.update(f"{kind}/{target_id}" for target_id in connection.scalars(select(table.c.id)))
    by_outcome = sorted(batch, key=lambda search: search.outcome)
    if best := {search[:2]: search for search in by_outcome if search.target in targets}:
        statement = _insert(connection, searches)
        new = statement.excluded
        merging = statement.on_conflict_do_update(
            index_elements=["day", "id"],
            set_={"outcome": new.outcome, "time": new.time},
            where=searches.c.outcome < new.outcome,
        )
        connection.execute(merging, [search._asdict() for search in best.values()])


def mark_found(connection: Connection, store_key: int, ids: Collection[str], day: int) -> None:
    """A document that is being removed is passed over, so that neither write waits for the other."""
    present = select(documents.c.store, documents.c.id, literal(day))
    present = present.where(documents.c.store == store_key, documents.c.id.in_(ids))
    statement = _insert(connection, found_documents).from_select(
        ["store", "id", "day"], present.with_for_update(read=True, key_share=True, skip_locked=True)
    )
    connection.execute(
        statement.on_conflict_do_update(
            index_elements=["store", "id"], set_={"day": day}, where=found_documents.c.day < day
        )
    )


def forget_found(connection: Connection, store: DataStore, ids: Collection[str]) -> None:
    gone = found_documents.c.store == store.key, found_documents.c.id.in_(ids)
    connection.execute(delete(found_documents).where(*gone))


def query_of(connection: Connection, day: int, search_id: int, user_id: str) -> str:
    """Empty unless this user made that search."""
    wanted = searches.c.day == day, searches.c.id == search_id, searches.c.user_id == user_id
    return connection.scalar(select(searches.c.query).where(*wanted)) or ""


def by_day(connection: Connection, targets: Collection[str], days: range) -> list[Day]:
    """Every day, with those that had no search."""
    query = select(searches.c.day, func.count(), func.count(case((_UNANSWERED, 1))))
    query = query.where(searches.c.day >= days.start, searches.c.target.in_(targets)).group_by(searches.c.day)
    counts = {day: (total, unanswered) for day, total, unanswered in connection.execute(query)}
    return [Day(_time(day * DAY).date(), *counts.get(day, (0, 0))) for day in days]


def commonest(targets: Collection[str], since: datetime, limit: int) -> Select[str, int]:
    times = func.count().label("times")
    query = select(searches.c.query, times).where(*_within(targets, since)).group_by(searches.c.query)
    return query.order_by(times.desc(), searches.c.query).limit(limit)


def unanswered(
    connection: Connection, targets: Collection[str], since: datetime, limit: int
) -> list[Unanswered]:
    """The commonest first."""
    times, last = func.count().label("times"), func.max(searches.c.time).label("last")
    near = func.count(case((searches.c.outcome == Outcome.NEAR_ANSWER, 1))).label("near")
    counted = select(searches.c.query, times, near, last).where(*_within(targets, since), _UNANSWERED)
    top = counted.group_by(searches.c.query).order_by(times.desc(), last.desc()).limit(limit).subquery()
    answered = exists().where(
        searches.c.query == top.c.query,
        searches.c.outcome == Outcome.ANSWERED,
        searches.c.target.in_(targets),
        searches.c.time > top.c.last,
    )
    rows = connection.execute(select(top, answered).order_by(top.c.times.desc(), top.c.last.desc()))
    return [Unanswered(row[0], row[1], row[2], _time(row[3]), row[4]) for row in rows]


def without_results(
    connection: Connection, since: datetime, limit: int
) -> list[tuple[str, str, int, datetime]]:
    """The query, target, count and last time of searches that had no filter, the commonest first."""
    times, last = func.count(), func.max(searches.c.time)
    query = (
        select(searches.c.query, searches.c.target, times, last)
        .where(searches.c.time >= microseconds(since), searches.c.outcome == Outcome.NO_RESULTS)
        .group_by(searches.c.query, searches.c.target)
        .order_by(times.desc(), last.desc())
    )
    return [(row[0], row[1], row[2], _time(row[3])) for row in connection.execute(query.limit(limit))]


def never_found(connection: Connection, store: DataStore, day: int, limit: int) -> tuple[int, list[str]]:
    """How many documents no search has found since that day, and the first of their ids."""
    in_store = documents.c.store == store.key
    recent = found_documents.c.store == store.key, found_documents.c.day >= day
    count = connection.scalar(select(func.count()).where(in_store)) or 0
    count -= connection.scalar(select(func.count()).where(*recent)) or 0
    query = select(documents.c.id).where(
        in_store, ~exists().where(*recent, found_documents.c.id == documents.c.id)
    )
    return count, list(connection.scalars(query.order_by(documents.c.id).limit(limit))) if count else []


def remove(connection: Connection, *tests: ColumnElement[bool]) -> None:
    connection.execute(delete(searches).where(*tests))


def first_day(connection: Connection) -> int | None:
    day: int | None = connection.scalar(select(func.min(searches.c.day)))
    return day


def _within(targets: Collection[str], since: datetime) -> tuple[ColumnElement[bool], ...]:
    """By time and not by day, so that the index of queries has all that is read."""
    return searches.c.time >= microseconds(since), searches.c.target.in_(targets)


def _time(count: int) -> datetime:
    return _EPOCH + timedelta(microseconds=count)


def _insert(connection: Connection, table: Table) -> Any:
    return import_module(f"sqlalchemy.dialects.{connection.dialect.name}").insert(table)
