"""Scores a hit's sentences with no model call. It is cheap enough for every result."""

import math
from collections.abc import Mapping, Sequence
from functools import partial
from operator import itemgetter
from typing import NamedTuple

from citewell.answers.extract.hits import AnyHit
from citewell.answers.extract.matching import NO_MATCH, NO_TERMS, Match, Matcher
from citewell.answers.extract.passages import is_finished
from citewell.answers.forms import has_number, wants_number
from citewell.answers.questions import is_question
from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Chunk, Sentence
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.text.spans import Kind
from citewell_indexer.text.words import words

# What a query word counts for, by where it stands. In the sentence itself it counts 1.
_IN_LEAD = 0.7  # The heading, question or table header that the sentence directly answers.
_IN_HEADINGS = 0.5
_IN_PREVIOUS = 0.35
_IN_CHUNK = 0.15

# Shares of the score.
_ORDER, _EXACT, _MEANING = 0.1, 0.3, 0.3
# What is left of the score of a sentence that is unlikely to be the answer.
_A_LEAD, _A_FRAGMENT, _NO_NUMBER, _NO_PHRASE = 0.5, 0.75, 0.75, 0.5

_LEADING = (Kind.HEADING, Kind.TABLE_HEADER)
_RELATED_SIMILARITY = 0.5
_SURELY_WHOLE = 14  # Spaces. Counting them is much quicker than cutting a sentence into words.


class ScoredSentence(NamedTuple):
    chunk: Chunk
    position: int  # Among the chunk's sentences.
    score: float  # In [0, 1].
    under_lead: bool  # Whether only the heading or question just before it has the query's words.

    @property
    def sentence(self) -> Sentence:
        return self.chunk.sentences[self.position]


_new_scored = partial(tuple.__new__, ScoredSentence)  # Twice as quick as its constructor.
_SCORE = itemgetter(2)


def score_sentences(matcher: Matcher, hit: AnyHit) -> list[ScoredSentence]:
    """The sentences that have to do with the query, best first."""
    language = hit.document.language
    matches = [matcher.sentences(chunk, language) for chunk in hit.chunks]
    # A word that is all over the document does not tell its sentences apart.
    spread = [term for found in matches for own in found.values() for term in own.terms | own.alike]
    weights = list(matcher.query.weights)
    for term in set(spread):
        weights[term] /= 1 + 0.3 * math.log(spread.count(term))
    scored: list[ScoredSentence] = []
    for chunk, found in sorted(zip(hit.chunks, matches, strict=True), key=lambda pair: pair[0].ordinal):
        scored += _score_chunk(matcher, hit, chunk, found, weights)
    scored.sort(key=_SCORE, reverse=True)
    return scored


def heading_of(hit: AnyHit, chunk: Chunk) -> str:
    return " ".join([hit.document.title[:MAX_HEADING_LENGTH], *chunk.headings])


def _score_chunk(
    matcher: Matcher, hit: AnyHit, chunk: Chunk, matches: Mapping[int, Match], weights: Sequence[float]
) -> list[ScoredSentence]:
    query, language = matcher.query, hit.document.language
    headings = matcher.terms(heading_of(hit, chunk), language)
    anywhere = headings.union(*[match.terms for match in matches.values()])
    similarity = hit.similarities.get(chunk.ordinal)
    related = similarity is not None and similarity >= _RELATED_SIMILARITY
    needs_number, total, scored = wants_number(query.text), sum(weights), []

    lead = previous = NO_TERMS
    header = matcher.terms(chunk.table_header.text, language) if chunk.table_header else NO_TERMS
    for index, sentence in enumerate(chunk.sentences):
        if index not in matches and not (lead or header or related):
            previous = NO_TERMS
            continue
        match, (start, end, _, kind, opens_block) = matches.get(index, NO_MATCH), sentence
        terms, _, exact, alike = match
        text = chunk.text[start - chunk.start : end - chunk.start]
        leads = kind in _LEADING or is_question(text)
        above = NO_TERMS if leads else lead | header if header and kind is Kind.TABLE_ROW else lead
        if terms or exact or above or related:
            found = 0.0
            for term in anywhere | above | alike if above or alike else anywhere:
                if term in terms or term in alike:
                    count = 1.0
                elif term in above:
                    count = _IN_LEAD
                elif term in headings:
                    count = _IN_HEADINGS
                else:
                    count = _IN_PREVIOUS if term in previous and not opens_block else _IN_CHUNK
                found += weights[term] * count
            score = _score(query.keywords, match, found / total)
            if similarity is not None:
                score += _MEANING * (min(1.0, max(0.0, 0.75 * similarity)) - score)
            score *= _A_LEAD if leads else _A_FRAGMENT if _is_fragment(sentence, text, match) else 1.0
            score *= _NO_NUMBER if needs_number and not has_number(text) else 1.0
            scored.append(_new_scored((chunk, index, score, bool(lead) and not terms)))
        header = terms if kind is Kind.TABLE_HEADER else header
        lead = terms if leads else NO_TERMS
        previous = terms
    return scored


def _score(keywords: KeywordQuery, match: Match, share: float) -> float:
    order = match.pairs / (len(keywords.terms) - 1) if len(keywords.terms) > 1 else share
    score = (1 - _ORDER) * share + _ORDER * order
    if keywords.phrases or keywords.identifiers:
        score = (score + _EXACT * match.exact) / (1 + _EXACT)
    return score * (_NO_PHRASE if keywords.phrases and not match.exact else 1.0)


def _is_fragment(sentence: Sentence, text: str, match: Match) -> bool:
    """A caption, a link, or a label that only repeats the query."""
    if text.count(" ") >= _SURELY_WHOLE + len(match.terms):
        return False
    length = len(words(text))
    unfinished = length < 12 and sentence.kind is not Kind.TABLE_ROW and not is_finished(text)
    return unfinished or length <= len(match.terms)
