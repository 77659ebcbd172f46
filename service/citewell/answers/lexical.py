"""Scores a hit's sentences by the query's words. It is cheap enough for every result."""

import re
from collections.abc import Iterator

from citewell.answers.matching import Match, Matcher
from citewell.answers.passages import Passage, is_question
from citewell.search.retrieve import Hit
from citewell_indexer.records import Chunk
from citewell_indexer.text.spans import Kind

# What a query word counts for, by where it stands. In the sentence itself it counts 1.
_IN_LEAD = 0.7  # The heading, question or table header that the sentence directly answers.
_IN_HEADINGS = 0.5
_IN_PREVIOUS = 0.35
_IN_CHUNK = 0.15

# Shares of the score.
_WORDS, _ORDER, _EXACT, _FORM = 0.75, 0.1, 0.3, 0.15

_NUMBER = re.compile(
    r"\d|\b(?:one|two|three|four|five|six|seven|eight|nine|ten|eleven|twelve|\w+teen|twenty|thirty|forty|fifty"
    r"|sixty|ninety|hundreds?|thousands?|millions?|half|twice|once|daily|weekly|monthly|yearly|annually)\b",
    re.IGNORECASE,
)
_ASKS_FOR_NUMBER = re.compile(
    r"\b(?:how (?:many|much|long|often|old|far|big|soon)|when|(?:what|which) (?:year|date|time|percent\w*)"
    r"|wie (?:viele?|lange|oft)|wann|combien|quand|cuánt\w+|cuándo|ile|kiedy|сколько|когда|כמה|מתי|كم|متى)\b"
    r"|多少|哪一?年|何时|กี่|เมื่อ(?:ใด|ไร)",
    re.IGNORECASE,
)


def score_sentences(matcher: Matcher, hit: Hit) -> list[Passage]:
    """The sentences that have to do with the query, best first."""
    title = matcher.match(hit.document.title, hit.document.language).terms
    scored = [passage for chunk in hit.chunks for passage in _score_chunk(matcher, hit, title, chunk)]
    return sorted(scored, key=lambda passage: -passage.score)


def _score_chunk(matcher: Matcher, hit: Hit, title: frozenset[int], chunk: Chunk) -> Iterator[Passage]:
    language = hit.document.language
    weights = matcher.query.weights
    texts = [chunk.slice(sentence.start, sentence.end) for sentence in chunk.sentences]
    matches = [matcher.match(text, language) for text in texts]
    headings = title | matcher.match(" ".join(chunk.headings), language).terms
    anywhere = headings.union(*(match.terms for match in matches))
    wants_number = bool(_ASKS_FOR_NUMBER.search(matcher.query.text))

    lead: frozenset[int] = frozenset()
    header: frozenset[int] = frozenset()
    for index, (sentence, text, match) in enumerate(zip(chunk.sentences, texts, matches, strict=True)):
        above = lead | header if sentence.kind is Kind.TABLE_ROW else lead
        leads = sentence.kind in (Kind.HEADING, Kind.TABLE_HEADER) or is_question(text)
        if match.terms or match.exact or (lead and not leads):
            previous = frozenset() if sentence.opens_block or not index else matches[index - 1].terms
            counts = dict.fromkeys(anywhere, _IN_CHUNK) | dict.fromkeys(previous, _IN_PREVIOUS)
            counts |= dict.fromkeys(headings, _IN_HEADINGS) | dict.fromkeys(above, _IN_LEAD)
            counts |= dict.fromkeys(match.terms, 1.0)
            share = sum(weights[term] * count for term, count in counts.items()) / sum(weights)
            coverage = sum(weights[term] for term, count in counts.items() if count > _IN_CHUNK) / sum(
                weights
            )
            fitting = not wants_number or bool(_NUMBER.search(text))
            score = _score(matcher, match, share, fitting) * (0.5 if leads else 1.0)
            yield Passage(chunk, index, index, score, coverage, under_lead=not (match.terms or match.exact))
        if sentence.kind is Kind.TABLE_HEADER:
            header = match.terms
        lead = match.terms if leads and sentence.kind is not Kind.TABLE_HEADER else frozenset()


def _score(matcher: Matcher, match: Match, share: float, fitting: bool) -> float:
    keywords = matcher.query.keywords
    order = match.pairs / (len(keywords.terms) - 1) if len(keywords.terms) > 1 else share
    score = share * (_WORDS + _FORM * fitting) + _ORDER * order
    if keywords.phrases or keywords.identifiers:
        score = (score + _EXACT * match.exact) / (1 + _EXACT)
    # A label that only repeats the query's words says nothing new.
    return score * (0.7 if match.length <= len(match.terms) + 1 else 1.0)
