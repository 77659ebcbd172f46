"""Cuts a block into sentences: the smallest units that are quoted."""

import re
from collections.abc import Iterator

import regex
import sentencex

from citewell_indexer.text.spans import Block, Kind, Span, trim

MAX_SENTENCE_LENGTH = 480
_THAI_SENTENCE_LENGTH = 240  # Thai has no full stop, and a space may end either a clause or a sentence.

_THAI = regex.compile(r"\p{Thai}")
_NUMBERING = re.compile(r"(?:§\s*)?[(\[]?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivxIVX]{1,5})[.)\]]")
# The splitter knows English abbreviations well, and those of other languages less so.
_SHORT_FORM = regex.compile(r"(?r)\b(?:\d{1,2}|\p{L}{1,4})\.\Z")
_GOES_ON = regex.compile(r"\s*[\p{Ll}\d]")
_INITIAL = regex.compile(r"(?r)(?:\b\p{Lu}|\p{Thai})\.\Z")
_ORDINAL = regex.compile(r"(?r)(?<!\S)\d{1,2}\.\Z")
# The languages that write "am 3. Mai".
_DOTTED_ORDINALS = ("cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "no", "pl", "sk", "sl", "sr", "tr")
# Where to cut an overlong sentence, from best to worst.
_CUTS = tuple(map(regex.compile, (r"(?r)\n", r"(?r)[;:|]\s|[；：]", r"(?r),\s|[，、،]", r"(?r)\s")))
_LETTER_START = regex.compile(r"(?r)\P{M}")


def split_sentences(text: str, block: Block, language: str) -> Iterator[Span]:
    """Spans in order that cover all of the block but the white space between them."""
    if block.kind in (Kind.PARAGRAPH, Kind.LIST_ITEM):
        spans = _prose(text, block, language)
    else:
        spans = iter([Span(block.start, block.end)])
    for span in spans:
        thai = block.kind is Kind.PARAGRAPH and _THAI.search(text, *span)
        yield from cut(text, span, _THAI_SENTENCE_LENGTH if thai else MAX_SENTENCE_LENGTH)


def cut(text: str, span: Span, length: int) -> Iterator[Span]:
    """Pieces of at most `length` characters, ending at the most natural places."""
    start, end = span
    while end - start > length:
        # Aiming at even pieces leaves no stub at the end.
        pieces = -((start - end) // length)
        limit = start + min(length, (end - start) * 5 // (pieces * 4) + 1)
        found = (pattern.search(text, (start + limit) // 2, limit) for pattern in _CUTS)
        if match := next(filter(None, found), None):
            stop = match.end()
        else:
            letter = _LETTER_START.search(text, start + 1, limit + 1)
            stop = letter.start() if letter else limit
        yield trim(text, start, stop)
        start = trim(text, stop, end).start
    if start < end:
        yield Span(start, end)


def _prose(text: str, block: Block, language: str) -> Iterator[Span]:
    start = block.start
    for boundary in sentencex.get_sentence_boundaries(language, text[block.start : block.end])[:-1]:
        end = min(block.start + boundary["end_index"], block.end)
        span = trim(text, start, end)
        # "34." numbers the sentence that follows it.
        if span.start < span.end and not (
            _NUMBERING.fullmatch(text, *span) or _runs_on(text, span, language)
        ):
            yield span
            start = end
    if (last := trim(text, start, block.end)).start < last.end:
        yield last


def _runs_on(text: str, span: Span, language: str) -> bool:
    """Whether the span's full stop only closes an abbreviation, an initial or an ordinal number."""
    return language != "en" and bool(
        (_SHORT_FORM.match(text, *span) and _GOES_ON.match(text, span.end))
        or _INITIAL.match(text, *span)
        or (language in _DOTTED_ORDINALS and _ORDINAL.match(text, *span))
    )
