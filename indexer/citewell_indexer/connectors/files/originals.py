"""Reads again the file that a document was made from."""

import hashlib
from urllib.parse import unquote

from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import FailedPreconditionError, UnreadableError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.settings import Settings
from citewell_indexer.uris import MEMBER


def read_original(document: Document, locator: Locator, settings: Settings) -> bytes:
    """Only the very bytes that were indexed: whatever has since taken their place has other readers."""
    in_archive = bool(document.source) and document.uri.startswith(document.source + MEMBER)
    location = locator.locate(document.source if in_archive else document.uri)
    try:
        data = files.read(location, settings.max_file_mb * 10**6)
        if in_archive:
            data = _member(data, unquote(document.uri[len(document.source + MEMBER) :]), settings)
    except UnreadableError as error:
        raise FailedPreconditionError(f"The original cannot be had. {error}") from error
    if hashlib.sha256(data).hexdigest() != document.content_hash:
        raise FailedPreconditionError("The file has changed since it was indexed. Index it again.")
    return data


def _member(archive: bytes, wanted: str, settings: Settings) -> bytes:
    from citewell_indexer.parsers.archive import members

    options = Options((), settings.max_unpacked_mb * 10**6)
    for _, member in members(archive, options, lambda name: name == wanted):
        if isinstance(member, UnreadableError):
            raise member
        return member
    raise UnreadableError("It is no longer in its archive.")
