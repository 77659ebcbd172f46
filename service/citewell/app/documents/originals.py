"""The file that a document was made from, for a caller or for whoever holds a signed link."""

import hashlib
import json
from dataclasses import dataclass, replace
from datetime import UTC, datetime, timedelta
from urllib.parse import unquote

from citewell.access.callers import OPERATOR, Caller
from citewell.app.access import caller_of, is_open, readable_document, with_groups
from citewell.app.installation import Installation
from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.sources import SCHEME
from citewell_indexer.errors import CitewellError, FailedPreconditionError, PermissionDeniedError
from citewell_indexer.parsers import extension_of
from citewell_indexer.store import accounts, documents, sources
from citewell_indexer.store.accounts import Role

_SECRET = "links"


@dataclass(frozen=True)
class Link:
    token: str
    expire_time: datetime


def get_original(
    installation: Installation, caller: Caller, store_id: str, document_id: str, piece: slice = slice(None)
) -> tuple[Document, bytes, int]:
    """The document, that piece of its file, and the size of the whole."""
    from citewell.app.documents.connected_sources import fetch_original
    from citewell.app.documents.indexing import locator_for
    from citewell_indexer.connectors.files.originals import read_original

    with installation.database.read() as connection:
        document = readable_document(connection, caller, store_id, document_id)
        with installation.downloads_lock:
            data = installation.downloads.pop(document.key, None)
        data = data or documents.original(connection, document)
    if not document.mime_type:
        data = json.dumps(document.shown_fields, ensure_ascii=False, indent=2).encode()
    elif data is None and document.source.startswith(SCHEME):
        data = fetch_original(installation, document)
        # What is there now may have other readers.
        if hashlib.sha256(data).hexdigest() != document.content_hash:
            raise FailedPreconditionError("The original has changed since it was indexed.").with_remedy(
                "Sync its source."
            )
    elif data is None:
        with installation.database.read() as connection:
            locator = locator_for(installation, sources.of(connection, document.store))
        try:
            data = read_original(document, locator, installation.settings)
        except CitewellError as error:
            if not error.remedy:  # It names the server's paths.
                error.for_readers = "The original cannot be had just now."
            raise
    if piece.stop is not None and piece.stop < len(data):  # Or each piece would cost a reading of the whole.
        with installation.downloads_lock:
            installation.downloads[document.key] = data
    return document, data[piece], len(data)


def mime_type(document: Document) -> str:
    """A record has no file, so its fields stand in for one."""
    return document.mime_type or "application/json"


def file_name(document: Document) -> str:
    named = document.origin.name or unquote(document.uri.rpartition("/")[2])
    return named or (document.title[:100] or document.id) + extension_of(mime_type(document))


def link_to(
    installation: Installation, caller: Caller, store_id: str, document_id: str
) -> tuple[Document, Link]:
    with installation.database.read() as connection:
        document = readable_document(connection, caller, store_id, document_id)
    return document, sign_link(installation, caller, document)


def sign_link(installation: Installation, caller: Caller, document: Document) -> Link:
    """It carries who asked, and not their rights, which are looked up again when it is followed."""
    import jwt

    expiry = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=installation.settings.link_seconds)
    claims = {
        "exp": expiry,
        "s": document.store.id,
        "d": document.id,
        "k": caller.key_id,
        "u": caller.user_id,
    }
    if (
        caller.actor == "token"
    ):  # A token's groups are nowhere to be looked up, so those that matter go along.
        with installation.database.read() as connection:
            stored = with_groups(connection, replace(caller, groups=frozenset())).groups
        named = {principal for entry in document.readers or () for principal in entry}
        claims["g"] = sorted(group for group in caller.groups - stored if f"group:{group}" in named)
        claims["a"] = sorted(caller.aliases)
    return Link(jwt.encode(claims, installation.secret(_SECRET), "HS256"), expiry)


def follow_link(installation: Installation, token: str) -> tuple[Caller, str, str]:
    """Who it was made for, and the ids of the store and the document."""
    import jwt

    refusal = PermissionDeniedError("This link has expired, or is not valid. Search again for a new one.")
    try:
        claims = jwt.decode(token, installation.secret(_SECRET), ["HS256"], {"require": ["exp"]})
    except jwt.PyJWTError as error:
        raise refusal from error
    keyless = is_open(installation)
    with installation.database.read() as connection:
        if key := accounts.key_by_id(connection, claims["k"]):
            caller = caller_of(key)
        elif "g" in claims:
            caller = Caller(
                Role.SEARCH, "token", groups=frozenset(claims["g"]), aliases=frozenset(claims.get("a", ()))
            )
        elif keyless:
            caller = OPERATOR
        else:
            raise refusal
        return with_groups(connection, replace(caller, user_id=claims["u"])), claims["s"], claims["d"]
