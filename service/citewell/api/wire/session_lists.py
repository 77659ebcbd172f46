"""Reads the filter, the order and the page of ListSessions and ListConversations."""

import re
from collections.abc import Callable, Iterator, Sequence
from datetime import UTC, datetime
from typing import TypeVar

from citewell.api.wire.json_requests import snake_case
from citewell.api.wire.paging import count, make_token, read_offset
from citewell.app.installation import Warn
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import InvalidArgumentError, UnimplementedError, quoted
from citewell_indexer.store.sessions import Comparison, Kind, Listing
from citewell_proto.v1.conversation_pb2 import ListConversationsRequest
from citewell_proto.v1.session_service_pb2 import ListSessionsRequest

T = TypeVar("T")
_MAX_FILTER_LENGTH = 1000
_TEST = re.compile(r'\s*(\w+)\s*(<=|>=|[<>=])\s*(?:"((?:[^"\\]|\\.)*)"|([^\s",]+))(?:\s+AND\s|\s*,|\s*\Z)')
_TEXTS = {"user_pseudo_id": "label", "display_name": "display_name"}
_TIMES = ("create_time", "update_time")
_CHOICES = {
    "state": ("completed", {"IN_PROGRESS": False, "COMPLETED": True}),
    **dict.fromkeys(("is_pinned", "starred"), ("pinned", {"false": False, "true": True})),
}


def listed_page(
    request: ListSessionsRequest | ListConversationsRequest,
    target: Target,
    kind: Kind,
    fetch: Callable[[Listing], Sequence[T]],
    warn: Warn,
) -> tuple[Sequence[T], str]:
    """One page, and the next token."""
    tests, order = list(_read_filter(request.filter)), _read_order(request.order_by, kind)
    scope = f"{kind}s/{target}/{request.filter}/{request.order_by}".encode()
    first = read_offset(request.page_token, scope) if request.page_token else 0
    size = count(request.page_size, "page_size", 1000, warn, default=50)
    found = fetch(Listing(kind, tests, order, range(first, first + size + 1)))
    return found[:size], make_token(str(first + size), scope) if len(found) > size else ""


def _read_filter(text: str) -> Iterator[Comparison]:
    if len(text) > _MAX_FILTER_LENGTH:
        raise InvalidArgumentError(f"filter has {len(text):,} characters. Keep it to {_MAX_FILTER_LENGTH:,}.")
    rest = text.strip()
    while rest:
        match = _TEST.match(rest)
        value = match and (match[4] or re.sub(r"\\(.)", r"\1", match[3]))
        if not (test := match and _comparison(snake_case(match[1]), match[2], value or "")):
            raise UnimplementedError(
                f"filter has {quoted(rest)}. Use = on user_pseudo_id, state, display_name or is_pinned, or "
                "compare create_time or update_time. Join tests with AND."
            )
        yield test
        rest = rest[match.end() :]


def _comparison(field: str, operator: str, value: str) -> Comparison | None:
    if field in _TIMES:
        return Comparison(field, operator, _time(field, value))
    if operator != "=":
        return None
    if field in _CHOICES:
        name, choices = _CHOICES[field]
        if value not in choices:
            raise InvalidArgumentError(f"filter has {field} = {quoted(value)}. Use {' or '.join(choices)}.")
        return Comparison(name, operator, choices[value])
    return Comparison(_TEXTS[field], operator, value) if field in _TEXTS else None


def _time(field: str, value: str) -> datetime:
    try:
        time = datetime.fromisoformat(value)
        return time.astimezone(UTC) if time.tzinfo else time.replace(tzinfo=UTC)
    except (ValueError, OverflowError) as error:
        raise InvalidArgumentError(
            f'filter compares {field} with {quoted(value)}. Use a time such as "2025-01-31T12:00:00Z".'
        ) from error


def _read_order(text: str, kind: Kind) -> list[tuple[str, bool]]:
    fields = {name: name for name in (*_TIMES, "display_name")} | {
        f"{kind}_name": "id",
        "is_pinned": "pinned",
    }
    keys = [part.split() for part in (text or "update_time desc").split(",")]
    if len(keys) > len(fields) or not all(
        key and snake_case(key[0]) in fields and key[1:] in ([], ["asc"], ["desc"]) for key in keys
    ):
        raise InvalidArgumentError(f"order_by is {quoted(text)}. Use any of: {', '.join(fields)}.")
    return [(fields[snake_case(key[0])], key[-1] == "desc") for key in keys]
