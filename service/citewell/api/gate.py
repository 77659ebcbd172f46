"""What every call passes before its body is read: who is calling, how often, and how much they may send."""

import logging
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import unquote

from citewell.access.callers import ANONYMOUS, Caller
from citewell.api.call import Call
from citewell.app import access
from citewell.app.installation import Installation
from citewell.traffic.causes import message_for_caller
from citewell.traffic.trace import current, timed
from citewell_indexer.errors import (
    CitewellError,
    InternalError,
    InvalidArgumentError,
    UnauthenticatedError,
    UnavailableError,
)
from citewell_indexer.store.accounts import Role

_log = logging.getLogger(__name__)
KEY_HEADER, USER_HEADER = "x-goog-api-key", "x-citewell-user"
MAX_REQUEST_BYTES = 128 << 20  # An import of a hundred documents of the largest inline size.
_MAX_READER_BYTES = 8 << 20
_REFUSALS_LOGGED = 60  # A minute, so that a stranger cannot fill the disk.


def admit(installation: Installation, headers: Mapping[str, str], action: str, *, admin: bool) -> Caller:
    """`headers` have lower-case names."""
    caller = ANONYMOUS
    try:
        with only_known_errors(action), timed("auth"):
            caller = _authenticate(installation, credential_of(headers))
            access.check_rate(installation, caller)
            if admin:
                access.require_admin(caller, action)
            return access.acting_for(installation, caller, unquote(headers.get(USER_HEADER, "")))
    except CitewellError as error:
        if not installation.rates.take(f"refused:{caller.actor}", _REFUSALS_LOGGED):
            installation.audit.record(caller, action, "", outcome=error.code)
        raise
    finally:
        note_caller(caller)


def _authenticate(installation: Installation, credential: str) -> Caller:
    try:
        caller = access.authenticate(installation, credential)
    except UnauthenticatedError:
        installation.recent_callers.refuse(credential)
        raise
    except UnavailableError:
        # Keys cannot be checked now, so whoever was an admin of late is told why. The call still fails.
        if (trace := current.get()) and (recent := installation.recent_callers.get(credential)):
            trace.is_admin = recent.is_admin
        raise
    installation.recent_callers.accept(credential, caller)
    return caller


def credential_of(headers: Mapping[str, str]) -> str:
    scheme, _, token = headers.get("authorization", "").partition(" ")
    bearer = token if scheme.lower() == "bearer" else ""
    return (headers.get(KEY_HEADER) or headers.get("x-api-key") or bearer).strip()


def note_caller(caller: Caller) -> None:
    if trace := current.get():
        trace.caller, trace.is_admin = caller.actor, caller.is_admin


def note_failure(error: CitewellError) -> None:
    if trace := current.get():
        trace.status = error.code


def for_named_user(call: Call, user_id: str, field: str) -> Call:
    """`user_id` is from the request's body."""
    if user_id in ("", call.caller.user_id):
        return call
    if call.caller.role is Role.SEARCH:  # Clients send it for analytics, so it is no error.
        call.warn(f"{field} was ignored: only a frontend or an admin key may name the user.")
        return call
    if call.caller.is_named:
        raise InvalidArgumentError(f"{field} and {USER_HEADER} differ. Name one user.")
    return replace(call, caller=access.acting_for(call.installation, call.caller, user_id))


def check_size(caller: Caller, size: int) -> None:
    if size > (limit := MAX_REQUEST_BYTES if caller.is_admin else _MAX_READER_BYTES):
        raise InvalidArgumentError(f"The request is larger than its limit, {limit >> 20} MiB. Send less.")


@contextmanager
def only_known_errors(action: str) -> Iterator[None]:
    try:
        yield
    except CitewellError as error:
        if error.for_readers or error.remedy:
            error.args, error.for_readers, error.remedy = (message_for_caller(error),), "", ""
        raise
    except GeneratorExit:
        raise
    except BaseException as error:  # A panic in a Rust library is no Exception.
        raise internal_error(action, error) from error


def internal_error(action: str, cause: BaseException) -> InternalError:
    _log.error("%s failed", action, exc_info=cause)
    trace = current.get()
    under = f", under the request id {trace.id}" if trace else ""
    return InternalError(f"The server failed on this request. Its log has the details{under}.")
