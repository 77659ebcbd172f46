"""What a writer may draw on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from citewell.answers.extract.hits import AnyHit, ExternalDocument, ExternalHit
from citewell.answers.extract.passages import Passage
from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.stores import Chunking
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.parsers.plain import parse_text
from citewell_indexer.text.language import detect_language


@dataclass(frozen=True)
class Source:
    """Its place in a list is its reference."""

    hit: AnyHit
    passages: Sequence[Passage]  # The best first.

    @property
    def document(self) -> Document | ExternalDocument:
        return self.hit.document

    @property
    def language(self) -> str:
        return self.hit.document.language

    @property
    def is_external(self) -> bool:
        return isinstance(self.hit, ExternalHit)

    @property
    def stored(self) -> Hit:
        """For a source that is known to come from a search of a store."""
        assert isinstance(self.hit, Hit)
        return self.hit


def source_of(hit: Hit, passages: Sequence[Passage]) -> Source:
    """One that is out of date loses its text, and keeps its number."""
    if hit.document.out_of_date:
        return Source(replace(hit, chunks=(), similarities={}), ())
    return Source(hit, passages)


class ExternalText(NamedTuple):
    """A text that is in no store: a web result, or one that a caller brings."""

    title: str
    link: str
    text: str


def hit_of(external: ExternalText) -> ExternalHit:
    """In chunks, so that it is read, quoted and checked like any other."""
    text = re.sub(r"\r\n?", "\n", external.text)
    language = detect_language(text)
    chunks = chunk_document(parse_text(text), language, Chunking(), lambda part: len(part) // 4)
    return ExternalHit(ExternalDocument(external.title, external.link, language), chunks)
