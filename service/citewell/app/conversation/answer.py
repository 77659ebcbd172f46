"""Answers a question from a search, or from the caller's own sources."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from statistics import fmean

from citewell.answers.generate.protocol import CompletionInfo, Message
from citewell.answers.summary.citations import Claim
from citewell.answers.summary.selection import (
    NOT_GENERATED,
    NOTHING_TO_SAY,
    Skipped,
    SkipReason,
    choose_sources,
    screen,
)
from citewell.answers.summary.sources import ExternalText, Source
from citewell.app.admin.engines import what_to_search
from citewell.app.conversation.web_search import web_sources
from citewell.app.events.recording import record_answer
from citewell.app.installation import Installation, Warn
from citewell.app.query.models import classifier
from citewell.app.query.reading import external_sources
from citewell.app.query.search import SearchParams, check_query, find, read_question
from citewell.app.query.summary import Claims, first_claims, generation_request, write
from citewell_indexer.errors import InvalidArgumentError

_MAX_OWN_SOURCES, _MAX_OWN_LENGTH = 100, 500_000


@dataclass(frozen=True)
class AnswerRequest:
    search: SearchParams  # With a summary spec.
    own_sources: Sequence[ExternalText] | None = None  # In place of the search.
    history: Sequence[Message] = ()
    least_score: float = 0.0
    streams: bool = False
    web_search: bool = False


@dataclass(frozen=True)
class AnswerStream:
    searched: str
    sources: Sequence[Source]
    first: Sequence[Claim] = ()
    rest: Claims = field(default_factory=lambda: (claim for claim in list[Claim]()))  # It must be closed.
    skipped: Skipped | None = None

    @property
    def is_pinned(self) -> bool:
        return any(claim.is_pinned for claim in self.first)


def answer_question(installation: Installation, request: AnswerRequest, warn: Warn) -> AnswerStream:
    """Returns once the first sentence is ready, so that nothing has been sent if it fails before that."""
    search, spec = request.search, request.search.content.summary
    assert spec
    if not search.query.strip():
        raise InvalidArgumentError("query.text is empty. Ask a question.")
    gathered = _gather(installation, request, warn)
    if gathered.first:
        return gathered
    searched, sources, skipped = gathered.searched, gathered.sources, gathered.skipped
    chosen = skipped or choose_sources(sources, spec)
    if isinstance(chosen, Skipped):
        return AnswerStream(searched, sources, skipped=replace(chosen, text=chosen.answer_text))
    # Without earlier answers to go by, the LLM needs the follow-up spelt out.
    generation = generation_request(search.query if request.history else searched, spec, request.history)
    generation = replace(generation, streams=request.streams and not request.least_score)
    claims = write(installation, generation, chosen, CompletionInfo(), warn)
    first = first_claims(generation, claims)
    if not first:
        return AnswerStream(searched, sources, skipped=NOTHING_TO_SAY)
    if (score := grounding_score(first)) is not None and score < request.least_score:
        return AnswerStream(
            searched, sources, skipped=Skipped((SkipReason.LOW_GROUNDED_ANSWER,), NOT_GENERATED)
        )
    return AnswerStream(searched, sources, first, claims)


def record_question(
    installation: Installation, request: AnswerRequest, stream: AnswerStream, visitor: str = ""
) -> str:
    """Returns the attribution token. A question about the caller's own sources is no search, and has none."""
    if request.own_sources is not None:
        return ""
    return record_answer(
        installation,
        request.search,
        stream.searched,
        stream.sources,
        stream.skipped,
        visitor,
        is_pinned=stream.is_pinned,
    )


def grounding_score(claims: Sequence[Claim]) -> float | None:
    scores = [claim.score for claim in claims if claim.score is not None]
    return fmean(scores) if scores else None


def _gather(installation: Installation, request: AnswerRequest, warn: Warn) -> AnswerStream:
    """It has no claims yet, unless the answer is pinned."""
    search, own = request.search, request.own_sources
    if own is None:
        question = read_question(installation, search, warn)
        found = find(installation, search, warn, question)
        if found.pinned:
            return AnswerStream(found.question.spelt_out, found.pinned.sources, found.pinned.claims)
        current = [result.source for result in found.results if not result.hit.document.out_of_date]
        if isinstance(found.summary, Skipped):
            return AnswerStream(found.question.spelt_out, current, skipped=found.summary)
        asked = [*search.earlier, search.query]
        web = web_sources(installation, search.caller, asked, question, warn) if request.web_search else []
        return AnswerStream(found.question.spelt_out, web + current)
    check_query(search.query)
    if (
        len(own) > _MAX_OWN_SOURCES
        or sum(len(source.title) + len(source.text) for source in own) > _MAX_OWN_LENGTH
    ):
        raise InvalidArgumentError(
            f"search_result_list is too large. Keep to {_MAX_OWN_SOURCES} results, and "
            f"{_MAX_OWN_LENGTH:,} characters in all."
        )
    what_to_search(installation, search.target, ())  # To tell if it is missing.
    assert search.content.summary
    question = read_question(installation, search, warn)
    skipped = screen(search.query, search.content.summary, classifier(installation, warn))
    sources = external_sources(installation, question, own, warn) if own else []
    return AnswerStream(question.spelt_out, sources, skipped=skipped)
