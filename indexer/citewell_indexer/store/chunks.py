"""Chunks. A row holds its own text and sentences, so nothing needs to load a whole document."""

from collections.abc import Collection, Mapping, Sequence
from functools import partial
from typing import Any

from sqlalchemy import Connection, bindparam, func, or_, select

from citewell_indexer.domain.documents import Chunk, ChunkKey, Sentence, TableHeader
from citewell_indexer.store.inserts import insert_rows
from citewell_indexer.store.lookups import Lookup
from citewell_indexer.store.tables import chunks
from citewell_indexer.text.spans import Kind

_KINDS = tuple(Kind)
# Twice as quick as their constructors, and a search makes hundreds.
_sentence, _key = partial(tuple.__new__, Sentence), partial(tuple.__new__, ChunkKey)
_OF_DOCUMENTS = select(chunks).where(chunks.c.document.in_(bindparam("documents", expanding=True)))
_BY_KEYS = Lookup(
    lambda numbers: select(chunks).where(
        or_(
            *(
                (chunks.c.document == document) & (chunks.c.ordinal == ordinal)
                for document, ordinal in zip(numbers[::2], numbers[1::2], strict=True)
            )
        )
    )
)


def add(connection: Connection, new: Mapping[int, Sequence[Chunk]]) -> None:
    """`new` has the chunks of each document."""
    insert_rows(connection, chunks, [_row(document, chunk) for document, own in new.items() for chunk in own])


def by_keys(connection: Connection, keys: Collection[ChunkKey]) -> dict[ChunkKey, Chunk]:
    """Those of the chunks that exist."""
    rows = _BY_KEYS.rows(connection, [number for key in keys for number in key])
    return {_key(row[:2]): _chunk(row) for row in rows}


def of_documents(connection: Connection, documents: Collection[int]) -> dict[int, list[Chunk]]:
    """All the chunks of each document, in order."""
    found: dict[int, list[Chunk]] = {document: [] for document in documents}
    query = _OF_DOCUMENTS.order_by(chunks.c.document, chunks.c.ordinal)
    for row in connection.execute(query, {"documents": list(documents)}):
        found[row.document].append(_chunk(row))
    return found


def covering(connection: Connection, document: int, start: int, end: int) -> list[Chunk]:
    """The chunks that hold the text between two offsets, in order."""
    own = chunks.c.document == document
    first = select(func.max(chunks.c.start)).where(own, chunks.c.start <= start).scalar_subquery()
    query = select(chunks).where(own, chunks.c.start >= func.coalesce(first, 0), chunks.c.start <= end)
    return list(map(_chunk, connection.execute(query.order_by(chunks.c.ordinal))))


def _row(document: int, chunk: Chunk) -> dict[str, Any]:
    """An anchor is kept after the headings, in a list of its own."""
    row = {"document": document, **vars(chunk)}
    # JSON is written several times as fast from plain values.
    row["sentences"] = [
        (start, end, page, int(kind), opens) for start, end, page, kind, opens in chunk.sentences
    ]
    if anchor := row.pop("anchor"):
        row["headings"] = [*chunk.headings, [anchor]]
    return row


def _chunk(row: Sequence[Any]) -> Chunk:
    _, ordinal, offset, text, stored, headings, prefix, header, paragraph = row
    sentences = [
        _sentence((start, end, page, _KINDS[kind], opens)) for start, end, page, kind, opens in stored
    ]
    anchor = headings.pop()[0] if headings and isinstance(headings[-1], list) else ""
    header = header and TableHeader(*header)
    return Chunk(ordinal, offset, text, tuple(sentences), tuple(headings), prefix, header, paragraph, anchor)
