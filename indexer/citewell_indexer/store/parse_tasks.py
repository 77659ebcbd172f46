"""Parsing that indexers offer to workers, and the workers that are there to take it.

Nothing depends on these rows: an indexer that finds its batch gone does the work itself.
"""

import time
from enum import Enum, auto

from sqlalchemy import ColumnElement, Connection, delete, func, insert, select, update

from citewell_indexer.store.tables import errands, workers

SCOPE = "/errands"
_SILENT_SECONDS = 20  # A worker that has not been heard from for this long is taken for dead.
_ABANDONED_SECONDS = 3600


class State(Enum):
    OPEN = auto()
    TAKEN = auto()
    DONE = auto()
    LOST = auto()  # It will never be done.


def announce(connection: Connection, worker: str, abilities: str, slots: int) -> None:
    """Also clears away what dead workers and indexers have left."""
    now = int(time.time())
    connection.execute(delete(workers).where((workers.c.id == worker) | ~_is_alive()))
    connection.execute(insert(workers).values(id=worker, abilities=abilities, slots=slots, seen=now))
    connection.execute(delete(errands).where(errands.c.time < now - _ABANDONED_SECONDS))


def leave(connection: Connection, worker: str) -> None:
    connection.execute(delete(workers).where(workers.c.id == worker))


def slots(connection: Connection, abilities: str | None = None) -> int:
    """How many batches the living workers can run at once: all of them, or those with these abilities."""
    query = select(func.sum(workers.c.slots)).where(_is_alive())
    return int(connection.scalar(query if abilities is None else query.filter_by(abilities=abilities)) or 0)


def offer(connection: Connection, abilities: str, tasks: bytes) -> int:
    row = {"abilities": abilities, "time": int(time.time()), "done": False, "data": tasks}
    key: int = connection.execute(insert(errands).returning(errands.c.key), row).scalar_one()
    return key


def next_open(connection: Connection, abilities: str) -> int | None:
    query = select(func.min(errands.c.key)).where(
        errands.c.abilities == abilities, errands.c.worker.is_(None)
    )
    key: int | None = connection.scalar(query)
    return key


def claim(connection: Connection, key: int, worker: str) -> bytes:
    """Its tasks."""
    own = update(errands).where(errands.c.key == key).returning(errands.c.data)
    tasks: bytes = connection.execute(own.values(worker=worker)).scalar_one()
    return tasks


def finish(connection: Connection, key: int, results: bytes) -> None:
    connection.execute(update(errands).where(errands.c.key == key).values(done=True, data=results))


def state(connection: Connection, key: int) -> State:
    alive = select(workers.c.id).where(workers.c.id == errands.c.worker, _is_alive()).exists()
    query = select(errands.c.done, errands.c.worker, alive.label("alive")).where(errands.c.key == key)
    if (row := connection.execute(query).first()) is None:
        return State.LOST
    if row.done or row.worker is None:
        return State.DONE if row.done else State.OPEN
    return State.TAKEN if row.alive else State.LOST


def withdraw(connection: Connection, key: int) -> bytes | None:
    """Its answers, if it was done."""
    gone = delete(errands).where(errands.c.key == key).returning(errands.c.done, errands.c.data)
    row = connection.execute(gone).first()
    return row.data if row and row.done else None


def _is_alive() -> ColumnElement[bool]:
    return workers.c.seen > int(time.time()) - _SILENT_SECONDS
