"""The extractive writer: a summary made of the sources' own sentences."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from citewell.answers.citations import Claim, Support
from citewell.answers.extracts import choose_answers
from citewell.answers.passages import Passage, is_question
from citewell_indexer.records import Sentence
from citewell_indexer.text.analysis import text_stems
from citewell_indexer.text.spans import Kind, Span, trim
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

MAX_SENTENCES = 4
_STRONG_SHARE = 0.8  # Of the best score. A weaker sentence would be padding.
_REPEAT_NOVELTY = 0.3  # With no more new words than this share, a sentence is a repeat.
_RANK_DISCOUNT = 0.06  # For each place down the results.
_OTHER_LANGUAGE_DISCOUNT = 0.5

_BRACKETED = r"\[\s*\d+(?:\s*[,;–-]\s*\d+)*\s*\]"
_LEADING_NOTES = re.compile(rf"(?:{_BRACKETED}\s*|[•*–-]\s+)*")
_TRAILING_NOTES = re.compile(rf"(?<=[^\w\]])(?:\s*{_BRACKETED})+\Z")
_NOTES_AFTER_PUNCTUATION = re.compile(rf"(?<=[.,;:!?\"”’。，])(?:{_BRACKETED})+")
_NEGATION = re.compile(
    r"\b(?:no|not|never|none|cannot|without|except|nicht|kein\w*|nie|ohne|pas|jamais|sans|non|nunca|sin|não|niet"
    r"|geen|не|нет|לא|אין|لا|لم|لن)\b|n['’]t\b|[不没未]|ない|ません|ไม่",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Source:
    """A result that may be quoted. Its place in the list is its reference."""

    language: str
    passages: Sequence[Passage]  # The best first.


@dataclass(frozen=True)
class _Quote:
    text: str
    support: Support
    stems: tuple[str, ...]  # Without the stop words.
    negated: bool


def write(sources: Sequence[Source], language_code: str = "") -> list[Claim]:
    """One to four sentences, the best first. None if no source has a passage."""
    ranked = sorted(_candidates(sources, language_code), key=lambda candidate: -candidate[0])
    statements = [candidate for candidate in ranked if _is_statement(candidate[2])] or ranked[:1]
    quoted = [
        (score, list(_quotes(passage, index, sources[index].language)))
        for score, index, passage in statements
    ]
    quoted = [(score, quotes) for score, quotes in quoted if quotes]

    chosen: list[_Quote] = []
    for score, quotes in quoted:
        new = [quote for quote in quotes if not any(_repeats(quote, other) for other in chosen)]
        if not chosen:
            chosen = new[:MAX_SENTENCES]
        elif score >= _STRONG_SHARE * quoted[0][0] and len(chosen) + len(new) <= MAX_SENTENCES:
            chosen += new
    others = [quote for _, quotes in quoted for quote in quotes]
    return [Claim(quote.text, _supports(quote, others)) for quote in chosen]


def speaks(language: str, language_code: str) -> bool:
    """Whether a BCP 47 tag, such as de-CH, stands for this language."""
    primary = re.split("[-_]", language_code.lower())[0]
    return {"nb": "no", "nn": "no", "iw": "he"}.get(primary, primary) == language


def _candidates(sources: Sequence[Source], language_code: str) -> Iterator[tuple[float, int, Passage]]:
    for index, source in enumerate(sources):
        weight = 1 / (1 + _RANK_DISCOUNT * index)
        if language_code and not speaks(source.language, language_code):
            weight *= _OTHER_LANGUAGE_DISCOUNT
        for passage in choose_answers(source.passages, 2 * MAX_SENTENCES):
            yield passage.score * weight, index, passage


def _is_statement(passage: Passage) -> bool:
    return passage.sentences[0].kind not in (Kind.HEADING, Kind.TABLE_HEADER) and not is_question(
        passage.text
    )


def _quotes(passage: Passage, reference: int, language: str) -> Iterator[_Quote]:
    for sentence in passage.sentences:
        span = _without_notes(passage, sentence)
        text = _disarm(passage.chunk.slice(*span))
        if found := words(text):
            kept = [word for word in found if not is_stopword(fold(word), language)] or found
            stems = tuple(text_stems(word, language)[0] for word in kept)
            yield _Quote(text, Support(reference, span, sentence.page), stems, bool(_NEGATION.search(text)))


def _without_notes(passage: Passage, sentence: Sentence) -> Span:
    """The sentence without a bullet or footnote numbers at its ends."""
    text = passage.chunk.slice(sentence.start, sentence.end)
    leading, trailing = _LEADING_NOTES.match(text), _TRAILING_NOTES.search(text)
    start = leading.end() if leading else 0
    start, end = trim(text, start, max(start, trailing.start() if trailing else len(text)))
    return Span(sentence.start + start, sentence.start + end)


def _disarm(text: str) -> str:
    """The text with nothing that could pass for a marker.

    After punctuation a bracketed number is a footnote, and goes. Elsewhere it may mean something, as in
    argv[1], so it stays, in parentheses.
    """
    return re.sub(_BRACKETED, lambda number: f"({number[0][1:-1]})", _NOTES_AFTER_PUNCTUATION.sub("", text))


def _repeats(quote: _Quote, earlier: _Quote) -> bool:
    """Whether it adds next to nothing. A different figure or a "not" is news: the sources disagree."""
    new = set(quote.stems).difference(earlier.stems)
    if quote.negated != earlier.negated or any(character.isdigit() for stem in new for character in stem):
        return False
    return len(new) <= _REPEAT_NOVELTY * len(set(quote.stems))


def _supports(quote: _Quote, others: Sequence[_Quote]) -> tuple[Support, ...]:
    """Its own span, and one in each other source that says the same."""
    supports = {quote.support.reference: quote.support}
    for other in others:
        if _entails(other, quote):
            supports.setdefault(other.support.reference, other.support)
    return tuple(supports[reference] for reference in sorted(supports))


def _entails(other: _Quote, quote: _Quote) -> bool:
    """Without a model, only a sentence with all of the same words in the same order is sure to."""
    remaining = iter(other.stems)
    close = len(other.stems) <= 1.5 * len(quote.stems)
    return close and other.negated == quote.negated and all(stem in remaining for stem in quote.stems)
