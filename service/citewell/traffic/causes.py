"""Why a model or its server failed is for the operator: it may name accounts, hosts and paths."""

import logging
import threading

from cachetools import TTLCache, cached

from citewell.traffic.trace import current

_log = logging.getLogger(__name__)
_FOR_READERS = "An admin can find the cause in the server's log."


def cause_for_caller(cause: object, logged: str = "") -> str:
    """Itself for an admin, or outside a server. `logged` stands in for one that may quote a query."""
    if not (trace := current.get()):
        return str(cause)
    _log_once(logged or str(cause))
    return str(cause) if trace.is_admin else _FOR_READERS


@cached(TTLCache(maxsize=100, ttl=60), lock=threading.Lock())
def _log_once(cause: str) -> None:
    """In an outage, every call has the same."""
    _log.warning("%s", cause)
