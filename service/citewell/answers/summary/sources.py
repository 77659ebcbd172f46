"""What a writer may draw on."""

import json
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

from citewell.answers.extract.candidates import Candidate
from citewell.answers.extract.hits import AnyHit, ExternalDocument, ExternalHit
from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.stores import Chunking
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.parsers.plain import parse_text
from citewell_indexer.parsers.record import is_short_value
from citewell_indexer.text.language import detect_language

_ID = re.compile(r"(?i:\b(?:gu|uu)?id)$|[a-z]I[dD]$")


@dataclass(frozen=True)
class Source:
    """Its place in a list is its reference."""

    hit: AnyHit
    candidates: Sequence[Candidate]  # The best first.

    @property
    def answers(self) -> bool:
        return any(candidate.answers for candidate in self.candidates)

    @cached_property
    def values(self) -> list[tuple[str, str]]:
        """A record's, each after its field's name."""
        document = self.document
        is_record = isinstance(document, Document) and not document.mime_type
        return list(_values(self.stored.document.shown_fields or {})) if is_record else []

    @cached_property
    def labels(self) -> dict[str, str]:
        """A record's text has only values, and "25" means nothing without "price"."""
        return {value: name for name, value in reversed(self.values) if is_short_value(value)}

    @cached_property
    def ids(self) -> set[str]:
        ids = {value for name, value in self.values if _ID.search(name)}
        return ids | {self.stored.document.id} if self.values else ids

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


def _values(value: Any, name: str = "") -> Iterator[tuple[str, str]]:
    if isinstance(value, dict):
        for key in sorted(value):
            yield from _values(value[key], f"{name} {key.replace('_', ' ')}".strip())
    elif isinstance(value, list):
        for item in value:
            yield from _values(item, name)
    elif value not in (None, ""):
        yield name, value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
