"""A hit's passages, scored with no model call: by the question's words, and by their chunks' vectors."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewell.answers.extract.hits import AnyHit
from citewell.answers.extract.lexical import ScoredSentence
from citewell.answers.extract.matching import Matcher
from citewell.answers.extract.passages import Passage, passages_of
from citewell.answers.extract.sections import sections_of
from citewell.answers.questions import Question
from citewell_indexer.domain.documents import Chunk

_RESULT_WEIGHT = 0.2  # Of the result's own relevance, beside 1 for the passage.
_ANSWERING_COVERAGE = 0.55  # The share of the question's words from which a passage answers, with no model.


@dataclass(frozen=True)
class Candidate:
    """Scores are log-odds, and compare between hits."""

    passage: Passage
    question: Question  # The part of it that the scores are for.
    part: int  # From 0.
    score: float
    sentence_scores: tuple[float, ...]
    answers: bool  # The verdict.
    is_pinpointed: bool = False  # Whether a reader is sure that its best sentence holds the fact asked for.

    @property
    def best_index(self) -> int:
        """Of its best sentence, in the section."""
        return self.passage.indexes[self.sentence_scores.index(max(self.sentence_scores))]


def candidates_in(
    hit: AnyHit,
    around: Sequence[Chunk],
    sentences: Sequence[ScoredSentence],
    matcher: Matcher,
    parts: Sequence[Question],
    relevance: float,
) -> list[Candidate]:
    """For each part, the passages that touch the hit's chunks. `around` has those, and their neighbours."""
    language, title = hit.document.language, hit.document.title
    passages = [
        passage
        for section in sections_of(around, language)
        for passage in passages_of(section)
        if any(passage.overlaps(chunk.span) for chunk in hit.chunks)
    ]
    weights = [_weights(matcher, part, language) if parts[1:] else matcher.query.weights for part in parts]
    by_start = {scored.sentence.start: scored.score for scored in sentences}
    candidates = []
    for passage in passages:
        match = matcher.match(passage.under_headings(title), language)
        lexical = [by_start.get(sentence.start, 0.0) for sentence in passage.sentences]
        meaning = _similarity(hit, around, passage) if hit.similarities else max(lexical)
        for number, (part, weight) in enumerate(zip(parts, weights, strict=True)):
            coverage = sum(weight[term] for term in match.terms | match.alike) / (sum(weight) or 1)
            if matcher.query.keywords.phrases and not match.exact:
                coverage /= 2
            score = _log_odds((coverage + meaning) / 2 + _RESULT_WEIGHT * relevance)
            answers = coverage >= _ANSWERING_COVERAGE
            candidates.append(
                Candidate(passage, part, number, score, tuple(map(_log_odds, lexical)), answers)
            )
    return candidates


def _weights(matcher: Matcher, part: Question, language: str) -> list[float]:
    """Of the query's terms, for one part of it."""
    shares = {term: turn.weight for turn in part.earlier for term in matcher.terms(turn.text, language)}
    shares |= dict.fromkeys(matcher.terms(part.text, language), 1.0)
    return [weight * shares.get(term, 0.0) for term, weight in enumerate(matcher.query.weights)]


def _similarity(hit: AnyHit, chunks: Sequence[Chunk], passage: Passage) -> float:
    return max(hit.similarities.get(chunk.ordinal, 0.0) for chunk in chunks if passage.overlaps(chunk.span))


def _log_odds(share: float) -> float:
    """On about the scale of a cross-encoder, so that the two can be averaged."""
    return 10 * share - 7
