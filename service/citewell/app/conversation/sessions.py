"""Sessions and conversations. Each is its owner's alone, and shows only what its owner may still read."""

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
from citewell.app.query.search import SearchParams, SearchResults, check_query, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import (
    AlreadyExistsError,
    FailedPreconditionError,
    InvalidArgumentError,
    NotFoundError,
    quoted,
)
from citewell_indexer.store import sessions
from citewell_indexer.store.sessions import Kind, Listing, Session, Turn

NEW = "-"
_MAX_NAME, _MAX_TURNS = 128, 500
_TURNS_SHOWN = 5  # To the LLM.


@dataclass(frozen=True)
class SessionTurn:
    session_id: str
    turn: Turn


@dataclass(frozen=True)
class Opening:
    """What a session or a conversation starts with."""

    kind: Kind = "session"
    id: str = ""
    display_name: str = ""
    label: str = ""
    pinned: bool = False
    completed: bool = False
    questions: Sequence[str] = ()  # That the user asked elsewhere.

    def __post_init__(self) -> None:
        _check_names(self.display_name, self.label)
        if len(self.questions) >= _MAX_TURNS:
            raise InvalidArgumentError(f"Start a {self.kind} with fewer than {_MAX_TURNS} questions.")
        for question in self.questions:
            check_query(question)


def create_session(installation: Installation, caller: Caller, target: Target, opening: Opening) -> Session:
    session_id, now = opening.id or str(secrets.randbelow(10**18)), datetime.now(UTC)
    check_id(session_id, "session_id")
    labels = opening.display_name, opening.label, opening.pinned
    ended = now if opening.completed else None
    session = Session(0, caller.identity, str(target), session_id, *labels, now, now, opening.kind, ended)
    with installation.database.write(f"/{caller.identity}") as connection:
        stores_of(connection, target)  # To tell if it is missing.
        if sessions.find(connection, session.owner, session.target, session.id):
            raise AlreadyExistsError(f"The session {session_id!r} already exists. Choose another session_id.")
        session = sessions.add(connection, session)
        for question in opening.questions:
            sessions.put_turn(connection, session, Turn(0, question))
        return session


def remove_expired(installation: Installation) -> None:
    since = datetime.now(UTC) - timedelta(days=installation.settings.session_days)
    with installation.database.write() as connection:
        sessions.remove_unused_since(connection, since)


def get_session(
    installation: Installation,
    caller: Caller,
    target: Target,
    session_id: str,
    kind: Kind = "session",
    *,
    replies: bool = False,
) -> tuple[Session, list[Turn]]:
    with installation.database.read() as connection:
        session = _get(connection, caller, target, session_id, kind)
        return session, _visible_turns(connection, caller, session, replies)


def list_sessions(
    installation: Installation, caller: Caller, target: Target, listing: Listing
) -> list[tuple[Session, list[Turn]]]:
    """A session's turns have no answers' texts. A conversation's have their replies."""
    with installation.database.read() as connection:
        stores_of(connection, target)
        found = sessions.page(connection, caller.identity, str(target), listing)
        if listing.kind == "conversation":
            return [(session, _visible_turns(connection, caller, session, True)) for session in found]
        return [
            (own, [Turn(t.number, t.question, t.answer and "") for t in sessions.turns_of(connection, own)])
            for own in found
        ]


def update_session(
    installation: Installation,
    caller: Caller,
    target: Target,
    session_id: str,
    change: Callable[[Session], Session],
    kind: Kind = "session",
) -> None:
    with installation.database.write(f"/{caller.identity}") as connection:
        session = change(_get(connection, caller, target, session_id, kind))
        _check_names(session.display_name, session.label)
        sessions.save(connection, session)


def delete_session(
    installation: Installation, caller: Caller, target: Target, session_id: str, kind: Kind = "session"
) -> None:
    with installation.database.write(f"/{caller.identity}") as connection:
        sessions.remove(connection, _get(connection, caller, target, session_id, kind))


def turns_so_far(
    installation: Installation, caller: Caller, target: Target, session_id: str, kind: Kind = "session"
) -> list[Turn]:
    """Raises if there may be no more."""
    if session_id in ("", NEW):
        return []
    session, turns = get_session(installation, caller, target, session_id, kind)
    if session.completion_time:
        raise FailedPreconditionError(
            f"The {kind} is COMPLETED. Start a new one with {kind}s/-, or set its state to IN_PROGRESS."
        ).for_everyone()
    if len(turns) >= _MAX_TURNS:
        raise FailedPreconditionError(
            f"The {kind} has {_MAX_TURNS} turns. Start a new one with {kind}s/-."
        ).for_everyone()
    return turns


def add_turn(
    installation: Installation, caller: Caller, target: Target, session_id: str, opening: Opening, turn: Turn
) -> tuple[Session, Turn]:
    """A new session is made only now, so that a request that fails leaves none behind."""
    if session_id == NEW:
        session_id = create_session(installation, caller, target, opening).id
    with installation.database.write(f"/{caller.identity}") as connection:
        session = _get(connection, caller, target, session_id, opening.kind)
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
        installation, search.caller, search.target, session_id, Opening(label=label), Turn(0, search.query)
    )
    return found, SessionTurn(session.id, turn)


def history_of(turns: Sequence[Turn]) -> list[Message]:
    answered = [turn for turn in turns if turn.answer][-_TURNS_SHOWN:]
    return [
        {"role": role, "content": text}
        for turn in answered
        for role, text in (("user", turn.question), ("assistant", turn.answer))
    ]


def _get(connection: Connection, caller: Caller, target: Target, session_id: str, kind: Kind) -> Session:
    session = sessions.find(connection, caller.identity, str(target), session_id)
    if session and session.kind == kind:
        return session
    raise NotFoundError(f"You have no {kind} {quoted(session_id)} with {target}. Start one with {kind}s/-.")


def _visible_turns(connection: Connection, caller: Caller, session: Session, replies: bool) -> list[Turn]:
    """An answer that draws on a document that is now gone, closed or out of date comes back empty."""
    turns = sessions.turns_of(connection, session, replies=replies)
    shown = {source for turn in turns for source in turn.sources}
    closed = {
        source for source in shown if not _may_be_quoted(connection, caller, source.store_id, source.id)
    }
    return [turn if closed.isdisjoint(turn.sources) else turn.withdrawn() for turn in turns]


def _may_be_quoted(connection: Connection, caller: Caller, store_id: str, document_id: str) -> bool:
    try:
        return not readable_document(connection, caller, store_id, document_id).out_of_date
    except NotFoundError:
        return False


def _check_names(display_name: str, label: str) -> None:
    if len(display_name) > _MAX_NAME or len(label) > MAX_USER_ID:
        raise InvalidArgumentError(f"Keep display_name and user_pseudo_id to {_MAX_NAME} characters.")
