"""The one citation model: claims, each with the spans that support it. And its rendering as text."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from citewell_indexer.domain.documents import Chunk, Document
from citewell_indexer.text.spans import Kind, Span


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
    checked: bool = True  # If not, the span is only the likeliest place.
    anchor: str = ""  # Of its section.


def support_in(chunk: Chunk, span: Span, page: int | None, reference: int) -> Support:
    heading = chunk.headings[-1] if chunk.headings else ""
    paragraph = chunk.paragraph_at(span.start)
    return Support(reference, span, page, chunk.slice(*span), heading, paragraph, anchor=chunk.anchor)


@dataclass(frozen=True)
class Claim:
    text: str
    supports: tuple[Support, ...] = ()
    before: str = ""  # What parts it from the claim before: a space, or line breaks and a bullet.
    after: str = ""  # What must follow its marker, such as the bar that closes a table row.
    score: float | None = None  # How well it is supported. None if that is not known.
    needs_support: bool = False  # What states nothing needs none, such as a question or an admission.
    kind: Kind | None = None  # Of the block that it quotes. None if it is written, and so Markdown.
    is_correction: bool = False  # Whether it quotes a source in place of a sentence that said otherwise.
    is_pinned: bool = False  # Whether it is part of an answer that an admin has pinned.

    @property
    def references(self) -> list[int]:
        return sorted({support.reference for support in self.supports})

    @property
    def is_unsupported(self) -> bool:
        return self.needs_support and not self.supports

    @property
    def marker(self) -> str:
        """Such as [1] or [2, 3]."""
        return f"[{', '.join(str(index + 1) for index in self.references)}]" if self.supports else ""

    @property
    def plain(self) -> str:
        return self.before + self.text + self.after

    @property
    def marked(self) -> str:
        if self.kind is Kind.CODE:
            return f"{self.plain}\n{self.marker}"  # Outside its fence, so that the code can be copied.
        return f"{self.before}{self.text} {self.marker}{self.after}" if self.supports else self.plain


def cited_link(document: Document, reference: int, claims: Sequence[Claim]) -> str:
    """To the first place at which the claims cite it. Empty if they do not."""
    supports = (support for claim in claims for support in claim.supports if support.reference == reference)
    return next((document.link_at(support.anchor, support.page) for support in supports), "")


def plain_text(claims: Sequence[Claim]) -> str:
    return "".join(claim.plain for claim in claims)


def marked_text(claims: Sequence[Claim]) -> str:
    return "".join(claim.marked for claim in claims)


def byte_spans(claims: Sequence[Claim]) -> Iterator[tuple[Claim, Span]]:
    """Where each claim lies in the UTF-8 of `plain_text(claims)`."""
    end = 0
    for claim in claims:
        start = end + len(claim.before.encode())
        yield claim, Span(start, start + len(claim.text.encode()))
        end += len(claim.plain.encode())


def marker_spans(claims: Sequence[Claim]) -> Iterator[tuple[Claim, Span]]:
    """Where each marker lies in `marked_text(claims)`."""
    end = 0
    for claim in claims:
        end += len(claim.marked)
        if claim.supports:
            stop = end if claim.kind is Kind.CODE else end - len(claim.after)
            yield claim, Span(stop - len(claim.marker), stop)
