"""Cuts a block into sentences: the smallest units that are quoted."""

import re
from collections.abc import Iterator

import regex
import sentencex

from citewell_indexer.text.spans import Block, Kind, Span, trim
from citewell_indexer.text.words import word_breaks

MAX_SENTENCE_LENGTH = 480
_THAI_SENTENCE_LENGTH = 240  # Thai has no full stop, and a space may end either a clause or a sentence.
_THAI_STUB = 50

_PROSE = Kind.PARAGRAPH, Kind.LIST_ITEM
_THAI = regex.compile(r"\p{Thai}")
# Words that open a sentence ("however", "later", "he"), that open a clause ("which", "and", "but"), that lean
# on what comes before ("of", "is"), and that lean on what follows ("such as", "named").
_OPENER = (
    "อย่างไรก็|นอกจากนี้|นอกจากนั้น|ต่อมา|หลังจากนั้น|จากนั้น|ดังนั้น|ด้วยเหตุนี้|ทั้งนี้|ตัวอย่างเช่น|ปัจจุบัน|ในปี"
    "|ในวันที่|เมื่อวันที่|ในระหว่าง|ถึงแม้|แม้ว่า|เขา|พวกเขา|เธอ|สิ่งนี้"
)
_LINK = "ซึ่ง|และ|แต่|โดย|เพราะ|เนื่องจาก|เพื่อ|ในขณะที่|ขณะที่|รวมถึง|รวมทั้ง|พร้อม|ทำให้"
_BOUND = "ของ|ที่|หรือ|กับ|ด้วย|จาก|ว่า|คือ|เป็น|ได้|เช่น|อย่างเช่น|ก็|จะ|จึง|ถูก|ให้|ไป|ยัง|ๆ"
_UNFINISHED = "ของ|ที่|หรือ|กับ|จาก|ว่า|คือ|เป็น|ได้แก่|เช่น|และ|โดย|ใน|ถึง|ชื่อ|มี|ซึ่ง|แต่"
# The spaces of a Thai text, from the likeliest end of a sentence. Names and numbers have spaces around them.
_THAI_CUTS = tuple(
    regex.compile(rf"(?r)(?<!{_UNFINISHED}|[\s,]){space}")
    for space in (
        rf"(?:\s{{2,}}(?=\p{{Thai}})(?!{_LINK}|{_BOUND})|(?<=\p{{Thai}}{{12}})\s+(?={_OPENER}))",
        rf"(?<=\p{{Thai}}{{12}})\s+(?!{_LINK}|{_BOUND})(?=\p{{Thai}}{{12}})",
        rf"\s+(?={_OPENER}|{_LINK})",
        r"\s+(?=\p{Thai}{12})",
    )
)
_NUMBERING = re.compile(r"(?:§\s*)?[(\[]?(?:\d{1,3}(?:\.\d{1,3})*|[A-Za-z]|[ivxIVX]{1,5})[.)\]]")
_IN_NAME = re.compile(r"(?<=\.)[A-Z]")  # As in ".NET" and "System.IO".
# The splitter knows English abbreviations well, and those of other languages less so.
_SHORT_FORM = regex.compile(r"(?r)\b(?:\d{1,2}|\p{L}{1,4})\.\Z")
_GOES_ON = regex.compile(r"\s*[\p{Ll}\d]")
_INITIAL = regex.compile(r"(?r)(?:\b\p{Lu}|\p{Thai})\.\Z")
_ORDINAL = regex.compile(r"(?r)(?<!\S)\d{1,2}\.\Z")
# The languages that write "am 3. Mai".
_DOTTED_ORDINALS = ("cs", "da", "de", "et", "fi", "hr", "hu", "is", "lv", "no", "pl", "sk", "sl", "sr", "tr")
# Where to cut an overlong sentence, from best to worst.
_CUTS = tuple(
    regex.compile(f"(?r){place}")
    for place in (r"\n", r"[.!?؟।]\s|[。！？]", r"[;:|]\s|[；：]", r",\s|[，、،]", r"\s")
)
_LOOKAHEAD = 60  # A dictionary finds the end of a word by the few that follow it.


def split_sentences(text: str, block: Block, language: str) -> list[Span]:
    """Spans in order that cover all of the block but the white space between them."""
    is_prose = block.kind in _PROSE
    spans = _prose(text, block, language) if is_prose else [Span(block.start, block.end)]
    may_be_thai = block.kind is Kind.PARAGRAPH and not text.isascii()
    sentences: list[Span] = []
    for span in spans:
        length = span.end - span.start
        if may_be_thai and length > _THAI_SENTENCE_LENGTH and _THAI.search(text, *span):
            sentences += _thai(text, span)
        elif length > MAX_SENTENCE_LENGTH:
            sentences += cut(text, span, MAX_SENTENCE_LENGTH)
        elif length:
            sentences.append(span)
    return sentences


def cut(text: str, span: Span, length: int) -> Iterator[Span]:
    """Pieces of at most `length` characters, ending at the most natural places.

    A longer word is a piece by itself. It is broken only if it is the whole span, or too long for a sentence.
    """
    start, end = span
    while end - start > length:
        # Aiming at even pieces leaves no stub at the end.
        pieces = -((start - end) // length)
        limit = start + min(length, (end - start) * 5 // (pieces * 4) + 1)
        found = (pattern.search(text, (start + limit) // 2, limit) for pattern in _CUTS)
        if match := next(filter(None, found), None):
            stop = match.end()
        else:
            last = min(start + MAX_SENTENCE_LENGTH, end - (start == span.start))
            stop = _between_words(text, start, limit, last)
        yield trim(text, start, stop)
        start = trim(text, stop, end).start
    if start < end:
        yield Span(start, end)


def _between_words(text: str, start: int, limit: int, last: int) -> int:
    """The last break up to `limit`, or else the first up to `last`."""
    for offsets in word_breaks(text[start : last + _LOOKAHEAD]):
        if stops := [start + offset for offset in offsets if start + offset <= last]:
            return max((stop for stop in stops if stop <= limit), default=stops[0])
    return limit


def _thai(text: str, span: Span) -> Iterator[Span]:
    start, end = span
    while end - start > _THAI_SENTENCE_LENGTH:
        # A pattern sees nothing past its limit, so it is given room to look at the word after the space.
        limit = min(start + _THAI_SENTENCE_LENGTH, end - _THAI_STUB)
        spaces = (
            m for cuts in _THAI_CUTS for m in cuts.finditer(text, start + _THAI_STUB, limit + _THAI_STUB)
        )
        stop = next((space.start() for space in spaces if space.start() <= limit), None)
        stop = stop or next(cut(text, Span(start, end), _THAI_SENTENCE_LENGTH)).end
        yield trim(text, start, stop)
        start = trim(text, stop, end).start
    yield Span(start, end)


def _prose(text: str, block: Block, language: str) -> Iterator[Span]:
    start = block.start
    for boundary in sentencex.get_sentence_boundaries(language, text[block.start : block.end])[:-1]:
        end = min(block.start + boundary["end_index"], block.end)
        span = trim(text, start, end)
        # "34." numbers the sentence that follows it.
        if span.start < span.end and not (
            _NUMBERING.fullmatch(text, *span)
            or _IN_NAME.match(text, span.end)
            or _runs_on(text, span, language)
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
