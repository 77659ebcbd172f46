"""A short stretch of a result with the query's words marked."""

import html
from collections.abc import Sequence
from typing import NamedTuple

from citewell.answers.extract.lexical import ScoredSentence
from citewell.answers.extract.matching import Matcher
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.text.spans import Kind, Span, trim
from citewell_indexer.text.words import word_spans

_SHORTEST, _LONGEST = 110, 260
_OPENING, _CLOSING = "\0", "\1"  # They stand for the edges of a highlight, while white space is made plain.
_NEAR = 4
_LEAD_IN = 60  # Characters before the first match, when a sentence has to be cut.


class Snippet(NamedTuple):
    span: Span
    text: str
    highlights: Sequence[tuple[int, int]]  # Offsets in `text`.
    page: int | None
    cut_before: bool
    cut_after: bool
    anchor: str = ""  # Of its section.

    def pieces(self) -> list[tuple[str, bool]]:
        """The text on one line, as runs that are highlighted or not."""
        return [(run, at % 2 == 1) for at, run in enumerate(self._line(_OPENING, _OPENING).split(_OPENING))]

    def html(self) -> str:
        return html.escape(self._line(_OPENING, _CLOSING)).replace(_OPENING, "<b>").replace(_CLOSING, "</b>")

    def _line(self, opening: str, closing: str) -> str:
        text, runs, place = (
            self.text.replace(_OPENING, " ").replace(_CLOSING, " "),
            ["... " * self.cut_before],
            0,
        )
        for start, end in self.highlights:
            runs += text[place:start], opening, text[start:end], closing
            place = end
        runs += text[place:], " ..." * self.cut_after
        return " ".join("".join(runs).split())


def make_snippet(
    matcher: Matcher, sentences: Sequence[ScoredSentence], language: str, by_meaning: bool
) -> Snippet | None:
    """From the best of the sentences that shows a match. A hit found by meaning needs none."""
    for scored in sentences[: 1 if by_meaning else None]:
        span = _surroundings(scored)
        if (marks := matcher.highlights(scored.chunk, span, language)) or by_meaning:
            return _cut(scored.chunk, span, marks, scored.sentence.page)
    return None


def _surroundings(scored: ScoredSentence) -> Span:
    """The sentence under its heading, and what follows it on its page if it is short."""
    sentences, page = scored.chunk.sentences, scored.sentence.page
    first = last = scored.position
    if scored.under_lead and sentences[first - 1].page == page:
        first -= 1
    for following in sentences[last + 1 :]:
        ends = following.kind is Kind.HEADING or following.page != page
        if ends or sentences[last].end - sentences[first].start >= _SHORTEST:
            break
        last += 1
    return Span(sentences[first].start, sentences[last].end)


def _cut(chunk: Chunk, span: Span, marks: list[tuple[int, int]], page: int | None) -> Snippet:
    text = chunk.slice(*span)
    start, end = 0, len(text)
    if end > _LONGEST:
        matched = [(a, b, text[a:b].lower()) for a, b in marks]

        def worth(opening: int) -> int:
            return len("".join({word for a, b, word in matched if opening <= a and b <= opening + _LONGEST}))

        openings = {min(a - _LEAD_IN, end - _LONGEST) for a, _ in marks if a > _LEAD_IN}
        start = max([0, *sorted(openings)], key=worth)
        start, end = trim(text, *_whole_words(text, start, start + _LONGEST))
        for sentence in chunk.sentences if start else ():
            if (
                sentence.kind is Kind.COMMENT
                and span.start <= sentence.start < span.start + start < sentence.end
            ):
                start = (
                    sentence.start - span.start
                )  # Without its label, it would pass for the document's word.
        marks = [(max(a, start) - start, min(b, end) - start) for a, b in marks if a < end and start < b]
        span = Span(span.start + start, span.start + end)
    return Snippet(span, text[start:end], marks, page, start > 0, end < len(text), chunk.anchor)


def _whole_words(text: str, start: int, end: int) -> tuple[int, int]:
    """Narrows a stretch to whole words, unless one word is all there is."""
    # No word holds a space, so only the words around each edge need to be found.
    first = _words_between(text, start, start + _NEAR, start, end) if start else []
    last = _words_between(text, end - _NEAR, end, start, end) if end < len(text) else []
    if (start and not first) or (end < len(text) and not last):
        first = last = _words_between(text, start, end, start, end)
    return first[0][0] if first and start else start, last[-1][1] if last and end < len(text) else end


def _words_between(text: str, low: int, high: int, start: int, end: int) -> list[tuple[int, int]]:
    """The words near `low` to `high` that lie within `start` to `end`."""
    low, high = text.rfind(" ", 0, low) + 1, text.find(" ", high) % (len(text) + 1)
    return [(low + a, low + b) for a, b in word_spans(text[low:high]) if start <= low + a and low + b <= end]
