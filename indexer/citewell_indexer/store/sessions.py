"""Conversations and their turns."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import datetime
from typing import NamedTuple

from sqlalchemy import Connection, LargeBinary, delete, func, insert, literal, select, update

from citewell_indexer.store import quotations
from citewell_indexer.store.quotations import Quoted
from citewell_indexer.store.tables import sessions, turns

ORDERS = {
    "update_time": sessions.c.update_time,
    "create_time": sessions.c.create_time,
    "session_name": sessions.c.id,
    "is_pinned": sessions.c.pinned,
}


@dataclass(frozen=True)
class Session:
    key: int
    owner: str
    target: str  # The store or the engine.
    id: str
    display_name: str
    label: str  # The caller's own name for its visitor.
    pinned: bool
    create_time: datetime
    update_time: datetime


class Turn(NamedTuple):
    number: int  # From 1.
    question: str
    answer: str | None = None  # None for a plain search.
    sources: Sequence[Quoted] = ()  # The documents that it shows.
    reply: bytes = b""  # The whole answer, as it was sent.

    def withdrawn(self) -> "Turn":
        return Turn(self.number, self.question, "")


def add(connection: Connection, session: Session) -> Session:
    values = {name: value for name, value in vars(session).items() if name != "key"}
    return replace(
        session, key=connection.execute(insert(sessions).returning(sessions.c.key), values).scalar_one()
    )


def save(connection: Connection, session: Session) -> None:
    connection.execute(update(sessions).where(sessions.c.key == session.key).values(vars(session)))


def find(connection: Connection, owner: str, target: str, session_id: str) -> Session | None:
    wanted = sessions.c.owner == owner, sessions.c.target == target, sessions.c.id == session_id
    row = connection.execute(select(sessions).where(*wanted)).first()
    return Session(*row) if row else None


def page(
    connection: Connection,
    owner: str,
    target: str,
    label: str | None,
    order: Sequence[tuple[str, bool]],
    window: range,
) -> list[Session]:
    """`order` has names from ORDERS, each with whether it descends."""
    query = select(sessions).where(sessions.c.owner == owner, sessions.c.target == target)
    query = query if label is None else query.where(sessions.c.label == label)
    keys = [ORDERS[name].desc() if descends else ORDERS[name] for name, descends in order]
    rows = connection.execute(query.order_by(*keys, sessions.c.key).slice(window.start, window.stop))
    return [Session(*row) for row in rows]


def remove(connection: Connection, session: Session) -> None:
    connection.execute(delete(sessions).where(sessions.c.key == session.key))


def remove_of(connection: Connection, target: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.target == target))


def remove_unused_since(connection: Connection, time: datetime) -> None:
    connection.execute(delete(sessions).where(sessions.c.update_time < time, ~sessions.c.pinned))


def turns_of(connection: Connection, session: Session, *, replies: bool = False) -> list[Turn]:
    reply = turns.c.reply if replies else literal(b"", LargeBinary)
    query = select(turns.c.number, turns.c.question, turns.c.answer, reply)
    rows = connection.execute(query.where(turns.c.session == session.key).order_by(turns.c.number)).all()
    quoted = quotations.of_session(connection, session.key)
    return [Turn(number, asked, answer, quoted.get(number, ()), sent) for number, asked, answer, sent in rows]


def put_turn(connection: Connection, session: Session, turn: Turn) -> Turn:
    """With the number 0, it goes last. An answer from a document that has gone meanwhile is not kept."""
    if turn.sources and not quotations.hold(connection, {source.key for source in turn.sources}):
        turn = turn.withdrawn()
    own = turns.c.session == session.key
    number = turn.number or (connection.scalar(select(func.max(turns.c.number)).where(own)) or 0) + 1
    connection.execute(delete(turns).where(own, turns.c.number == number))
    turn = turn._replace(number=number)
    row = {"number": number, "question": turn.question, "answer": turn.answer, "reply": turn.reply}
    connection.execute(insert(turns), row | {"session": session.key})
    quotations.add(connection, session.key, number, {source.key for source in turn.sources})
    return turn
