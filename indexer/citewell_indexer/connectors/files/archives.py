"""Makes a document of each file in a ZIP archive."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from urllib.parse import quote

from citewell_indexer.connectors.files.sidecars import SIDECAR, STRAY, is_sidecar, parse_sidecar
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.domain.schema import Fields
from citewell_indexer.errors import UnreadableError
from citewell_indexer.ingest.files import document_id
from citewell_indexer.ingest.sync import Item, Sync
from citewell_indexer.parsers import mime_type_of
from citewell_indexer.store import sources
from citewell_indexer.uris import MEMBER

NO_PARSER = "There is no parser for its type."


def member_items(
    sync: Sync, labels: Submission, is_excluded: Callable[[str], bool], data: bytes
) -> Iterator[Item]:
    """`labels` are the archive's own."""
    from citewell_indexer.parsers.archive import members

    names: set[str] = set()

    def is_document(name: str) -> bool:
        names.add(name)
        return not (is_sidecar(name) or is_excluded(name))

    # They are read first, since one may be packed after its file.
    found = members(data, sync.job.options, is_sidecar)
    sidecars = {name[: -len(SIDECAR)]: (name, content) for name, content in found}
    for name, member in members(data, sync.job.options, is_document):
        uri, mime_type = labels.source + MEMBER + quote(name), mime_type_of(name)
        if mime_type is None:
            sync.skip(uri, NO_PARSER)
            continue
        try:
            if isinstance(member, UnreadableError):
                raise member
            own = _labelled(labels, parse_sidecar(*sidecars[name]) if name in sidecars else None)
        except UnreadableError as error:
            sync.fail(uri, labels.source, error, document_id(uri))
        else:
            content = Content(mime_type, member, uri)
            yield Item(uri, replace(own, id=document_id(uri), content=content), "", len(member))
    for owner, (name, _) in sidecars.items():
        if owner not in names and not is_excluded(name):
            sync.skip(labels.source + MEMBER + quote(name), STRAY)
    if not names:
        _report_empty(sync, labels.source)


def _labelled(labels: Submission, sidecar: tuple[str, Fields] | None) -> Submission:
    # The archive's title is not that of each member.
    fields = labels.fields and {name: value for name, value in labels.fields.items() if name != "title"}
    if sidecar is None:
        return replace(labels, fields=fields)
    link, own = sidecar
    origin = labels.origin._replace(link=link or labels.origin.link, has_sidecar=True)
    return replace(labels, fields={**(fields or {}), **own}, origin=origin, keep_fields=False)


def _report_empty(sync: Sync, uri: str) -> None:
    with sync.database.read() as connection:
        held_any = sources.count(connection, sync.store, uri)
    if held_any:  # An export that failed may leave an archive with nothing in it.
        raise UnreadableError(
            "It holds no files, so those that it held before are kept. Pack it again, or delete it."
        )
    sync.skip(uri, "It holds no files.")
