"""Finds the passages of some hits that may answer a question, and has the models rank them."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from functools import partial

from citewell.answers.extract.candidates import Candidate, candidates_in
from citewell.answers.extract.hits import AnyHit
from citewell.answers.extract.lexical import ScoredSentence, score_sentences
from citewell.answers.extract.matching import Matcher
from citewell.answers.extract.ranking import Entry, Models, rank
from citewell.answers.forms import subject
from citewell.answers.questions import Question
from citewell.answers.summary.sources import ExternalText, Source, hit_of
from citewell.app.installation import Installation, Warn
from citewell.search.query import parse_unindexed
from citewell.search.retrieve import Hit
from citewell.traffic.causes import cause_for_caller, with_remedy
from citewell.traffic.trace import fall_back, in_turns, stage
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.profiles import understands
from citewell_indexer.text.spans import Span

_NOT_ENGLISH = "The best result is not in English, so its answers were chosen by keyword."


def stored_sources(
    installation: Installation,
    question: Question,
    hits: Sequence[Hit],
    around: Mapping[int, Sequence[Chunk]],
    sentences: Sequence[Sequence[ScoredSentence]],
    matchers: Mapping[str, Matcher],
    read_count: int,
    warn: Warn,
) -> list[Source]:
    """A hit with nothing `around` it loses its text, and keeps its number. Models read only the first few."""
    parts, best = question.parts(), max((hit.relevance for hit in hits), default=0.0) or 1.0
    candidates = []
    with stage("extract"):
        for hit, scored in zip(hits, sentences, strict=True):
            chunks, matcher = around.get(hit.document.key, ()), matchers[hit.document.store.id]
            candidates.append(candidates_in(hit, chunks, scored, matcher, parts, hit.relevance / best))
    ranked = _ranked(installation, parts, hits, candidates, read_count, warn)
    read = [around.get(hit.document.key, ()) for hit in hits]
    return [
        Source(replace(hit, chunks=_chunks_of(hit, chunks, own)), own, chunks)
        for hit, own, chunks in zip(hits, ranked, read, strict=True)
    ]


def external_sources(
    installation: Installation, question: Question, texts: Sequence[ExternalText], warn: Warn
) -> list[Source]:
    """Texts that are in no store, scored as results are."""
    hits, parts = list(map(hit_of, in_turns(texts))), question.parts()
    languages = {hit.document.language for hit in hits}
    matcher = Matcher(parse_unindexed(subject(question.text), languages, question.earlier))
    candidates = [
        candidates_in(
            hit, hit.chunks, score_sentences(matcher, hit), matcher, parts, 1 - place / len(hits) / 2
        )
        for place, hit in enumerate(in_turns(hits))
    ]
    return list(map(Source, hits, _ranked(installation, parts, hits, candidates, len(hits), warn)))


def _ranked(
    installation: Installation,
    parts: Sequence[Question],
    hits: Sequence[AnyHit],
    candidates: Sequence[Sequence[Candidate]],
    read_count: int,
    warn: Warn,
) -> list[list[Candidate]]:
    """Each hit's, the best first."""
    roles, seen = installation.models.roles, set[object]()
    entries, ranker = [], roles.ranker or roles.reader
    for at, (hit, own) in enumerate(zip(hits, candidates, strict=True)):
        is_readable = at < read_count and understands(ranker, hit.document.language)
        for candidate in own:
            # Neighbouring chunk results share passages, which the models should read once.
            key = (hit.document.key if isinstance(hit, Hit) else at, candidate.part, candidate.passage.span)
            entries.append(Entry(at, hit.document.title, candidate, is_readable and key not in seen))
            seen.add(key)
    if ranker and entries and parts[0].text.strip():
        try:
            if not understands(ranker, hits[entries[0].hit].document.language):
                fall_back("read", warn, with_remedy(_NOT_ENGLISH, "Use the multilingual profile."))
            else:
                with stage("read"):
                    models = _models(installation, warn)
                    by_part = ([e for e in entries if e.candidate.part == n] for n in range(len(parts)))
                    entries = [
                        e for part, own in zip(parts, by_part, strict=True) for e in rank(models, part, own)
                    ]
        except UnavailableError as error:
            fall_back("read", warn, f"Answers were chosen by keyword alone. {cause_for_caller(error)}")
    ranked: list[list[Candidate]] = [[] for _ in hits]
    for entry in sorted(entries, key=lambda entry: -entry.candidate.score):
        ranked[entry.hit].append(entry.candidate)
    return ranked


def _models(installation: Installation, warn: Warn) -> Models:
    models, roles, reranker = installation.models, installation.models.roles, None
    ranker = models.cross_encoder(roles.ranker) if roles.ranker else models.reader(roles.reader)
    try:
        reranker = models.cross_encoder(roles.reranker) if roles.reranker else None
    except UnavailableError as error:
        fall_back("read", warn, f"Passages were ranked without the reranker. {cause_for_caller(error)}")
    has_reader = bool(roles.ranker) and roles.reader not in ("", roles.ranker)
    return Models(ranker, reranker, partial(models.reader, roles.reader) if has_reader else None)


def _chunks_of(hit: Hit, around: Sequence[Chunk], candidates: Sequence[Candidate]) -> tuple[Chunk, ...]:
    """The hit's best chunk, and those that a quote or an LLM may draw on."""
    passages = [
        passage
        for part in {candidate.part for candidate in candidates}
        for passage in [own.passage for own in candidates if own.part == part][:3]
    ]
    spans = [Span(s.start, s.end) for passage in passages for s in (passage.label, *passage.lead_in) if s]
    spans += [passage.reach for passage in passages]
    drawn_on = (c for c in around if any(s.start < c.span.end and c.span.start < s.end for s in spans))
    return tuple({chunk.ordinal: chunk for chunk in (*hit.chunks[:1], *drawn_on)}.values()) if around else ()
