"""UserEventService."""

import json
from collections.abc import Iterable
from dataclasses import replace
from typing import Any
from urllib.parse import unquote_plus

from google.api.httpbody_pb2 import HttpBody
from google.longrunning.operations_pb2 import Operation

from citewell.api.call import Call
from citewell.api.gate import for_named_user
from citewell.api.services.operations import operation_message
from citewell.api.wire import names
from citewell.api.wire.json_requests import read_message
from citewell.api.wire.user_events import read_event, read_filter
from citewell.app.conversation import sessions
from citewell.app.events import user_events
from citewell.app.events.files import read_rows
from citewell.app.events.user_events import MAX_ANSWER, MAX_DOCUMENTS, Mention, UserEvent
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import CitewellError, InvalidArgumentError, NotFoundError, quoted
from citewell_proto.v1 import user_event_service_pb2 as pb

_MAX_INLINE, _MAX_URIS = 10_000, 1000


def write_user_event(call: Call, request: pb.WriteUserEventRequest) -> pb.UserEvent:
    parent, message = names.owner_or_location(request.parent, "parent").target, request.user_event
    call = for_named_user(call, message.user_info.user_id, "user_event.user_info.user_id")
    event = read_event(message, parent, call.warn)
    if message.feedback.conversation_info.session:
        event = _with_turn(call, event, message.feedback.conversation_info)
    time, joined = user_events.write_event(call.installation, call.caller, event)
    reply = pb.UserEvent()
    reply.CopyFrom(message)
    reply.DiscardUnknownFields()
    reply.event_time.FromDatetime(time)
    if call.caller.user_id or reply.user_info.user_id:
        reply.user_info.user_id = call.caller.user_id
    for document, is_joined in zip(reply.documents, joined, strict=False):
        document.joined = is_joined
    return reply


def collect_user_event(call: Call, request: pb.CollectUserEventRequest) -> HttpBody:
    text = request.user_event.strip()
    try:
        value = json.loads(text if text.startswith("{") else unquote_plus(text))
    except (ValueError, RecursionError) as error:
        raise InvalidArgumentError(f"user_event is not valid JSON: {error}.") from error
    event = read_message(pb.UserEvent(), value, call.warn)
    write_user_event(call, pb.WriteUserEventRequest(parent=request.parent, user_event=event))
    return HttpBody()


def import_user_events(call: Call, request: pb.ImportUserEventsRequest) -> Operation:
    name, given = names.owner_or_location(request.parent, "parent"), request.inline_source.user_events
    rows: Iterable[tuple[str, Any]] = ((f"user_events[{at}]", message) for at, message in enumerate(given))
    if request.HasField("gcs_source"):
        uris, schema = request.gcs_source.input_uris, request.gcs_source.data_schema
        if schema not in ("", "user_event"):
            raise InvalidArgumentError(f"gcs_source.data_schema is {quoted(schema)}. Use user_event.")
        if not (0 < len(uris) <= _MAX_URIS and all("://" in uri and "\0" not in uri for uri in uris)):
            raise InvalidArgumentError(
                f"gcs_source.input_uris must have 1 to {_MAX_URIS:,} URLs, such as file:///srv/events/*.jsonl."
            )
        call.details.extend(uris)
        rows = read_rows(call.installation, uris)
    elif not 0 < len(given) <= _MAX_INLINE:
        raise InvalidArgumentError(
            f"inline_source has {len(given):,} events. Send 1 to {_MAX_INLINE:,}, or use gcs_source."
        )
    named = ((place, _event_or_error(call, name.target, value)) for place, value in rows)
    operation = user_events.import_events(call.installation, name.target, named, call.package)
    return operation_message(call, name, operation)


def purge_user_events(call: Call, request: pb.PurgeUserEventsRequest) -> Operation:
    name = names.owner_or_location(request.parent, "parent")
    operation = user_events.purge_events(
        call.installation, name.target, read_filter(request.filter), call.package, force=request.force
    )
    if not request.force:
        call.warn("The events were only counted. Set force to remove them.")
    return operation_message(call, name, operation)


def _event_or_error(call: Call, parent: Target, value: Any) -> UserEvent | CitewellError:
    if isinstance(value, CitewellError):
        return value
    try:
        message = value if isinstance(value, pb.UserEvent) else read_message(pb.UserEvent(), value, call.warn)
        return read_event(message, parent, call.warn)
    except CitewellError as error:
        return error


def _with_turn(call: Call, event: UserEvent, about: pb.Feedback.ConversationInfo) -> UserEvent:
    """The question, the answer and its sources as the user's session has them."""
    name = names.session(about.session, "feedback.conversation_info.session")
    number = about.query.query_id.rpartition("/")[2] or str(about.question_index + 1)
    for turn in sessions.get_session(call.installation, call.caller, name.target, name.leaf)[1]:
        if str(turn.number) == number:
            sources = [Mention(source.store_id, source.id) for source in turn.sources]
            mentions = [*event.mentions, *sources]
            # Its text must not outlive a source that there is no room to name.
            answer = (turn.answer or "")[:MAX_ANSWER] if len(mentions) <= MAX_DOCUMENTS else ""
            return replace(event, query=turn.question, answer=answer, mentions=mentions[:MAX_DOCUMENTS])
    raise NotFoundError("feedback.conversation_info names no turn of the session.").with_remedy(
        "GetSession lists them."
    )
