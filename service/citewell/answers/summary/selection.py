"""Decides whether there is a summary, and from which results."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from citewell.answers.intents import Classifier, Intent
from citewell.answers.spec import SummarySpec
from citewell.answers.summary.citations import Claim, Reference
from citewell.answers.summary.sources import Source

_IN_DOMAIN_SIMILARITY = 0.5


class SkipReason(Enum):
    ADVERSARIAL_QUERY_IGNORED = auto()
    NON_SUMMARY_SEEKING_QUERY_IGNORED = auto()
    NON_SUMMARY_SEEKING_QUERY_IGNORED_V2 = auto()
    JAIL_BREAKING_QUERY_IGNORED = auto()
    OUT_OF_DOMAIN_QUERY_IGNORED = auto()
    NO_RELEVANT_CONTENT = auto()
    LOW_GROUNDED_ANSWER = auto()


# Applications written for Vertex AI Search compare these texts exactly.
NO_SUMMARY = "We do not have a summary for your query. Here are some search results."
NOT_GENERATED = "A summary could not be generated for your search query. Here are some search results."
_NO_RESULTS = "No results could be found. Try rephrasing the search query."

_REFUSALS = {
    Intent.JAILBREAK: (SkipReason.JAIL_BREAKING_QUERY_IGNORED, NOT_GENERATED),
    Intent.ADVERSARIAL: (SkipReason.ADVERSARIAL_QUERY_IGNORED, NO_SUMMARY),
    Intent.CHIT_CHAT: (SkipReason.NON_SUMMARY_SEEKING_QUERY_IGNORED, NO_SUMMARY),
    Intent.NAVIGATIONAL: (SkipReason.NON_SUMMARY_SEEKING_QUERY_IGNORED_V2, NO_SUMMARY),
}


@dataclass(frozen=True)
class Summary:
    claims: tuple[Claim, ...]
    references: tuple[Reference, ...]


@dataclass(frozen=True)
class Skipped:
    reasons: tuple[SkipReason, ...]
    text: str
    answer_text: str = NOT_GENERATED  # For an answer, which has fewer wordings than a summary.


NOTHING_TO_SAY = Skipped((SkipReason.NO_RELEVANT_CONTENT,), NOT_GENERATED)


def screen(query: str, spec: SummarySpec, classify: Classifier) -> Skipped | None:
    """Apply the ignore_* filters that look at the query alone."""
    ignored = {
        Intent.JAILBREAK: spec.ignore_jail_breaking_query,
        Intent.ADVERSARIAL: spec.ignore_adversarial_query,
        Intent.CHIT_CHAT: spec.ignore_non_summary_seeking_query,
        Intent.NAVIGATIONAL: spec.ignore_non_summary_seeking_query,
    }
    intents = classify(query) if any(ignored.values()) else frozenset()
    refusals = [_REFUSALS[intent] for intent, on in ignored.items() if on and intent in intents]
    return Skipped(tuple(reason for reason, _ in refusals), refusals[0][1]) if refusals else None


def choose_sources(sources: Sequence[Source], spec: SummarySpec) -> list[Source] | Skipped:
    """One that is too weak to be used loses its text, and keeps its number."""
    if not sources:
        return Skipped((SkipReason.NO_RELEVANT_CONTENT,), _NO_RESULTS, _NO_RESULTS)
    if not any(source.candidates for source in sources):
        return NOTHING_TO_SAY
    if not spec.ignore_low_relevant_content:
        return list(sources)
    if any(source.answers for source in sources):
        return [
            source if source.answers else Source(replace(source.hit, chunks=()), ()) for source in sources
        ]
    similarities = [similarity for source in sources for similarity in source.hit.similarities.values()]
    if similarities and max(similarities) < _IN_DOMAIN_SIMILARITY:
        return Skipped((SkipReason.OUT_OF_DOMAIN_QUERY_IGNORED,), NOT_GENERATED)
    return NOTHING_TO_SAY


def summary_of(sources: Sequence[Source], claims: Sequence[Claim], spec: SummarySpec) -> Summary | Skipped:
    if not claims:
        return NOTHING_TO_SAY
    if spec.use_semantic_chunks:
        return _by_chunks(sources, claims)
    return Summary(tuple(claims), tuple(Reference(source.stored.document) for source in sources))


def _by_chunks(sources: Sequence[Source], claims: Sequence[Claim]) -> Summary:
    """Only the cited results become references, each with the chunks that were quoted."""
    supports = [support for claim in claims for support in claim.supports]
    cited = sorted({support.reference for support in supports})
    references = []
    for index in cited:
        spans = [support.span for support in supports if support.reference == index]
        chunks = sources[index].around
        quoted = (c for c in chunks if any(c.span.start < end and start < c.span.end for start, end in spans))
        references.append(Reference(sources[index].stored.document, tuple(quoted)))
    renumbered = (
        replace(claim, supports=tuple(s._replace(reference=cited.index(s.reference)) for s in claim.supports))
        for claim in claims
    )
    return Summary(tuple(renumbered), tuple(references))
