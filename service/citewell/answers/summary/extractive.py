"""The extractive writer: a summary made of the sources' own sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import NamedTuple

from citewell.answers.extract.extracts import choose_answers
from citewell.answers.extract.passages import Passage, is_question
from citewell.answers.forms import Form
from citewell.answers.summary.citations import Claim, Support
from citewell.answers.summary.quotes import Quote, quotes
from citewell.answers.summary.sources import Source
from citewell_indexer.text.spans import Kind

MAX_SENTENCES = 4
_STRONG_SHARE = 0.8  # Of the best score. A weaker sentence would be padding.
_OVERVIEW_SHARE = 0.6
_RANK_DISCOUNT = 0.06  # For each place down the results.
_OTHER_LANGUAGE_DISCOUNT = 0.5


class _Candidate(NamedTuple):
    score: float
    passage: Passage
    quotes: list[Quote]


def write(sources: Sequence[Source], form: Form, language_code: str = "") -> list[Claim]:
    """One to four sentences, the best first. None if no source has a passage."""
    ranked = sorted(_candidates(sources, language_code), key=lambda candidate: -candidate.score)
    if not ranked:
        return []
    best, *others = [candidate for candidate in ranked if _is_statement(candidate.passage)] or ranked[:1]
    chosen: list[Quote] = []
    opening = best.quotes
    if form in (Form.PROCEDURE, Form.OVERVIEW):
        reference = opening[0].support.reference
        opening = list(quotes(_with_sequel(best.passage), reference, sources[reference].language))
    for quote in opening[:MAX_SENTENCES]:
        if not any(map(quote.repeats, chosen)):
            chosen.append(quote)
    for other in others:
        new = [quote for quote in other.quotes if not any(map(quote.repeats, chosen))]
        if form is Form.OVERVIEW:
            strong = other.score >= _OVERVIEW_SHARE * best.score
        else:
            strong = (
                other.score >= _STRONG_SHARE * best.score and other.passage.answers >= best.passage.answers
            )
        if strong and len(chosen) + len(new) <= MAX_SENTENCES:
            chosen += new
    everything = [quote for candidate in ranked for quote in candidate.quotes]
    return [
        Claim(
            quote.text,
            _supports(quote, everything),
            " " * bool(at),
            score=1.0,
            needs_support=True,
            is_quote=True,
        )
        for at, quote in enumerate(chosen)
    ]


def speaks(language: str, language_code: str) -> bool:
    """Whether a BCP 47 tag, such as de-CH, stands for this language."""
    primary = re.split("[-_]", language_code.lower())[0]
    return {"nb": "no", "nn": "no", "iw": "he"}.get(primary, primary) == language


def _candidates(sources: Sequence[Source], language_code: str) -> Iterator[_Candidate]:
    for index, source in enumerate(sources):
        weight = 1 / (1 + _RANK_DISCOUNT * index)
        if language_code and not speaks(source.language, language_code):
            weight *= _OTHER_LANGUAGE_DISCOUNT
        for passage in choose_answers(source.passages, 2 * MAX_SENTENCES):
            if quoted := list(quotes(passage, index, source.language)):
                yield _Candidate(passage.score * weight, passage, quoted)


def _is_statement(passage: Passage) -> bool:
    """Not a heading or a question, and not the lead-in to something that is missing."""
    heading = passage.sentences[0].kind in (Kind.HEADING, Kind.TABLE_HEADER)
    return not (heading or is_question(passage.text) or passage.text.endswith((":", "：")))


def _with_sequel(passage: Passage) -> Passage:
    """The passage with the rest of its paragraph and the list after it. From a list's middle, its start."""
    sentences = passage.chunk.sentences
    first = passage.first
    while first and sentences[first].kind is sentences[first - 1].kind is Kind.LIST_ITEM:
        first -= 1
    if passage.last - first >= MAX_SENTENCES:
        first = passage.first
    last = passage.last
    for following in sentences[last + 1 : first + MAX_SENTENCES]:
        if following.opens_block and following.kind not in (Kind.LIST_ITEM, Kind.CODE):
            break
        last += 1
    return replace(passage, first=first, last=last)


def _supports(quote: Quote, everything: Sequence[Quote]) -> tuple[Support, ...]:
    """Its own span, and one in each other source that says the same."""
    supports = {other.support.reference: other.support for other in reversed(everything) if other.says(quote)}
    supports[quote.support.reference] = quote.support
    return tuple(supports[reference] for reference in sorted(supports))
