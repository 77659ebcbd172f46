"""What a writer may draw on."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple

from citewell.answers.extract.passages import Passage
from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Document, Origin
from citewell_indexer.domain.schema import Schema
from citewell_indexer.domain.stores import Chunking, DataStore, StoreConfig
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.parsers.plain import parse_text
from citewell_indexer.text.language import detect_language

_EPOCH = datetime.fromtimestamp(0, UTC)
_NO_STORE = DataStore(0, "", StoreConfig(""), "", _EPOCH, "", 0, 0, None, 0, Schema())


@dataclass(frozen=True)
class Source:
    """Its place in a list is its reference."""

    hit: Hit
    passages: Sequence[Passage]  # The best first.

    @property
    def document(self) -> Document:
        return self.hit.document

    @property
    def language(self) -> str:
        return self.hit.document.language

    @property
    def is_external(self) -> bool:
        return self.document.store is _NO_STORE


class ExternalText(NamedTuple):
    """A text that is in no store: a web result, or one that a caller brings."""

    title: str
    link: str
    text: str


def hit_of(external: ExternalText) -> Hit:
    """As a document, so that it is read, quoted and checked like any other."""
    text = re.sub(r"\r\n?", "\n", external.text)
    language = detect_language(text)
    chunks = chunk_document(parse_text(text), language, Chunking(), lambda part: len(part) // 4)
    document = Document(
        key=0,
        id="",
        parsed_title=external.title,
        uri=external.link,
        mime_type="text/plain",
        content_hash="",
        language=language,
        fields=None,
        fields_json=None,
        chunk_count=len(chunks),
        index_time=_EPOCH,
        author="",
        date="",
        readers=None,
        source="",
        origin=Origin(),
        gaps=None,
        mapped=False,
        store=_NO_STORE,
    )
    return Hit(document, 0.0, chunks, {})
