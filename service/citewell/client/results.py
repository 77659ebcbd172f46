"""What the client returns. A later release may add fields, so they are all given by name."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any


@dataclass(frozen=True, kw_only=True)
class Answer:
    """Words of a document that answer the query."""

    text: str
    page: int | None  # From 1. None if the format has no pages.


@dataclass(frozen=True, kw_only=True)
class Chunk:
    """A stretch of a document, sized as input for a language model."""

    id: str
    text: str
    page: int | None  # The one it starts on.


@dataclass(frozen=True, kw_only=True)
class Result:
    document_id: str
    store: str
    title: str
    link: str
    snippet: str  # Empty if the text shows no match.
    snippet_html: str  # Escaped, with the query's words in <b>.
    answers: tuple[Answer, ...]
    fields: Mapping[str, Any]
    chunk: Chunk | None  # Only in a search for chunks.
    out_of_date: bool = False  # Its file has changed, and the new version cannot be read.


@dataclass(frozen=True, kw_only=True)
class Evidence:
    """A span of a document that supports a claim. `Client.passage` gives the text around it."""

    marker: int  # The n of [n] in the summary's text.
    document_id: str
    store: str
    title: str
    link: str
    start: int  # In code points of the document's text.
    end: int  # Excluded.
    text: str
    page: int | None
    heading: str
    checked: bool = True  # If not, the claim is in another language, and this is only the likeliest place.


@dataclass(frozen=True, kw_only=True)
class Claim:
    """A quoted paragraph, item, table row or block of code, or a sentence that an LLM wrote."""

    text: str
    evidence: tuple[Evidence, ...]


@dataclass(frozen=True, kw_only=True)
class Summary:
    text: str  # Laid out as Markdown, with headings, and markers such as [1].
    claims: tuple[Claim, ...]
    pinned: bool = False  # Whether an admin has pinned it to the question.


@dataclass(frozen=True, kw_only=True)
class Promotion:
    """A link that an admin chose for the query."""

    title: str
    link: str  # Empty if it only names a document.
    description: str
    image_link: str
    document_id: str | None
    store: str | None  # Of that document.


@dataclass(frozen=True, kw_only=True)
class Found:
    """A page of results."""

    results: tuple[Result, ...]
    total: int  # On all pages.
    facets: Mapping[str, Mapping[str, int]]  # Counts by field and value, the highest first.
    corrected_query: str | None  # What was searched for in place of a misspelt query.
    summary: Summary | None  # None unless it was asked for and the results answer the query.
    warnings: tuple[str, ...]
    promotions: tuple[Promotion, ...] = ()
    redirect: str | None = None  # Where an admin sends those who ask this.


@dataclass(frozen=True, kw_only=True)
class Passage:
    """A span of a document, in its place."""

    before: str
    text: str
    after: str
    page: int | None
    headings: tuple[str, ...]  # Outermost first.
    title: str
    link: str
    out_of_date: bool = False


@dataclass(frozen=True, kw_only=True)
class Stored:
    """A document that was written. The next search sees it."""

    document_id: str
    warnings: tuple[str, ...]  # Such as parts of a file that could not be read.


@dataclass(frozen=True, kw_only=True)
class Problem:
    file: str
    cause: str


@dataclass(frozen=True, kw_only=True)
class Status:
    document_count: int
    chunk_count: int
    embedding_backlog: int  # Chunks that only keywords find so far.
    importing: bool
    failure_count: int
    failures: tuple[Problem, ...]  # The first 1,000.
    partly_read: tuple[Problem, ...]  # The first 1,000.
    out_of_date_count: int = 0
