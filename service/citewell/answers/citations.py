"""The one citation model: claims, each with the spans that support it. And its rendering as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewell_indexer.records import Chunk, Document
from citewell_indexer.text.spans import Span


@dataclass(frozen=True)
class Reference:
    document: Document
    chunks: tuple[Chunk, ...] = ()  # Those that were drawn on, if the caller asked for them.


class Support(NamedTuple):
    reference: int  # From 0. Its marker is one more.
    span: Span  # In the document.
    page: int | None
    text: str  # Of the span.
    heading: str  # The nearest above it.
    paragraph: str  # The number of its paragraph or section.


def support_in(chunk: Chunk, span: Span, page: int | None, reference: int) -> Support:
    heading = chunk.headings[-1] if chunk.headings else ""
    return Support(reference, span, page, chunk.slice(*span), heading, chunk.paragraph_at(span.start))


@dataclass(frozen=True)
class Claim:
    text: str
    supports: tuple[Support, ...]

    @property
    def references(self) -> list[int]:
        return sorted({support.reference for support in self.supports})


def plain_text(claims: Sequence[Claim]) -> str:
    return " ".join(claim.text for claim in claims)


def claim_spans(claims: Sequence[Claim]) -> Iterator[Span]:
    """Where each claim lies in `plain_text(claims)`."""
    start = 0
    for claim in claims:
        yield Span(start, start + len(claim.text))
        start += len(claim.text) + 1


def marked_text(claims: Sequence[Claim]) -> str:
    """The text with a marker, such as [1] or [2, 3], after each supported claim."""
    return " ".join(
        f"{claim.text} [{', '.join(str(index + 1) for index in claim.references)}]"
        if claim.supports
        else claim.text
        for claim in claims
    )
