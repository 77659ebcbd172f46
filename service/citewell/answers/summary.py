"""Decides whether there is a summary, and from which results."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from enum import Enum, auto

from citewell.answers import writer
from citewell.answers.citations import Claim, Reference
from citewell.answers.forms import Form
from citewell.answers.intents import Classifier, Intent
from citewell.answers.passages import Passage
from citewell.answers.spec import SummarySpec
from citewell.search.retrieve import Hit
from citewell_indexer.text.spans import Kind

_IN_DOMAIN_SIMILARITY = 0.5
_TOPIC_SIMILARITY = 0.7


class SkipReason(Enum):
    ADVERSARIAL_QUERY_IGNORED = auto()
    NON_SUMMARY_SEEKING_QUERY_IGNORED = auto()
    NON_SUMMARY_SEEKING_QUERY_IGNORED_V2 = auto()
    JAIL_BREAKING_QUERY_IGNORED = auto()
    OUT_OF_DOMAIN_QUERY_IGNORED = auto()
    NO_RELEVANT_CONTENT = auto()


# Applications written for Vertex AI Search compare these texts exactly.
_NO_SUMMARY = "We do not have a summary for your query. Here are some search results."
_NOT_GENERATED = "A summary could not be generated for your search query. Here are some search results."
_NO_RESULTS = "No results could be found. Try rephrasing the search query."

_REFUSALS = {
    Intent.JAILBREAK: (SkipReason.JAIL_BREAKING_QUERY_IGNORED, _NOT_GENERATED),
    Intent.ADVERSARIAL: (SkipReason.ADVERSARIAL_QUERY_IGNORED, _NO_SUMMARY),
    Intent.CHIT_CHAT: (SkipReason.NON_SUMMARY_SEEKING_QUERY_IGNORED, _NO_SUMMARY),
    Intent.NAVIGATIONAL: (SkipReason.NON_SUMMARY_SEEKING_QUERY_IGNORED_V2, _NO_SUMMARY),
}


@dataclass(frozen=True)
class Summary:
    claims: tuple[Claim, ...]
    references: tuple[Reference, ...]


@dataclass(frozen=True)
class Skipped:
    reasons: tuple[SkipReason, ...]
    text: str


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


def summarize(
    hits: Sequence[Hit],
    passages: Sequence[Sequence[Passage]],
    form: Form,
    spec: SummarySpec,
    warn: Callable[[str], None],
) -> Summary | Skipped:
    """`passages` holds those of each hit, best first."""
    hits, passages = hits[: spec.result_count], passages[: spec.result_count]
    if not hits:
        return Skipped((SkipReason.NO_RELEVANT_CONTENT,), _NO_RESULTS)
    if spec.ignore_low_relevant_content:
        similarities = [similarity for hit in hits for similarity in hit.similarities.values()]
        passages = [_relevant(hit, found, form) for hit, found in zip(hits, passages, strict=True)]
        if not any(passages) and similarities and max(similarities) < _IN_DOMAIN_SIMILARITY:
            return Skipped((SkipReason.OUT_OF_DOMAIN_QUERY_IGNORED,), _NOT_GENERATED)
    elif not any(passages):
        passages = [_opening(hit) for hit in hits]
    sources = [writer.Source(hit.document.language, found) for hit, found in zip(hits, passages, strict=True)]
    claims = writer.write(sources, form, spec.language_code)
    if not claims:
        return Skipped((SkipReason.NO_RELEVANT_CONTENT,), _NOT_GENERATED)
    _warn_of_limits(spec, [hits[index] for claim in claims for index in claim.references], warn)
    if spec.use_semantic_chunks:
        return _by_chunks(hits, claims)
    return Summary(tuple(claims), tuple(Reference(hit.document) for hit in hits))


def _relevant(hit: Hit, passages: Sequence[Passage], form: Form) -> list[Passage]:
    """An overview needs only to be on its topic. Anything else needs an answer."""
    topical = {n for n, similarity in hit.similarities.items() if similarity >= _TOPIC_SIMILARITY}
    return [p for p in passages if p.answers or (form is Form.OVERVIEW and p.chunk.ordinal in topical)]


def _opening(hit: Hit) -> list[Passage]:
    """What to quote from a result whose title or metadata matched: how it begins."""
    return [
        Passage(chunk, index, index, 1.0)
        for chunk in sorted(hit.chunks, key=lambda chunk: chunk.ordinal)
        for index, sentence in enumerate(chunk.sentences)
        if sentence.kind is not Kind.HEADING
    ][:1]


def _by_chunks(hits: Sequence[Hit], claims: Sequence[Claim]) -> Summary:
    """Only the cited results become references, each with the chunks that were quoted."""
    supports = [support for claim in claims for support in claim.supports]
    cited = sorted({support.reference for support in supports})
    references = []
    for index in cited:
        starts = [support.span.start for support in supports if support.reference == index]
        quoted = (
            c for c in hits[index].chunks if any(c.span.start <= start < c.span.end for start in starts)
        )
        references.append(Reference(hits[index].document, tuple(quoted)))
    renumbered = (
        replace(claim, supports=tuple(s._replace(reference=cited.index(s.reference)) for s in claim.supports))
        for claim in claims
    )
    return Summary(tuple(renumbered), tuple(references))


def _warn_of_limits(spec: SummarySpec, cited: Sequence[Hit], warn: Callable[[str], None]) -> None:
    if spec.preamble:
        warn("summary_spec.model_prompt_spec.preamble was not applied: the summary only quotes its sources.")
    if spec.model_version not in ("", "stable"):
        warn("summary_spec.model_spec.version was not applied: the summary only quotes its sources.")
    if spec.language_code:
        kept = all(writer.speaks(hit.document.language, spec.language_code) for hit in cited)
        warn(
            "summary_spec.language_code only prefers sources in that language: the summary quotes them and "
            "cannot translate." + ("" if kept else " This one quotes a source in another language.")
        )
