"""A hit's passages, scored with no model call: by the question's words, and by their chunks' vectors."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citewell.answers.extract.hits import AnyHit, record_values
from citewell.answers.extract.lexical import ScoredSentence
from citewell.answers.extract.matching import Matcher
from citewell.answers.extract.passages import Passage, passages_of
from citewell.answers.extract.sections import sections_of
from citewell.answers.extract.thesaurus import in_words_of, terms_in
from citewell.answers.forms import asks_for_fact
from citewell.answers.questions import Question, is_question
from citewell_indexer.domain.documents import Chunk, Sentence
from citewell_indexer.text.spans import Kind, Span

_NO_STATEMENT = -40.0  # So low that no model's vote makes up for it.
_RESULT_WEIGHT = 0.2  # Of the result's own relevance, beside 1 for the passage.
_ANSWERING_COVERAGE = 0.55  # The share of the question's words from which a passage answers, with no model.
_PINPOINTING_SCORE = 0.65  # And the keyword score from which one sentence does.


class Confidence(NamedTuple):
    """What a verdict rests on."""

    score: float
    threshold: float
    judged_by: Literal["words", "models"]

    @property
    def is_enough(self) -> bool:
        return self.score >= self.threshold


@dataclass(frozen=True)
class Candidate:
    """Scores are log-odds, and compare between hits."""

    passage: Passage
    text: str  # As a model reads it: under its headings, and with a record's field names.
    question: Question  # The part of it that the scores are for.
    part: int  # From 0.
    wording: str  # Of that part, in the passage's own words.
    score: float
    sentence_scores: tuple[float, ...]
    answers: bool  # The verdict.
    is_pinpointed: bool  # Whether its best sentence surely holds the fact that was asked for.
    confidence: Confidence  # Its own by words. The models give one for all the passages of a part.
    readers: int = 0  # How many models scored its sentences.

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
    spans = sorted(chunk.span for chunk in hit.chunks)
    passages = [
        passage
        for section in sections_of(around, language)
        for passage in passages_of(section)
        if _touches(passage, spans)
    ]
    weights = [_weights(matcher, part, language) if parts[1:] else matcher.query.weights for part in parts]
    by_start = {scored.sentence.start: scored.score for scored in sentences}
    fields = "".join(f"\n{name}: {value}" for name, value in record_values(hit).short)
    terms = [terms_in(part.text, matcher.query.synonyms) for part in parts]
    candidates = []
    for passage in passages:
        text = passage.under_headings(title) + fields
        worded = [in_words_of(text, part.text, own) for part, own in zip(parts, terms, strict=True)]
        match = matcher.match(
            " ".join([text, *(term for _, replaced in worded for term in replaced)]), language
        )
        lexical = [by_start.get(sentence.start, 0.0) for sentence in passage.sentences]
        meaning = _similarity(hit, around, passage) if hit.similarities else max(lexical)
        for number, (part, weight) in enumerate(zip(parts, weights, strict=True)):
            coverage = sum(weight[term] for term in match.terms | match.alike) / (sum(weight) or 1)
            if matcher.query.keywords.phrases and not match.exact:
                coverage /= 2
            score = _log_odds((coverage + meaning) / 2 + _RESULT_WEIGHT * relevance)
            scores = tuple(
                _NO_STATEMENT if _only_asks(passage.section, sentence, part.text) else _log_odds(own)
                for sentence, own in zip(passage.sentences, lexical, strict=True)
            )
            confidence = Confidence(coverage, _ANSWERING_COVERAGE, "words")
            wording, answers = worded[number][0], confidence.is_enough
            is_sure = asks_for_fact(part.text) and max(scores) >= _log_odds(_PINPOINTING_SCORE)
            candidates.append(
                Candidate(passage, text, part, number, wording, score, scores, answers, is_sure, confidence)
            )
    return candidates


def _touches(passage: Passage, spans: Sequence[Span]) -> bool:
    """The `spans` are in order, and apart."""
    before = bisect_left(spans, (passage.span.end,))
    return before > 0 and passage.overlaps(spans[before - 1])


def _only_asks(section: Chunk, sentence: Sentence, question: str) -> bool:
    """A table's header, a question, or a sentence that reports this very one."""
    text = section.slice(sentence.start, sentence.end)
    reports = is_question(question) and f" {question[:-1]}.".casefold() in text.casefold()
    return sentence.kind is Kind.TABLE_HEADER or is_question(text) or reports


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
