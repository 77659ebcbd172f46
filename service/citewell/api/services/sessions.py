"""SessionService, which ConversationalSearchService repeats."""

import re
from dataclasses import replace

from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.masks import updated
from citewell.api.wire.paging import count, make_token, read_offset
from citewell.api.wire.sessions import session_message
from citewell.app.conversation import sessions
from citewell_indexer.errors import InvalidArgumentError, UnimplementedError, quoted
from citewell_indexer.store.sessions import ORDERS, Session
from citewell_proto.v1 import session_service_pb2 as pb

_MUTABLE = ("display_name", "is_pinned", "user_pseudo_id")
_FILTER = re.compile(r'\s*user_pseudo_id\s*=\s*(?:"([^"]*)"|([^\s"]+))\s*')


def create_session(call: Call, request: pb.CreateSessionRequest) -> pb.Session:
    owner, given = names.owner(request.parent, "parent"), request.session
    if given.turns:
        raise UnimplementedError("session.turns cannot be set. AnswerQuery and Search add them.")
    session = sessions.create_session(
        call.installation,
        call.caller,
        owner.target,
        request.session_id,
        given.display_name,
        given.user_pseudo_id,
        given.is_pinned,
    )
    return session_message(owner, session, [])


def get_session(call: Call, request: pb.GetSessionRequest) -> pb.Session:
    name, details = names.session(request.name, "name"), request.include_answer_details
    found = sessions.get_session(call.installation, call.caller, name.target, name.leaf, replies=details)
    return session_message(name, *found, details=details)


def list_sessions(call: Call, request: pb.ListSessionsRequest) -> pb.ListSessionsResponse:
    owner, test = names.owner(request.parent, "parent"), _FILTER.fullmatch(request.filter)
    if request.filter and not test:
        raise UnimplementedError(
            f'filter is {quoted(request.filter)}. Only user_pseudo_id = "..." is supported.'
        )
    keys = [part.split() for part in (request.order_by or "update_time desc").split(",")]
    if len(keys) > len(ORDERS) or not all(
        key and key[0] in ORDERS and key[1:] in ([], ["asc"], ["desc"]) for key in keys
    ):
        raise InvalidArgumentError(
            f"order_by is {quoted(request.order_by)}. Use any of: {', '.join(ORDERS)}."
        )
    scope = f"sessions/{owner.target}/{request.filter}/{request.order_by}".encode()
    first = read_offset(request.page_token, scope) if request.page_token else 0
    size = count(request.page_size, "page_size", 1000, call.warn, default=50)
    order, label = [(key[0], key[-1] == "desc") for key in keys], test and (test[1] or test[2] or "")
    found = sessions.list_sessions(
        call.installation, call.caller, owner.target, label, order, range(first, first + size + 1)
    )
    return pb.ListSessionsResponse(
        sessions=[session_message(owner, *own) for own in found[:size]],
        next_page_token=make_token(str(first + size), scope) if len(found) > size else "",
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
