"""The chunks on either side of a chunk."""

from collections.abc import Collection
from dataclasses import dataclass

from sqlalchemy import Connection

from citewell_indexer.domain.documents import Chunk, ChunkKey
from citewell_indexer.store import chunks


@dataclass(frozen=True)
class Neighbours:
    """Both in document order."""

    previous: tuple[Chunk, ...] = ()
    next: tuple[Chunk, ...] = ()


def find_neighbours(
    connection: Connection, keys: Collection[ChunkKey], previous: int, following: int
) -> dict[ChunkKey, Neighbours]:
    def around(key: ChunkKey, steps: range) -> list[ChunkKey]:
        return [ChunkKey(key.document, key.ordinal + step) for step in steps]

    sides = {key: (around(key, range(-previous, 0)), around(key, range(1, following + 1))) for key in keys}
    found = chunks.by_keys(connection, {key for before, after in sides.values() for key in before + after})
    return {
        key: Neighbours(*(tuple(found[near] for near in side if near in found) for side in both))
        for key, both in sides.items()
    }
