"""Reads user events, and the filter of a purge."""

import re
from dataclasses import replace
from datetime import UTC, datetime, timedelta
from typing import Any

from citewell.api.wire import names
from citewell.app.events.user_events import Mention, UserEvent
from citewell.app.installation import Warn
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_indexer.store.events import DOWN, FEEDBACK, SEARCH, UP, Selection
from citewell_proto.v1 import user_event_service_pb2 as pb

_VOTES = {pb.Feedback.LIKE: UP, pb.Feedback.DISLIKE: DOWN}
_MAX_FILTER = 5000
_TEST = re.compile(r'\s*(?:AND\s+)?(\w+)\s*(<=|>=|<|>|=)\s*"((?:[^"\\]|\\.)*)"\s*')
_EQUALS = {"eventType": "type", "userId": "user_id", "userPseudoId": "visitor"}
_MICROSECOND = timedelta(microseconds=1)


def read_event(message: pb.UserEvent, parent: Target, warn: Warn) -> UserEvent:
    feedback, about = message.feedback, message.feedback.conversation_info
    query = message.search_info.search_query or about.query.text
    if message.event_type == SEARCH and not (query or message.page_info.page_category):
        raise InvalidArgumentError(
            "A search event needs search_info.search_query or page_info.page_category."
        )
    if message.HasField("feedback") and (message.event_type != FEEDBACK or not feedback.feedback_type):
        raise InvalidArgumentError(
            "feedback needs the event_type add-feedback, and LIKE or DISLIKE as its type."
        )
    if message.event_type == FEEDBACK and not message.HasField("feedback"):
        warn("The event has no feedback, so it is no vote. In Google's clients, v1beta has that field.")
    if set(message.attributes) - {"answer"}:
        warn("Of attributes, only answer is kept.")
    return UserEvent(
        _target(message, parent),
        message.event_type,
        message.user_pseudo_id,
        message.user_info.user_id,
        _time(message),
        message.attribution_token or about.answer_query_token,
        query,
        message.search_info.offset > 0,
        tuple(map(_mention, message.documents)),
        _VOTES.get(feedback.feedback_type, 0),
        "".join(message.attributes["answer"].text) if "answer" in message.attributes else "",
        feedback.comment,
    )


def read_filter(text: str) -> Selection:
    if text.strip() == "*":
        return Selection(start=datetime.now(UTC) - timedelta(days=30))
    if len(text) > _MAX_FILTER:
        raise InvalidArgumentError(f"filter has {len(text):,} characters. Keep it to {_MAX_FILTER:,}.")
    selection, position = Selection(), 0
    while position < len(text) or not position:
        if not (test := _TEST.match(text, position)):
            raise InvalidArgumentError(
                f"filter has no test at {quoted(text[position:])}. Use * for the last 30 days, or tests such "
                'as userId = "u1" eventTime > "2026-01-01T00:00:00Z".'
            )
        change = _narrowing(test[1], test[2], re.sub(r"\\(.)", r"\1", test[3]))
        if any(getattr(selection, name) is not None for name in change):
            raise InvalidArgumentError(f"filter has the same kind of test of {test[1]} twice. Keep one.")
        selection, position = replace(selection, **change), test.end()
    return selection


def _narrowing(field: str, operator: str, value: str) -> dict[str, Any]:
    if field in _EQUALS and operator == "=" and value:
        return {_EQUALS[field]: value}
    if field != "eventTime":
        raise InvalidArgumentError(
            f"filter cannot test {quoted(field)} so. Use = and a value with {', '.join(_EQUALS)}, or compare "
            "eventTime."
        )
    try:
        time = datetime.fromisoformat(value)
        time = time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
        after = time + _MICROSECOND
    except (ValueError, OverflowError) as error:
        raise InvalidArgumentError(
            f"filter has the time {quoted(value)}. Write it like 2026-01-31T09:00:00Z."
        ) from error
    bounds = {"<": {"end": time}, "<=": {"end": after}, ">": {"start": after}, ">=": {"start": time}}
    return bounds.get(operator, {"start": time, "end": after})


def _target(message: pb.UserEvent, parent: Target) -> Target:
    if parent.id:
        return parent
    if message.engine:
        return names.engine(message.engine, "engine").target
    return names.store(message.data_store, "data_store").target if message.data_store else parent


def _time(message: pb.UserEvent) -> datetime | None:
    try:
        return message.event_time.ToDatetime(UTC) if message.HasField("event_time") else None
    except (ValueError, OverflowError) as error:
        raise InvalidArgumentError("event_time is no valid time. Count its seconds from 1970.") from error


def _mention(document: pb.DocumentInfo) -> Mention:
    if document.name:
        name = names.document(document.name, "documents.name")
        return Mention(name.store_id, name.leaf)
    if not (document.id or document.uri):
        raise InvalidArgumentError("An entry of documents is empty. Give it an id, a name or a uri.")
    return Mention(id=document.id, uri=document.uri)
