"""Conversations. Each is its owner's alone, and shows only what its owner may still read."""

import secrets
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta

from sqlalchemy import Connection

from citewell.access.callers import MAX_USER_ID, Caller
from citewell.answers.generate.protocol import Message
from citewell.app.access import readable_document
from citewell.app.admin.data_stores import check_id
from citewell.app.admin.engines import stores_of
from citewell.app.installation import Installation, Warn
from citewell.app.query.search import SearchParams, SearchResults, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    quoted,
)
from citewell_indexer.store import sessions
from citewell_indexer.store.sessions import Session, Turn

NEW = "-"
_MAX_NAME, _MAX_TURNS = 128, 500
_TURNS_SHOWN = 5  # To the LLM.


@dataclass(frozen=True)
class SessionTurn:
    session_id: str
    turn: Turn


def create_session(
    installation: Installation,
    caller: Caller,
    target: Target,
    session_id: str = "",
    display_name: str = "",
    label: str = "",
    pinned: bool = False,
) -> Session:
    session_id, now = session_id or str(secrets.randbelow(10**18)), datetime.now(UTC)
    check_id(session_id, "session_id")
    session = _checked(
        Session(0, caller.identity, str(target), session_id, display_name, label, pinned, now, now)
    )
    with installation.database.write(f"/{caller.identity}") as connection:
        stores_of(connection, target)  # To tell if it is missing.
        if sessions.find(connection, session.owner, session.target, session.id):
            raise AlreadyExistsError(f"The session {session_id!r} already exists. Choose another session_id.")
        return sessions.add(connection, session)


def remove_expired(installation: Installation) -> None:
    since = datetime.now(UTC) - timedelta(days=installation.settings.session_days)
    with installation.database.write() as connection:
        sessions.remove_unused_since(connection, since)


def get_session(
    installation: Installation, caller: Caller, target: Target, session_id: str, *, replies: bool = False
) -> tuple[Session, list[Turn]]:
    """An answer that draws on a document that is now gone, closed or out of date comes back empty."""
    with installation.database.read() as connection:
        session = _get(connection, caller, target, session_id)
        turns = sessions.turns_of(connection, session, replies=replies)
        shown = {source for turn in turns for source in turn.sources}
        closed = {
            source for source in shown if not _may_be_quoted(connection, caller, source.store_id, source.id)
        }
    return session, [turn if closed.isdisjoint(turn.sources) else turn.withdrawn() for turn in turns]


def list_sessions(
    installation: Installation,
    caller: Caller,
    target: Target,
    label: str | None,
    order: Sequence[tuple[str, bool]],
    window: range,
) -> list[tuple[Session, list[Turn]]]:
    """The turns have no answers' texts."""
    with installation.database.read() as connection:
        stores_of(connection, target)
        return [
            (own, [Turn(t.number, t.question, t.answer and "") for t in sessions.turns_of(connection, own)])
            for own in sessions.page(connection, caller.identity, str(target), label, order, window)
        ]


def update_session(
    installation: Installation,
    caller: Caller,
    target: Target,
    session_id: str,
    change: Callable[[Session], Session],
) -> None:
    with installation.database.write(f"/{caller.identity}") as connection:
        sessions.save(connection, _checked(change(_get(connection, caller, target, session_id))))


def delete_session(installation: Installation, caller: Caller, target: Target, session_id: str) -> None:
    with installation.database.write(f"/{caller.identity}") as connection:
        sessions.remove(connection, _get(connection, caller, target, session_id))


def turns_so_far(installation: Installation, caller: Caller, target: Target, session_id: str) -> list[Turn]:
    turns = [] if session_id in ("", NEW) else get_session(installation, caller, target, session_id)[1]
    if len(turns) >= _MAX_TURNS:
        raise FailedPreconditionError(f"The session has {_MAX_TURNS} turns. Start a new one with sessions/-.")
    return turns


def add_turn(
    installation: Installation, caller: Caller, target: Target, session_id: str, label: str, turn: Turn
) -> tuple[Session, Turn]:
    """A new session is made only now, so that a request that fails leaves none behind."""
    if session_id == NEW:
        session_id = create_session(installation, caller, target, label=label).id
    with installation.database.write(f"/{caller.identity}") as connection:
        session = _get(connection, caller, target, session_id)
        name = session.display_name or turn.question[:_MAX_NAME]
        sessions.save(
            connection, session := replace(session, display_name=name, update_time=datetime.now(UTC))
        )
        return session, sessions.put_turn(connection, session, turn)


def search_in_session(
    installation: Installation, search: SearchParams, session_id: str, label: str, warn: Warn
) -> tuple[SearchResults, SessionTurn | None]:
    """The query may follow up the session's earlier ones. With no `session_id` it is a plain search."""
    if not session_id:
        return search_and_summarize(installation, search, warn), None
    turns = turns_so_far(installation, search.caller, search.target, session_id)
    # A later page, or the same search again, is no new turn.
    repeated = turns.pop() if turns and turns[-1].question == search.query else None
    found = search_and_summarize(
        installation, replace(search, earlier=[turn.question for turn in turns]), warn
    )
    if repeated:
        return found, SessionTurn(session_id, repeated)
    session, turn = add_turn(
        installation, search.caller, search.target, session_id, label, Turn(0, search.query)
    )
    return found, SessionTurn(session.id, turn)


def history_of(turns: Sequence[Turn]) -> list[Message]:
    answered = [turn for turn in turns if turn.answer][-_TURNS_SHOWN:]
    return [
        {"role": role, "content": text}
        for turn in answered
        for role, text in (("user", turn.question), ("assistant", turn.answer))
    ]


def _get(connection: Connection, caller: Caller, target: Target, session_id: str) -> Session:
    if session := sessions.find(connection, caller.identity, str(target), session_id):
        return session
    raise NotFoundError(f"You have no session {quoted(session_id)} with {target}. Start one with sessions/-.")


def _may_be_quoted(connection: Connection, caller: Caller, store_id: str, document_id: str) -> bool:
    try:
        return not readable_document(connection, caller, store_id, document_id).out_of_date
    except NotFoundError:
        return False


def _checked(session: Session) -> Session:
    if len(session.display_name) > _MAX_NAME or len(session.label) > MAX_USER_ID:
        raise InvalidArgumentError(
            f"Keep a session's display_name and user_pseudo_id to {_MAX_NAME} characters."
        )
    return session
