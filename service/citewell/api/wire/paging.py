"""Page sizes, counts and page tokens."""

import base64
import hashlib
from collections.abc import Callable, Sequence
from typing import Protocol, TypeVar

from citewell.app.installation import Warn
from citewell_indexer.errors import InvalidArgumentError

_CHECK_BYTES = 9


class _HasId(Protocol):
    @property
    def id(self) -> str: ...


class _ListRequest(Protocol):
    page_size: int
    page_token: str


T = TypeVar("T", bound=_HasId)


def count(value: int, field: str, maximum: int, warn: Warn, default: int = 0) -> int:
    """A count from a request, where 0 means that it is unset."""
    if value < 0:
        raise InvalidArgumentError(f"{field} is {value}. Use a number from 0 to {maximum}.")
    if value > maximum:
        warn(f"{field} was lowered from {value} to its limit, {maximum}.")
    return min(value, maximum) or default


def make_token(position: str, scope: bytes) -> str:
    """`scope` stands for the request. The token is no secret: it only shows where it belongs."""
    check = hashlib.sha256(scope + b"\0" + position.encode()).digest()[:_CHECK_BYTES]
    return base64.urlsafe_b64encode(check + position.encode()).decode()


def read_token(token: str, scope: bytes) -> str:
    try:
        position = base64.urlsafe_b64decode(token)[_CHECK_BYTES:].decode()
    except ValueError:
        position = ""
    if token != make_token(position, scope):
        raise _foreign_token()
    return position


def read_offset(token: str, scope: bytes) -> int:
    position = read_token(token, scope)
    if not (position.isdecimal() and len(position) <= 10):
        raise _foreign_token()
    return int(position)


def _foreign_token() -> InvalidArgumentError:
    return InvalidArgumentError(
        "page_token does not belong to this request. Repeat the request that returned it with nothing "
        "else changed, or leave it out to start again."
    )


def list_page(
    request: _ListRequest,
    scope: str,
    sizes: tuple[int, int],
    fetch: Callable[[str, int], Sequence[T]],
    warn: Warn,
) -> tuple[Sequence[T], str]:
    """One page in order of id, and the next token. `sizes` are the default and the limit."""
    size = count(request.page_size, "page_size", sizes[1], warn, default=sizes[0])
    items = fetch(read_token(request.page_token, scope.encode()) if request.page_token else "", size + 1)
    return items[:size], make_token(items[size - 1].id, scope.encode()) if len(items) > size else ""
