"""Reads again the file that a document was made from."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from urllib.parse import unquote

from citewell_indexer.connectors.files.roots import root_of
from citewell_indexer.connectors.files.slack_folders import ChannelFolder, with_channels
from citewell_indexer.connectors.files.walk import walk
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import FailedPreconditionError, UnreadableError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.parsers import slack
from citewell_indexer.parsers.members import STREAMED, Member, split
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.parsers.selection import HEAD_BYTES, type_of
from citewell_indexer.settings import Settings
from citewell_indexer.uris import MEMBER, is_under


def read_original(document: Document, locator: Locator, settings: Settings) -> bytes:
    """Only the very bytes that were indexed: whatever has since taken their place has other readers."""
    in_archive = bool(document.source) and document.uri.startswith(document.source + MEMBER)
    try:
        if in_archive:
            name = unquote(document.uri[len(document.source + MEMBER) :])
            data = member_named(_members(document.source, name, locator, settings), name)
        else:
            data = files.read(locator.locate(document.uri), settings.max_file_mb * 10**6)
    except UnreadableError as error:
        raise FailedPreconditionError(f"The original cannot be had. {error}") from error
    if hashlib.sha256(data).hexdigest() != document.content_hash:
        raise FailedPreconditionError("The file has changed since it was indexed.").with_remedy(
            "Index it again."
        )
    return data


def is_needed_for(name: str, path: str) -> bool:
    """Whether that file of an archive goes into the member of that name."""
    return slack.is_day(path.removeprefix(f"{name.rpartition('/')[0]}/")) or is_under(name, path)


def member_named(members: Iterable[Member], name: str) -> bytes:
    for member in members:
        if member.name == name:
            if isinstance(member.content, UnreadableError):
                raise member.content
            return member.content
    raise UnreadableError("It is no longer in its archive.")


def _members(source: str, name: str, locator: Locator, settings: Settings) -> Iterator[Member]:
    """Those of the container, or at least the one of that name."""
    from citewell_indexer.parsers.archive import documents

    location, max_bytes = locator.locate(source), settings.max_file_mb * 10**6
    options = Options((), settings.max_unpacked_mb * 10**6)
    if files.describe(location).kind == "folder":
        for found in with_channels(
            walk(root_of(source, source), locator, lambda _: False), locator, max_bytes
        ):
            if isinstance(found, ChannelFolder) and found.uri == source:
                yield from found.members(max_bytes)
    elif (mime_type := type_of(unquote(source), lambda: files.head(location, HEAD_BYTES)) or "") in STREAMED:
        with files.opened(location) as file:
            yield from split(file, mime_type, options)
    else:
        yield from documents(files.read(location, max_bytes), options, partial(is_needed_for, name))
