"""Whose share of the server a call counts against. That is learnt in steps, as the request is read."""

import itertools
from collections.abc import Mapping
from dataclasses import replace
from urllib.parse import unquote

from citewell.access.callers import ANONYMOUS, MAX_USER_ID, Caller
from citewell.api.gate import USER_HEADER, credential_of
from citewell.app.installation import Installation
from citewell.traffic.queues import Queue
from citewell.traffic.trace import current
from citewell.traffic.turns import Share
from citewell_indexer.store.accounts import Role

_unread = itertools.count()


def anonymous_share(address: str) -> Share:
    return _share(ANONYMOUS, address)


def expected_share(installation: Installation, headers: Mapping[str, str], address: str) -> Share:
    """Before the credential is checked, which takes a thread, and so a ticket. It never blocks."""
    caller = installation.recent_callers.get(credential_of(headers))
    if caller is None:
        return Share("unchecked", address)
    named = "" if caller.role is Role.SEARCH else unquote(headers.get(USER_HEADER, ""))[:MAX_USER_ID]
    return arriving_share(replace(caller, user_id=named, is_named=True) if named else caller, address)


def arriving_share(caller: Caller, address: str) -> Share:
    """A frontend may name its user in the body. Until that is read, each call counts as another user's."""
    if caller.role is Role.FRONTEND and not caller.is_named:
        return Share(caller.actor, f"unread:{next(_unread)}")
    return _share(caller, address)


def queue_as(caller: Caller, queue: Queue) -> None:
    """Once the request has told whose call it is, and what work it asks for."""
    if trace := current.get():
        trace.share = _share(caller, trace.address)
        trace.join(queue)


def _share(caller: Caller, address: str) -> Share:
    """Those who share a key, and name no user, can be told apart only by where they call from."""
    is_token = caller.role is Role.SEARCH and not caller.key_id
    return Share(caller.identity if is_token else caller.actor, caller.user_id or address)
