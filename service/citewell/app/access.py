"""Finds out who is calling, and what they may read. A change acts on the next call."""

import math
from dataclasses import replace

from sqlalchemy import Connection

from citewell.access import keys
from citewell.access.callers import MAX_USER_ID, OPERATOR, Caller
from citewell.access.rates import RateLimitError
from citewell.app.installation import Installation
from citewell_indexer.domain.acl import Principals, may_read
from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.identities import people_known_as
from citewell_indexer.domain.sources import SCHEME
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import (
    InvalidArgumentError,
    PermissionDeniedError,
    UnauthenticatedError,
)
from citewell_indexer.store import accounts, data_stores, documents, members
from citewell_indexer.store.accounts import ApiKey, Role


def is_open(installation: Installation) -> bool:
    """Whether calls need no credential."""
    return not (installation.settings.oidc_issuer or installation.database.cached_read(accounts.has_keys))


def authenticate(installation: Installation, credential: str) -> Caller:
    """`credential` is an API key, a token, or empty."""
    takes_tokens = bool(installation.settings.oidc_issuer)
    if takes_tokens and credential and not credential.startswith(keys.PREFIX):
        return installation.database.cached_read(with_groups, installation.issuer.caller(credential))
    if credential and (holder := installation.database.cached_read(_holder, keys.digest(credential))):
        return holder
    if is_open(installation):
        return OPERATOR  # Some clients insist on sending a key.
    if credential:
        raise UnauthenticatedError("The API key is not valid. Check it, or ask an admin for a new one.")
    raise UnauthenticatedError(
        "The call has no API key. Send one as x-goog-api-key or as Authorization: Bearer. "
        "An admin can give you one."
    )


def _holder(connection: Connection, digest: str) -> Caller | None:
    key = accounts.key_by_hash(connection, digest)
    return with_groups(connection, caller_of(key)) if key else None


def caller_of(key: ApiKey) -> Caller:
    if key.revoke_time:
        raise UnauthenticatedError(f"The API key {key.id} was revoked. Ask for a new one.")
    return Caller(key.role, f"key:{key.id}", key.user_id, key_id=key.id, rate=key.rate)


def with_groups(connection: Connection, caller: Caller) -> Caller:
    """Adds those from `users set`, and those of sources."""
    if not caller.user_id:
        return caller
    names = {caller.user_id, *caller.aliases}
    users = filter(None, (accounts.find_user(connection, name) for name in names))
    given = {group for user in users for group in user.groups}
    people = people_known_as(names) | {own for own in given if own.startswith(SCHEME)}
    return replace(
        caller, groups=caller.groups | given, memberships=members.principals_of(connection, people)
    )


def check_rate(installation: Installation, caller: Caller) -> None:
    rate = caller.rate or installation.settings.rate_limit
    if rate and (wait := installation.rates.take(caller.key_id or f"user:{caller.user_id}", rate)):
        raise RateLimitError(rate, math.ceil(wait))


def require_admin(caller: Caller, action: str) -> None:
    if not caller.is_admin:
        raise PermissionDeniedError(f"{action} needs an admin key, and this caller's role is {caller.role}.")


def acting_for(installation: Installation, caller: Caller, user_id: str) -> Caller:
    if user_id in ("", caller.user_id):
        return caller
    if caller.role is Role.SEARCH:
        raise PermissionDeniedError("Only a frontend or an admin key may name the user.")
    check_user_id(user_id)
    named = replace(caller, user_id=user_id, groups=frozenset(), aliases=frozenset(), is_named=True)
    return installation.database.cached_read(with_groups, named)


def check_user_id(user_id: str) -> None:
    if not (0 < len(user_id) <= MAX_USER_ID and user_id.isprintable()):
        raise InvalidArgumentError(f"A user's id must be 1 to {MAX_USER_ID} printable characters.")


def reader_of(store: DataStore, caller: Caller) -> Principals | None:
    """None if the caller may read the whole store."""
    return caller.principals if store.config.acl_enabled else None


def is_readable(document: Document, caller: Caller) -> bool:
    reader = reader_of(document.store, caller)
    return reader is None or may_read(document.readers, reader)


def as_listed(document: Document, caller: Caller) -> Document:
    """For an admin's lists. One that they may not read goes by its path, since its title is of its text."""
    if is_readable(document, caller):
        return document
    origin = document.origin._replace(front_matter=None)
    return replace(document, parsed_title=document.path, fields=None, origin=origin)


def readable_document(connection: Connection, caller: Caller, store_id: str, document_id: str) -> Document:
    """One that the caller may not read is missing, in the very same words."""
    document = documents.get(connection, data_stores.get(connection, store_id), document_id)
    if not is_readable(document, caller):
        raise documents.missing(document.store, document_id)
    return document
