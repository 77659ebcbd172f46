"""Writes a batch, so that no writer can undo a later one's work, whenever it dies or loses the lock.

Every row bears its batch's version, and a removed row's version is remembered. A removal must also fence off
chunks that are still on their way, so it needs their number. The first chunk holds it: that row is written
before the document's and removed after all others, and the rest follow only once the document's row is in.
"""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

from citewell_indexer.engines.opensearch.cluster import encoded
from citewell_indexer.engines.opensearch.failures import Json
from citewell_indexer.engines.opensearch.indexes import BOOKMARK, PARTS, Indexes, Part
from citewell_indexer.engines.opensearch.schema import chunk_fields, chunk_id, document_fields, shared_fields
from citewell_indexer.engines.protocol import Batch, Entry

_BULK_BYTES = 2_000_000  # A larger row goes alone.
_GUARD = "guard"


class _Change(NamedTuple):
    part: Part
    id: str
    row: Json | None = None  # None removes it.


def write(indexes: Indexes, life: str, batch: Batch) -> None:
    """Raises SupersededError, and records no cursor, on meeting the work of a later batch."""
    writer, added = _Writer(indexes, life, batch.version), batch.added
    # A replaced document keeps its number of chunks, so its rows are simply written over.
    gone = sorted(set(batch.removed) - {entry.key for entry in added})

    writer.send(_chunks(added, slice(1)), (_Change("documents", str(key)) for key in gone))
    sizes = writer.chunk_counts(gone)
    writer.send(
        (_Change("documents", str(own.key), shared_fields(own) | document_fields(own)) for own in added),
        (_Change("chunks", chunk_id(key, n)) for key, size in sizes.items() for n in range(1, size)),
    )
    writer.send(_chunks(added, slice(1, None)), (_Change("chunks", chunk_id(key, 0)) for key in gone))

    indexes.cluster.call("POST", f"/{','.join(indexes.alias(part, life) for part in PARTS)}/_refresh")
    writer.send(_Change(part, BOOKMARK, {"note": {"life": life, "cursor": batch.cursor}}) for part in PARTS)


def _chunks(entries: Iterable[Entry], which: slice) -> Iterator[_Change]:
    for entry in entries:
        if ordinals := range(len(entry.chunks))[which]:
            shared = shared_fields(entry) | {"note": {"chunks": len(entry.chunks)}}
            for ordinal in ordinals:
                yield _Change("chunks", chunk_id(entry.key, ordinal), shared | chunk_fields(entry, ordinal))


@dataclass(frozen=True)
class _Writer:
    indexes: Indexes
    life: str
    version: int

    def chunk_counts(self, keys: Sequence[int]) -> dict[int, int]:
        firsts = [(self.indexes.alias("chunks", self.life), chunk_id(key, 0)) for key in keys]
        rows = self.indexes.cluster.get(firsts, ["note"]) if keys else []
        return {key: row["note"]["chunks"] for key, row in zip(keys, rows, strict=True) if row}

    def send(self, *changes: Iterable[_Change]) -> None:
        body, removing = bytearray(), set[Part]()
        for change in chain(*changes):
            lines = self._lines(change)
            if body and len(body) + len(lines) > _BULK_BYTES:
                self._bulk(body, removing)
                body, removing = bytearray(), set()
            body += lines
            removing |= {change.part} if change.row is None else set()
        if body:
            self._bulk(body, removing)

    def _bulk(self, body: bytearray, removing: Iterable[Part]) -> None:
        # A versioned removal would create a missing index in spite of require_alias, unless the same
        # request also writes a row to it.
        guards = b"".join(self._lines(_Change(part, _GUARD, {})) for part in removing)
        wanted = "error,items.*.status,items.*.error"
        self.indexes.cluster.call("POST", "/_bulk", guards + body, require_alias="true", filter_path=wanted)

    def _lines(self, change: _Change) -> bytes:
        target = {"_index": self.indexes.alias(change.part, self.life), "_id": change.id}
        action = target | {"version": self.version, "version_type": "external_gte"}
        if change.row is None:
            return encoded({"delete": action}) + b"\n"
        return b"%b\n%b\n" % (encoded({"index": action}), encoded(change.row))
