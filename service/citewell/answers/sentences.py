"""Splits a writer's Markdown into sentences as it arrives, and takes its markers out.

A cut is made only when nothing that may follow could move it, so the pieces never depend on the chunks.
"""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from citewell.answers.passages import is_question
from citewell_indexer.text.sentences import split_sentences
from citewell_indexer.text.spans import Block, Span

_NUMBER = r"(?:\^|[Ss]ources? ?)?\d{1,3}"
_LIST = rf" ?{_NUMBER}(?: ?(?:[,;，、–-]|and) ?{_NUMBER})* ?"
_MARKER = rf"(?:\[\[{_LIST}\]\]|\[{_LIST}\]|【{_LIST}】)(?:\([^\s()]*\))?"
_MARKERS = rf"{_MARKER}(?:,? ?{_MARKER})*"
_CODE = r"(?P<code>(?<!`)(?P<ticks>`+)(?!`).+?(?<!`)(?P=ticks)(?!`))"
_CLOSERS = r"""["'”’»」）)*_]*"""
_STOPS = re.compile(
    rf"{_CODE}|(?P<open>`+)|(?:(?P<wide>[。！？]+)|[.!?؟।]){_CLOSERS}"
    rf"(?P<cites> ?{_MARKERS}\.?)?(?(wide)|(?=\s))"
)
_CITES = re.compile(rf"{_CODE}|(?<=[.!?]) ?{_MARKERS}\.| ?\({_MARKERS}\)| ?{_MARKERS}")
_NEXT_WORD = re.compile(r"\s*\S+(?=\s)")
_PREFIX = re.compile(r"\s*(?:>\s*)*(?P<bullet>(?:[-*+•]|\d{1,3}[.)])\s+)?")
_FENCE = re.compile(r"`{3,}(?=[^`]*$)|~{3,}")


class Piece(NamedTuple):
    before: str  # White space, and a bullet.
    text: str  # Without markers.
    after: str
    cited: frozenset[int]  # As its markers have them, from 1.
    is_statement: bool
    span: Span  # Of the text with its markers, in all that was written.


def split(chunks: Iterable[str], language: str) -> Iterator[Piece]:
    splitter = _Splitter(language)
    for chunk in chunks:
        *whole, rest = chunk.split("\n")
        for line in whole:
            yield from splitter.feed(line, ends_line=True)
        yield from splitter.feed(rest, ends_line=False)
    yield from splitter.feed("", ends_line=True)


class _Splitter:
    def __init__(self, language: str) -> None:
        self._language = language
        self._line, self._offset = "", 0  # What is left of the line, and where that starts.
        self._gap = ""  # Since the last piece.
        self._at_start, self._in_list, self._has_begun = True, False, False
        self._fence = ""  # That opened the code block.
        self._rows = 0  # Of the table so far.

    def feed(self, text: str, *, ends_line: bool) -> Iterator[Piece]:
        self._line += text
        if self._at_start and self._is_one_piece():
            if ends_line:
                yield from self._whole_line()
        else:
            while end := self._sentence_end(ends_line):
                yield from self._take(end)
        if ends_line:
            self._offset += len(self._line) + 1
            self._gap = self._gap.rstrip(" ") + "\n"
            self._line, self._at_start = "", True

    def _is_one_piece(self) -> bool:
        """Code, a heading, a table row, or a line that may yet turn out to be one."""
        prefix = self._prefix()
        is_indented = self._line.startswith(("    ", "\t")) and not self._in_list
        return bool(self._fence) or is_indented or self._line[prefix.end() :].startswith(("#", "|", "`", "~"))

    def _whole_line(self) -> Iterator[Piece]:
        body = self._line[self._prefix().end() :].rstrip()
        fence = _FENCE.match(body)
        if self._fence or fence or (self._line.startswith(("    ", "\t")) and not self._in_list):
            if not self._fence:
                self._fence = fence[0] if fence else ""
            elif fence and fence[0] == body and body.startswith(self._fence):
                self._fence = ""
            if code := self._line.rstrip():
                yield self._piece(code, "", frozenset(), False, Span(self._offset, self._offset + len(code)))
        elif body.startswith(("#", "|")):
            yield from self._take(len(self._line))
        else:
            while end := self._sentence_end(True):
                yield from self._take(end)

    def _prefix(self) -> re.Match[str]:
        match = (_PREFIX if self._at_start else re.compile(r"\s*(?P<bullet>)")).match(self._line)
        assert match
        return match

    def _sentence_end(self, ends_line: bool) -> int:
        """0 if there is none yet."""
        line, start = self._line, self._prefix().end()
        for stop in _STOPS.finditer(line, start):
            if stop["code"] or (stop["open"] and ends_line):
                continue
            rest = line[stop.end() :].lstrip()
            word = _NEXT_WORD.match(line + " " * ends_line, stop.end())
            may_grow = stop["open"] or rest[:1] in "[【(," or not (word or stop["wide"])
            if may_grow and not ends_line:
                return 0
            if (
                stop["wide"]
                or stop["cites"]
                or (word and self._parts(line[start : word.end()], stop.end() - start))
            ):
                return stop.end()
        return len(line) if ends_line and line.strip() else 0

    def _parts(self, text: str, at: int) -> bool:
        """Whether the full stop there is more than that of an abbreviation."""
        text, at = text[max(0, at - 100) :], min(at, 100)
        return any(
            0 <= at - span.end <= 3 for span in split_sentences(text, Block(0, len(text)), self._language)
        )

    def _take(self, end: int) -> Iterator[Piece]:
        prefix = self._prefix()
        raw = self._line[prefix.end() : end].rstrip()
        start = self._offset + prefix.end()
        if self._at_start:
            self._in_list = bool(prefix["bullet"]) or (self._in_list and self._line[:1].isspace())
            self._rows = self._rows + 1 if raw.startswith("|") else 0
        self._line, self._offset, self._at_start = self._line[end:], self._offset + end, False
        self._gap += prefix[0]
        text, cited = without_markers(raw)
        after = " |" if self._rows and text.endswith(" |") else "|" * (self._rows > 0 and text.endswith("|"))
        text = text.removesuffix(after)
        if text:
            states = not text.startswith("#") and self._rows != 1 and _is_statement(text)
            yield self._piece(text, after, cited, states, Span(start, start + len(raw)))

    def _piece(self, text: str, after: str, cited: frozenset[int], states: bool, span: Span) -> Piece:
        before = self._gap if self._has_begun else self._gap.lstrip()
        self._gap, self._has_begun = "", True
        return Piece(before, text, after, cited, states, span)


def without_markers(text: str) -> tuple[str, frozenset[int]]:
    """And the numbers that they had. What is in backticks is left alone."""
    cited: set[int] = set()

    def take(match: re.Match[str]) -> str:
        if match["code"]:
            return match[0]
        for low, high in re.findall(
            r"(\d+)(?: ?[–-] ?(\d+))?", re.sub(r"(?<=[\]】])\([^\s()]*\)", "", match[0])
        ):
            cited.update(range(int(low), int(high or low) + 1))
        return ""

    while (shorter := _CITES.sub(take, text)) != text:  # Taking one out may leave another, as in [[7]3].
        text = shorter
    return text.strip(), frozenset(cited)


def _is_statement(text: str) -> bool:
    bare = text.rstrip("*_ ")
    is_label = (
        text.startswith("**") and text.endswith("**") and len(text.split()) <= 4 and bare[-1:].isalpha()
    )
    return any(map(str.isalnum, text)) and not (is_label or is_question(bare) or bare.endswith((":", "：")))
