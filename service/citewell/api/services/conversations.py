"""The conversations of ConversationalSearchService. They are sessions whose replies are summaries."""

from dataclasses import replace
from datetime import UTC, datetime
from functools import partial

from google.protobuf.empty_pb2 import Empty

from citewell.answers.summary.selection import Summary
from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.conversations import as_search, conversation_message, converse_response, read_opening
from citewell.api.wire.masks import updated
from citewell.api.wire.search_request import read_search
from citewell.api.wire.session_lists import listed_page
from citewell.app.conversation import sessions
from citewell.app.events.recording import record_search
from citewell.app.query.search import search_and_summarize
from citewell.traffic.trace import proceed
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.store.quotations import Quoted
from citewell_indexer.store.sessions import Kind, Session, Turn
from citewell_proto.v1 import conversation_pb2 as pb

_KIND: Kind = "conversation"
_MUTABLE = ("state", "user_pseudo_id")


def converse_conversation(
    call: Call, request: pb.ConverseConversationRequest
) -> pb.ConverseConversationResponse:
    name, question = names.conversation(request.name, "name"), request.query.input
    call.details.append(question)
    _check_request(call, name, request)
    search = read_search(as_search(request), name.target, call.caller, call.warn)
    opening = read_opening(
        request.conversation if name.leaf == sessions.NEW else pb.Conversation(), call.warn
    )
    turns = sessions.turns_so_far(call.installation, call.caller, name.target, name.leaf, _KIND)
    earlier = [*opening.questions, *(turn.question for turn in turns)]
    search = replace(search, earlier=earlier)
    found = search_and_summarize(call.installation, search, call.warn)
    record_search(call.installation, search, found)
    response = converse_response(name, found)
    proceed()  # A reply that nobody saw is no turn of the conversation.
    cited = [own.document for own in found.summary.references] if isinstance(found.summary, Summary) else []
    shown = [Quoted(own.key, own.store.id, own.id) for own in cited if isinstance(own, Document)]
    summary = response.reply.summary
    turn = Turn(0, question, summary.summary_text, shown, summary.SerializeToString())
    session, _ = sessions.add_turn(call.installation, call.caller, name.target, name.leaf, opening, turn)
    response.conversation.CopyFrom(_stored(call, name, session.id))
    return response


def create_conversation(call: Call, request: pb.CreateConversationRequest) -> pb.Conversation:
    owner, opening = names.owner(request.parent, "parent"), read_opening(request.conversation, call.warn)
    return _stored(
        call, owner, sessions.create_session(call.installation, call.caller, owner.target, opening).id
    )


def get_conversation(call: Call, request: pb.GetConversationRequest) -> pb.Conversation:
    name = names.conversation(request.name, "name")
    return _stored(call, name, name.leaf)


def list_conversations(call: Call, request: pb.ListConversationsRequest) -> pb.ListConversationsResponse:
    owner = names.owner(request.parent, "parent")
    fetch = partial(sessions.list_sessions, call.installation, call.caller, owner.target)
    page, token = listed_page(request, owner.target, _KIND, fetch, call.warn)
    return pb.ListConversationsResponse(
        conversations=[conversation_message(owner, *found) for found in page], next_page_token=token
    )


def update_conversation(call: Call, request: pb.UpdateConversationRequest) -> pb.Conversation:
    given, paths = request.conversation, request.update_mask.paths
    name = names.conversation(given.name, "conversation.name")

    def change(old: Session) -> Session:
        new = updated(conversation_message(name, old, []), given, paths, _MUTABLE)
        ended = (old.completion_time or datetime.now(UTC)) if new.state == new.COMPLETED else None
        return replace(old, label=new.user_pseudo_id, completion_time=ended)

    sessions.update_session(call.installation, call.caller, name.target, name.leaf, change, _KIND)
    stored = _stored(call, name, name.leaf)
    if given.messages and not paths and given.messages != stored.messages:
        call.warn("conversation.messages cannot be changed, and was ignored.")
    return stored


def delete_conversation(call: Call, request: pb.DeleteConversationRequest) -> Empty:
    name = names.conversation(request.name, "name")
    sessions.delete_session(call.installation, call.caller, name.target, name.leaf, _KIND)
    return Empty()


def _stored(call: Call, owner: names.Name, conversation_id: str) -> pb.Conversation:
    found = sessions.get_session(
        call.installation, call.caller, owner.target, conversation_id, _KIND, replies=True
    )
    return conversation_message(owner, *found)


def _check_request(call: Call, name: names.Name, request: pb.ConverseConversationRequest) -> None:
    if not request.query.input.strip():
        raise InvalidArgumentError("query.input is empty. Ask a question.")
    config = (
        names.serving_config(request.serving_config, "serving_config") if request.serving_config else name
    )
    if config.target != name.target:
        raise InvalidArgumentError(
            f"name is of {name.target}, and serving_config of {config.target}. Use one."
        )
    if request.conversation.ByteSize() and name.leaf != sessions.NEW:
        call.warn("conversation only starts a new one, with conversations/-, and was ignored.")
