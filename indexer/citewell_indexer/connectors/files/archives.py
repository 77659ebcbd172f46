"""Makes a document of each file in a ZIP archive."""

from collections.abc import Iterator
from dataclasses import replace
from urllib.parse import quote

from citewell_indexer.connectors.files.options import Scopes
from citewell_indexer.connectors.files.sidecars import SIDECAR, STRAY, is_sidecar, labelled, parse_sidecar
from citewell_indexer.connectors.protocol import Change, Failure, Skip
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.errors import UnreadableError
from citewell_indexer.ingest.sync import Upsert
from citewell_indexer.parsers import mime_type_of
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.uris import MEMBER

NO_PARSER = "There is no parser for its type."


def member_changes(data: bytes, archive: Submission, scopes: Scopes, options: Options) -> Iterator[Change]:
    from citewell_indexer.parsers.archive import members

    names: set[str] = set()
    source, include_hidden = archive.source, scopes.includes_hidden(archive.source)
    # The archive's title is not that of each member.
    fields = archive.fields and {name: value for name, value in archive.fields.items() if name != "title"}

    def uri_of(name: str) -> str:
        return source + MEMBER + quote(name)

    def is_document(name: str) -> bool:
        names.add(name)
        return not (is_sidecar(name) or scopes.excludes(uri_of(name)))

    # They are read first, since one may be packed after its file.
    sidecars = {name[: -len(SIDECAR)]: (name, text) for name, text in members(data, options, is_sidecar)}
    for name, member in members(data, options, is_document):
        uri, mime_type = uri_of(name), mime_type_of(name)
        if mime_type is None:
            yield Skip(uri, NO_PARSER)
            continue
        submission = replace(archive, id=scopes.id_of(uri), fields=fields)
        try:
            if name in sidecars:
                submission = labelled(submission, parse_sidecar(*sidecars[name]))
            if isinstance(member, UnreadableError):
                raise member
        except UnreadableError as error:
            yield Failure(uri, source, error, submission.id, archive.origin.stamp)
        else:
            submission = replace(submission, content=Content(mime_type, member, uri))
            yield Upsert(uri, submission, "", len(member), include_hidden)
    for owner, (name, _) in sidecars.items():
        if owner not in names and not scopes.excludes(uri_of(name)):
            yield Skip(uri_of(name), STRAY)
    if names and not any(map(is_document, list(names))):
        yield Skip(source, "All that it holds is left out.")
