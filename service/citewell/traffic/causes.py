"""What a caller is told of a failure.

Its cause may name accounts, hosts and paths, and its remedy commands and settings. Both are for admins, and
for whoever runs a command.
"""

import logging
import threading

from cachetools import TTLCache, cached

from citewell.traffic.trace import current
from citewell_indexer.errors import CitewellError

_log = logging.getLogger(__name__)
_FOR_READERS = "An admin can find the cause in the server's log."


def cause_for_caller(cause: object, logged: str = "") -> str:
    """Itself for an admin, or outside a server. `logged` stands in for one that may quote a query."""
    if not (trace := current.get()):
        return str(cause)
    _log_once(logged or str(cause))
    return str(cause) if trace.is_admin else _FOR_READERS


def with_remedy(message: str, remedy: str) -> str:
    """For a warning. A reader gets the message alone."""
    return message if _is_reader() else f"{message} {remedy}"


def message_for_caller(error: CitewellError) -> str:
    if error.for_readers:
        cause = cause_for_caller(error)
        return f"{error.for_readers} {cause}" if _is_reader() else cause
    return str(error).removesuffix(error.remedy).rstrip() if _is_reader() else str(error)


def _is_reader() -> bool:
    """Until a caller has been identified, they count as one."""
    trace = current.get()
    return bool(trace and not trace.is_admin)


@cached(TTLCache(maxsize=100, ttl=60), lock=threading.Lock())
def _log_once(cause: str) -> None:
    """In an outage, every call has the same."""
    _log.warning("%s", cause)
