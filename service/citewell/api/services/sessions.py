"""SessionService, which ConversationalSearchService repeats."""

from dataclasses import replace
from functools import partial

from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.masks import updated
from citewell.api.wire.session_lists import listed_page
from citewell.api.wire.sessions import session_message
from citewell.app.conversation import sessions
from citewell_indexer.errors import UnimplementedError
from citewell_indexer.store.sessions import Session
from citewell_proto.v1 import session_service_pb2 as pb

_MUTABLE = ("display_name", "is_pinned", "user_pseudo_id", "state")  # IN_PROGRESS is its only state.


def create_session(call: Call, request: pb.CreateSessionRequest) -> pb.Session:
    owner, given = names.owner(request.parent, "parent"), request.session
    if given.turns:
        raise UnimplementedError("session.turns cannot be set. AnswerQuery and Search add them.")
    opening = sessions.Opening(
        "session", request.session_id, given.display_name, given.user_pseudo_id, given.is_pinned
    )
    session = sessions.create_session(call.installation, call.caller, owner.target, opening)
    return session_message(owner, session, [])


def get_session(call: Call, request: pb.GetSessionRequest) -> pb.Session:
    name, details = names.session(request.name, "name"), request.include_answer_details
    found = sessions.get_session(call.installation, call.caller, name.target, name.leaf, replies=details)
    return session_message(name, *found, details=details)


def list_sessions(call: Call, request: pb.ListSessionsRequest) -> pb.ListSessionsResponse:
    owner = names.owner(request.parent, "parent")
    fetch = partial(sessions.list_sessions, call.installation, call.caller, owner.target)
    page, token = listed_page(request, owner.target, "session", fetch, call.warn)
    return pb.ListSessionsResponse(
        sessions=[session_message(owner, *found) for found in page], next_page_token=token
    )


def update_session(call: Call, request: pb.UpdateSessionRequest) -> pb.Session:
    name = names.session(request.session.name, "session.name")

    def change(old: Session) -> Session:
        new = updated(session_message(name, old, []), request.session, request.update_mask.paths, _MUTABLE)
        return replace(old, display_name=new.display_name, pinned=new.is_pinned, label=new.user_pseudo_id)

    sessions.update_session(call.installation, call.caller, name.target, name.leaf, change)
    return get_session(call, pb.GetSessionRequest(name=request.session.name))


def delete_session(call: Call, request: pb.DeleteSessionRequest) -> Empty:
    name = names.session(request.name, "name")
    sessions.delete_session(call.installation, call.caller, name.target, name.leaf)
    return Empty()
