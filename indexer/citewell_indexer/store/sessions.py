"""Conversations and their turns."""

import operator
from collections.abc import Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime
from typing import Literal, NamedTuple

from sqlalchemy import Connection, LargeBinary, delete, func, insert, literal, select, update

from citewell_indexer.store import quotations
from citewell_indexer.store.quotations import Quoted
from citewell_indexer.store.tables import sessions, turns

Kind = Literal["session", "conversation"]  # A session's replies are answers, and a conversation's summaries.
_OPERATORS = {"=": operator.eq, "<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}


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
    kind: Kind = "session"
    completion_time: datetime | None = None


class Comparison(NamedTuple):
    field: str  # Of a Session, or "completed".
    operator: str
    value: str | bool | datetime


class Listing(NamedTuple):
    kind: Kind
    tests: Sequence[Comparison]  # All must hold.
    order: Sequence[tuple[str, bool]]  # Fields of a Session, each with whether it descends.
    window: range


class Turn(NamedTuple):
    number: int  # From 1.
    question: str
    answer: str | None = None  # None for a plain search.
    sources: Sequence[Quoted] = ()  # The documents that it shows.
    reply: bytes = b""  # The whole answer, as it was sent.
    time: datetime | None = None  # When it was stored. Release 0.1 did not note it.

    def withdrawn(self) -> "Turn":
        return Turn(self.number, self.question, "", time=self.time)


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


def page(connection: Connection, owner: str, target: str, listing: Listing) -> list[Session]:
    columns = {**sessions.c, "completed": sessions.c.completion_time.is_not(None)}
    tests = [_OPERATORS[test.operator](columns[test.field], test.value) for test in listing.tests]
    query = select(sessions).where(
        sessions.c.owner == owner, sessions.c.target == target, sessions.c.kind == listing.kind, *tests
    )
    keys = [sessions.c[name].desc() if descends else sessions.c[name] for name, descends in listing.order]
    rows = connection.execute(
        query.order_by(*keys, sessions.c.key).slice(listing.window.start, listing.window.stop)
    )
    return [Session(*row) for row in rows]


def remove(connection: Connection, session: Session) -> None:
    connection.execute(delete(sessions).where(sessions.c.key == session.key))


def remove_of(connection: Connection, target: str) -> None:
    connection.execute(delete(sessions).where(sessions.c.target == target))


def remove_unused_since(connection: Connection, time: datetime) -> None:
    connection.execute(delete(sessions).where(sessions.c.update_time < time, ~sessions.c.pinned))


def turns_of(connection: Connection, session: Session, *, replies: bool = False) -> list[Turn]:
    reply = turns.c.reply if replies else literal(b"", LargeBinary)
    query = select(turns.c.number, turns.c.question, turns.c.answer, reply, turns.c.time)
    rows = connection.execute(query.where(turns.c.session == session.key).order_by(turns.c.number)).all()
    quoted = quotations.of_session(connection, session.key)
    return [
        Turn(number, asked, answer, quoted.get(number, ()), sent, time)
        for number, asked, answer, sent, time in rows
    ]


def put_turn(connection: Connection, session: Session, turn: Turn) -> Turn:
    """With the number 0, it goes last. An answer from a document that has gone meanwhile is not kept."""
    if turn.sources and not quotations.hold(connection, {source.key for source in turn.sources}):
        turn = turn.withdrawn()
    own = turns.c.session == session.key
    number = turn.number or (connection.scalar(select(func.max(turns.c.number)).where(own)) or 0) + 1
    connection.execute(delete(turns).where(own, turns.c.number == number))
    turn = turn._replace(number=number, time=datetime.now(UTC))
    row = {"number": number, "question": turn.question, "answer": turn.answer, "reply": turn.reply}
    connection.execute(insert(turns), row | {"session": session.key, "time": turn.time})
    quotations.add(connection, session.key, number, {source.key for source in turn.sources})
    return turn
