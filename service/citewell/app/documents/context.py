"""A span of a document with the text around it, so that a reader can check a citation."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import NamedTuple

from sqlalchemy import Connection

from citewell.access.callers import Caller
from citewell.app.access import readable_document
from citewell.app.documents.fingerprints import FINGERPRINT, find_again, fingerprint
from citewell.app.installation import Installation
from citewell_indexer.domain.documents import Chunk, ChunkKey, Document
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.store import chunks
from citewell_indexer.text.spans import Kind, Span

MAX_LENGTH = 100_000
_LONGEST_HEADER = 20_000


class Row(NamedTuple):
    """Of a table."""

    start: int
    end: int
    is_header: bool


@dataclass(frozen=True)
class Excerpt:
    document: Document
    before: str
    text: str
    after: str
    page: int | None
    headings: tuple[str, ...]
    document_length: int
    heading_spans: tuple[Span, ...] = ()
    anchor: str = ""
    start: int = 0  # Of `text`.
    rows: tuple[Row, ...] = ()  # Those that reach into the excerpt.
    table_header: str = ""  # Of the first of them, if that lies before the excerpt.
    has_changed: bool = False  # Since the fingerprint was made.
    is_lost: bool = False  # Whether its words are gone. `text` is then empty.


def get_excerpt(
    installation: Installation,
    caller: Caller,
    store_id: str,
    document_id: str,
    span: Span,
    context: int,
    cited: str = "",
) -> Excerpt:
    """With the fingerprint of what was `cited` there, the span follows those words through edits."""
    start, end = span
    if not (0 <= start <= end <= start + MAX_LENGTH and 0 <= context <= MAX_LENGTH):
        raise InvalidArgumentError(
            f"start is {start}, end {end} and context {context}. None may be negative, end may not come "
            f"before start, and the span and the context may each have {MAX_LENGTH:,} characters."
        )
    if cited and not FINGERPRINT.fullmatch(cited):
        raise InvalidArgumentError("fingerprint is not that of a citation. Send it as it was given.")
    secret = installation.fingerprint_secret if cited else b""
    with installation.database.read() as connection:
        document = readable_document(connection, caller, store_id, document_id)
        last = chunks.by_keys(connection, [ChunkKey(document.key, document.chunk_count - 1)])
        length = sum(chunk.start + len(chunk.text) for chunk in last.values())
        if start > length and not cited:
            raise InvalidArgumentError(f"start is {start:,}, and the document's text ends at {length:,}.")
        start = min(start, length)
        excerpt = _read(connection, document, length, Span(start, end), context)
        if not cited or fingerprint(secret, document, excerpt.text) == cited:
            return excerpt
        whole = chunks.of_documents(connection, [document.key])[document.key]
        moved = find_again(secret, document, whole, span, cited)
        excerpt = _read(connection, document, length, moved or Span(start, start), context)
    return replace(excerpt, has_changed=True, is_lost=moved is None)


def _read(connection: Connection, document: Document, length: int, span: Span, context: int) -> Excerpt:
    start, end = span
    low, high = max(0, start - context), end + context
    if not (found := chunks.covering(connection, document.key, low, high)):
        return Excerpt(document, "", "", "", None, (), 0)
    text, offset = "".join(chunk.text for chunk in found), found[0].start
    holder = next(chunk for chunk in reversed(found) if chunk.start <= start)
    page = next((s for s in holder.sentences if s.end > start), holder.sentences[-1]).page
    before, own, after = (text[a - offset : b - offset] for a, b in pairwise([low, start, end, high]))
    within = (s for chunk in found for s in chunk.sentences if low <= s.start and s.end <= high)
    return Excerpt(
        document,
        before,
        own,
        after,
        page,
        holder.headings,
        length,
        tuple(Span(s.start, s.end) for s in within if s.kind is Kind.HEADING),
        holder.anchor,
        start,
        tuple(row for row in _rows(found) if low < row.end and row.start < high),
        _header_above(connection, document, found[0], low),
    )


def _rows(found: Sequence[Chunk]) -> list[Row]:
    """A long row is stored in pieces."""
    rows: list[Row] = []
    for sentence in (sentence for chunk in found for sentence in chunk.sentences):
        if sentence.kind in (Kind.TABLE_HEADER, Kind.TABLE_ROW):
            if sentence.opens_block:
                rows.append(Row(sentence.start, sentence.end, sentence.kind is Kind.TABLE_HEADER))
            elif rows:
                rows[-1] = rows[-1]._replace(end=sentence.end)
    return rows


def _header_above(connection: Connection, document: Document, chunk: Chunk, place: int) -> str:
    """Of the table that goes on at this place in the chunk. The chunk's own copy may lack columns."""
    start = chunk.table_header.start if chunk.table_header else None
    for sentence in chunk.sentences:
        if sentence.kind is Kind.TABLE_HEADER:
            start = sentence.start if sentence.opens_block else start
        elif sentence.kind is not Kind.TABLE_ROW:
            start = None
        if sentence.end > place:
            break
    if start is None or start >= place:
        return ""
    found = chunks.covering(connection, document.key, start, start + _LONGEST_HEADER)
    text, offset = "".join(own.text for own in found), found[0].start
    return next((text[start - offset : row.end - offset] for row in _rows(found) if row.start == start), "")
