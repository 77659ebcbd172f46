"""What answers are taken from: a search's hits, and texts that are in no store."""

from collections.abc import Mapping
from dataclasses import dataclass, field

from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Chunk


@dataclass(frozen=True)
class ExternalDocument:
    title: str
    link: str
    language: str


@dataclass(frozen=True)
class ExternalHit:
    document: ExternalDocument
    chunks: tuple[Chunk, ...]
    similarities: Mapping[int, float] = field(default_factory=dict)  # It has no vectors.


AnyHit = Hit | ExternalHit
