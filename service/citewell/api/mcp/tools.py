"""The tools. An assistant reads their docstrings and descriptions to decide how to call them."""

from collections.abc import Callable
from contextlib import closing
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from citewell.access.callers import Caller
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.citations import Support, marked_text
from citewell.answers.summary.selection import NOTHING_TO_SAY
from citewell.api.links import live_url
from citewell.app.admin.engines import target_named, target_names
from citewell.app.conversation.answer import AnswerRequest, answer_question, record_question
from citewell.app.documents.context import MAX_LENGTH, get_excerpt
from citewell.app.events.recording import record_search
from citewell.app.installation import Installation
from citewell.app.query.search import SearchParams, audit_search, search_and_summarize
from citewell.search.request import Selection
from citewell_indexer.domain.controls import EVERY_STORE, Target
from citewell_indexer.domain.documents import Document
from citewell_indexer.errors import InvalidArgumentError, NotFoundError, quoted
from citewell_indexer.text.spans import Span

_SUMMARY = SummarySpec(ignore_adversarial_query=True, ignore_jail_breaking_query=True)
_MOST_NAMED, _LONGEST_FIELD = 50, 200


@dataclass(frozen=True)
class Use:
    """One call of a tool."""

    installation: Installation
    caller: Caller
    store: str = ""  # For a call that names none.
    url: Callable[[Document], str] = attrgetter("link")
    warnings: list[str] = field(default_factory=list)

    def warn(self, message: str) -> None:
        if message not in self.warnings:
            self.warnings.append(message)

    def target(self, name: str) -> Target:
        if not (name := name or self.store):
            return EVERY_STORE
        if name.startswith("engines/"):  # For one that has a store's id.
            return Target(name.removeprefix("engines/"), is_engine=True)
        if target := target_named(self.installation, name):
            return target
        known = list(target_names(self.installation))[:_MOST_NAMED]
        raise NotFoundError(
            f"There is no data store or engine {quoted(name)}. There are: {', '.join(known) or 'none'}."
        )


class Question(BaseModel):
    model_config = ConfigDict(extra="forbid")
    query: str = Field(description="Keywords or a question. Words in double quotes must occur as a phrase.")
    store: str = Field("", description="The id of a data store or an engine, to look only there.")
    filter: str = Field("", description='Such as: file_type: ANY("pdf") AND modified_time >= "2024"')


class Query(Question):
    limit: int = Field(10, ge=1, le=50, description="How many results to return.")


class Stretch(BaseModel):
    model_config = ConfigDict(extra="forbid")
    id: str = Field(description="The id of a result or a citation.")
    start: int = Field(0, ge=0, lt=2**30, description="The first character wanted, such as a result's start.")
    length: int = Field(20_000, ge=1, le=MAX_LENGTH, description="How many characters to return.")


class Place(BaseModel):
    id: str = Field(description="What fetch takes.")
    title: str
    url: str = Field(description="A link to the document, to show to the user.")
    text: str
    start: int = Field(description="Where the text starts in the document.")
    page: int | None = Field(description="The page on which it starts, if the format has pages.")
    fields: dict[str, Any] = Field(description="The document's metadata, but for long values.")
    out_of_date: bool = Field(description="If so, the file has since changed. Do not answer from this text.")


class Results(BaseModel):
    results: list[Place]
    total: int
    corrected_query: str = Field(description="What was searched for, if the query's spelling was corrected.")
    warnings: list[str]


class Citation(Place):
    marker: int = Field(description="The number that stands for the document in the answer.")
    claim: str = Field(description="The part of the answer that the text supports.")
    heading: str
    checked: bool = Field(description="If not, the text is only the likeliest place.")


class Answer(BaseModel):
    answer: str
    citations: list[Citation]
    unsupported: list[str] = Field(description="Sentences of the answer that no source supports.")
    skipped_reasons: list[str] = Field(
        description="Why there is no answer, if there is none. Only the nearest passage is then cited."
    )
    warnings: list[str]


class Text(Place):
    next_start: int | None = Field(description="Where to go on reading, unless this is the end.")
    document_length: int


def search(use: Use, asked: Query) -> Results:
    """Search the organisation's documents. Returns the best matches, each with a snippet and its page."""
    request = _search(use, asked, ContentSpec(snippet=True), asked.limit)
    found = search_and_summarize(use.installation, request, use.warn)
    audit_search(use.installation, "Search", request, found.total)
    record_search(use.installation, request, found)
    places = [
        _place(
            use,
            own.hit.document,
            own.snippet.text,
            own.snippet.span.start,
            own.snippet.page,
            own.snippet.anchor,
        )
        if own.snippet
        else _place(use, own.hit.document, "", 0, None)
        for own in found.results
    ]
    return Results(
        results=places, total=found.total, corrected_query=found.corrected_query, warnings=use.warnings
    )


def answer(use: Use, asked: Question) -> Answer:
    """Answer a question from the organisation's documents, quoting the words that support each part."""
    if not asked.query.strip():
        raise InvalidArgumentError("query is empty. Ask a question.")
    request = _search(use, asked, ContentSpec(summary=_SUMMARY), _SUMMARY.result_count)
    stream = answer_question(use.installation, AnswerRequest(request), use.warn)
    audit_search(use.installation, "AnswerQuery", request)
    record_question(use.installation, AnswerRequest(request), stream)
    with closing(stream.rest) as rest:
        claims = [*stream.first, *rest]

    def citation(claim: str, own: Support) -> Citation:
        place = _place(
            use, stream.sources[own.reference].stored.document, own.text, own.span.start, own.page, own.anchor
        )
        return Citation(
            **dict(place), marker=own.reference + 1, claim=claim, heading=own.heading, checked=own.checked
        )

    # The nearest passage is shown all the same, so this is how a program tells that it is no answer.
    is_answered = stream.is_pinned or any(own.answers for own in stream.sources)
    skipped = stream.skipped or (None if is_answered else NOTHING_TO_SAY)
    return Answer(
        answer=marked_text(claims) or "The documents do not answer this. Try search, or other words.",
        citations=[citation(claim.text, support) for claim in claims for support in claim.supports],
        unsupported=[claim.text for claim in claims if claim.is_unsupported],
        skipped_reasons=[reason.name for reason in skipped.reasons] if skipped else [],
        warnings=use.warnings,
    )


def fetch(use: Use, asked: Stretch) -> Text:
    """Read the text of a document that search or answer returned. A long one comes in pieces."""
    store_id, _, document_id = asked.id.partition("/")
    if not (store_id and document_id):
        raise InvalidArgumentError(
            f"id is {quoted(asked.id)}. Use one from search, which is like store/document."
        )
    end = asked.start + asked.length
    excerpt = get_excerpt(use.installation, use.caller, store_id, document_id, Span(asked.start, end), 0)
    use.installation.audit.record(use.caller, "GetPassage", f"dataStores/{store_id}/documents/{document_id}")
    return Text(
        **dict(_place(use, excerpt.document, excerpt.text, asked.start, excerpt.page, excerpt.anchor)),
        next_start=end if end < excerpt.document_length else None,
        document_length=excerpt.document_length,
    )


def _search(use: Use, asked: Question, content: ContentSpec, limit: int) -> SearchParams:
    selection = Selection(asked.filter)
    return SearchParams(
        use.target(asked.store), asked.query, content, use.caller, limit=limit, selection=selection
    )


def _place(use: Use, document: Document, text: str, start: int, page: int | None, anchor: str = "") -> Place:
    name = f"{document.store.id}/{document.id}"
    fields = {
        key: own for key, own in (document.shown_fields or {}).items() if len(str(own)) <= _LONGEST_FIELD
    }
    return Place(
        fields=fields,
        id=name,
        title=document.title or document.id,
        url=document.link_at(anchor, page) if live_url(document) else use.url(document),
        text=text,
        start=start,
        page=page,
        out_of_date=document.out_of_date,
    )
