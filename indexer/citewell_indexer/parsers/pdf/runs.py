"""From PDFium's characters to runs. Calls into it are slow, so it is asked about words, not letters."""

import ctypes
import math
import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from pypdfium2 import raw

from citewell_indexer.parsers.clauses import CLAUSE_NUMBER
from citewell_indexer.parsers.pdf import bidi
from citewell_indexer.parsers.pdf.geometry import LEADER, WIDEST_SPACE, Run, Style
from citewell_indexer.parsers.typography import LIST_MARKER, UNSPACED

# PDFium writes a hyphen at the end of a line as U+FFFE or U+0002, with no line break after it.
_LINE = re.compile("[^\r\n\ufffe\x02]+[\ufffe\x02]?")
_WORD = re.compile(r"\S+")
_UNMAPPED = re.compile("[\x00\x01\x03-\x08\x0e-\x1f\x7f-\x9f\ue000-\uf8ff\ufffd]")
_UNUSUAL = re.compile("[\x00-\x1f\x7f-\x9f\xad\u2f00-\u2fdf\ud800-\uf8ff\ufb00-\ufeff\ufffd-\uffff]")
# Ligatures, shaped Arabic letters, and the radicals that some fonts give for Chinese characters.
_PRESENTATION_FORMS = re.compile("[\u2f00-\u2fdf\ufb00-\ufdff\ufe70-\ufefc]+")
_SYMBOL_BULLET = re.compile("^[\ue000-\uf8ff\x7f](?= |$)")
_UNSPACED = re.compile(UNSPACED)
_LEADER = re.compile(r" ?(?:\. ?){5,}")
_BOLD = re.compile(rb"bold|black|heavy|demi|-medi(?!um)|cmbx|sfbx|[-,]bd", re.I)
_MONOSPACED = re.compile(rb"mono(?!type)|courier|consol|menlo|cmtt|sftt|nimbusmon", re.I)


class _Word(NamedTuple):
    start: int
    end: int
    left: float
    right: float
    middle: float  # Of its height.


def turned(x: float, y: float, angle: int) -> tuple[float, float]:
    """A point of the page, measured along and down from text that is written at the angle."""
    if not angle:
        return x, -y
    cos, sin = math.cos(math.radians(angle)), math.sin(math.radians(angle))
    return x * cos + y * sin, x * sin - y * cos


class TextLayer:
    """The text of one page. It can be used only while that page is open."""

    def __init__(self, handle: object) -> None:
        self._handle = handle
        self._box = raw.FS_RECTF()
        self._matrix = raw.FS_MATRIX()
        self._name = ctypes.create_string_buffer(256)
        count = max(raw.FPDFText_CountChars(handle), 0)
        units = (ctypes.c_ushort * (2 * count + 1))()
        written = raw.FPDFText_GetText(handle, 0, count, units)
        self._text = bytes(units)[: 2 * max(written - 1, 0)].decode("utf-16-le", "surrogatepass")
        if len(self._text) != count:  # Positions in the text must be PDFium's character indexes.
            codes = (raw.FPDFText_GetUnicode(handle, index) for index in range(count))
            self._text = "".join(chr(code) if code < 0x110000 else "\ufffd" for code in codes)

    def is_garbled(self) -> bool:
        unmapped = len(_UNMAPPED.findall(self._text))
        return unmapped > 10 and 2 * unmapped > len("".join(self._text.split()))

    def runs(self) -> list[Run]:
        runs: list[Run] = []
        for line in _LINE.finditer(self._text):
            spans = [word.span() for word in _WORD.finditer(self._text, *line.span())]
            if not spans:
                continue
            size, angle = self._size_and_angle(max(spans, key=lambda span: span[1] - span[0])[0])
            words = [self._word(start, end, angle) for start, end in spans]
            for level_words in _split_by_height(words, size):
                for text, left, right, group in self._phrases(level_words, size, angle):
                    if text := _cleaned(text):
                        runs.append(self._run(text, left, right, group, len(runs), angle))
        return runs

    def _phrases(
        self, words: list[_Word], size: float, angle: int
    ) -> Iterator[tuple[str, float, float, list[_Word]]]:
        start, end = words[0].start, words[-1].end
        if bidi.RIGHT_TO_LEFT.search(self._text, start, end):
            glyphs = [bidi.Glyph(*self._extent(at, angle)[:2], self._text[at]) for at in range(start, end)]
            phrases = list(bidi.phrases(glyphs, size))
            for left, right, text in reversed(phrases):
                yield text, left, right, words
            return
        for group in self._split_at_gaps(words, size):
            parts = [self._text[group[0].start : group[0].end]]
            if parts == ["o"] and len(group) > 1 and group[1].left - group[0].right > WIDEST_SPACE * size:
                parts = ["◦"]  # Word draws its hollow bullet with a letter.
            for before, word in pairwise(group):
                if not self._is_letter_spacing(before, word, size):
                    parts.append(" ")
                parts.append(self._text[word.start : word.end])
            yield "".join(parts), group[0].left, group[-1].right, group

    def _is_letter_spacing(self, before: _Word, word: _Word, size: float) -> bool:
        """PDFium takes the gaps in justified Chinese or Japanese for spaces."""
        return bool(
            self._text[word.start] > "\u0dff"
            and _UNSPACED.match(self._text, word.start)
            and _UNSPACED.match(self._text, before.end - 1)
            and (word.left - before.right < 0.4 * size or word.end - word.start == 1)
            and raw.FPDFText_IsGenerated(self._handle, before.end) == 1
        )

    def _split_at_gaps(self, words: list[_Word], size: float) -> Iterator[list[_Word]]:
        gaps = [word.left - before.right for before, word in pairwise(words)]
        start = 0
        for index, gap in enumerate(gaps, 1):
            if gap > WIDEST_SPACE * size or gap < -size:
                before, after = (self._text[word.start : word.end] for word in words[index - 1 : index + 1])
                opening = self._text[words[start].start : words[index - 1].end]
                if index <= start + 2 and _is_label(opening, after, gap / size):
                    continue
                # The spaces of a justified line are wide too, but they are all alike.
                if gap < 0 or gap > 2 * size or _are_cells(before, after) or gap > 2.5 * min(gaps):
                    yield words[start:index]
                    start = index
        yield words[start:]

    def _run(self, text: str, left: float, right: float, words: list[_Word], order: int, angle: int) -> Run:
        # The middle of the longest word is not a bullet or a footnote mark.
        word = max(words, key=lambda word: word.end - word.start)
        sample = (word.start + word.end - 1) // 2
        size, _ = self._size_and_angle(sample)
        bold, monospaced = self._face(sample)
        if bold or monospaced:
            faces = [self._face(words[0].start), self._face(words[-1].end - 1)]
            bold, monospaced = bold and all(f[0] for f in faces), monospaced and all(f[1] for f in faces)
        x, y = ctypes.c_double(), ctypes.c_double()
        raw.FPDFText_GetCharOrigin(self._handle, sample, x, y)
        _, baseline = turned(x.value, y.value, angle)
        style = Style(round(size * 2) / 2 or 0.5, bold, monospaced)
        return Run(
            text, left, max(left, right), baseline - 0.8 * size, baseline + 0.2 * size, style, order, angle
        )

    def _word(self, start: int, end: int, angle: int) -> _Word:
        left, right, middle = self._extent(start, angle)
        if end - start > 1:
            right = max(right, self._extent(end - 1, angle)[1])
        return _Word(start, end, left, right, middle)

    def _extent(self, index: int, angle: int) -> tuple[float, float, float]:
        """A character's left, right and middle height."""
        box = self._box
        raw.FPDFText_GetLooseCharBox(self._handle, index, box)
        if not angle:
            return box.left, box.right, -(box.top + box.bottom) / 2
        (x1, y1), (x2, y2) = turned(box.left, box.top, angle), turned(box.right, box.bottom, angle)
        return min(x1, x2), max(x1, x2), (y1 + y2) / 2

    def _size_and_angle(self, index: int) -> tuple[float, int]:
        matrix, box = self._matrix, self._box
        raw.FPDFText_GetMatrix(self._handle, index, matrix)
        nominal: float = raw.FPDFText_GetFontSize(self._handle, index)
        size = abs(nominal) * math.hypot(matrix.c, matrix.d)
        degrees = math.degrees(math.atan2(matrix.b, matrix.a)) + (180 if nominal < 0 else 0)
        if not 2 <= size < 10_000:  # A bitmap font has a scale of its own.
            raw.FPDFText_GetLooseCharBox(self._handle, index, box)
            height = box.top - box.bottom
            size = height if 1 <= height < 10_000 else 1.0
        # The text layer of a scan is slightly askew.
        return size, round(degrees / 15) * 15 % 360 if math.isfinite(degrees) else 0

    def _face(self, index: int) -> tuple[bool, bool]:
        """Whether a character is bold, and monospaced."""
        self._name[0] = b"\0"
        raw.FPDFText_GetFontInfo(self._handle, index, self._name, len(self._name), None)
        bold, monospaced, is_anonymous = _named_face(self._name.value)
        # The weight is guessed from the thickness of the stems, so it counts only if the name says nothing.
        return bold or (is_anonymous and raw.FPDFText_GetFontWeight(self._handle, index) >= 600), monospaced


@lru_cache(maxsize=256)
def _named_face(name: bytes) -> tuple[bool, bool, bool]:
    """Whether a font's name says bold, says monospaced, or says nothing at all."""
    is_anonymous = not re.search(rb"[a-z]{3}", name.removeprefix(b"CIDFont")) and b"+CM" not in name
    return bool(_BOLD.search(name)), bool(_MONOSPACED.search(name)), is_anonymous


def _split_by_height(words: list[_Word], size: float) -> Iterator[list[_Word]]:
    """PDFium misses some line breaks."""
    start = 0
    for index, (before, word) in enumerate(pairwise(words), 1):
        if abs(word.middle - before.middle) > 0.8 * size:
            yield words[start:index]
            start = index
    yield words[start:]


def _is_label(word: str, following: str, gap: float) -> bool:
    """Whether a word is the bullet or number of what follows it, after a gap of so many ems."""
    if not 0 < gap < 4 or following[0].isdigit():
        return False
    if LIST_MARKER.fullmatch(f"{word} ") or word == "o" or _SYMBOL_BULLET.match(word):
        return True
    return bool(CLAUSE_NUMBER.fullmatch(word)) or (word.isdigit() and gap < 1.3)


def _are_cells(word: str, following: str) -> bool:
    """Whether a wide gap between the words is more likely to be in a table than in a sentence."""
    if word[-1].isdigit() and following[0].isdigit():
        return True
    return all(len(text) > 1 and _UNSPACED.match(text) for text in (word, following))


def _cleaned(text: str) -> str:
    if _UNUSUAL.search(text):
        text = text.encode("utf-16", "surrogatepass").decode("utf-16", "ignore")
        text = _PRESENTATION_FORMS.sub(lambda forms: unicodedata.normalize("NFKC", forms[0]), text)
        text = re.sub("[\ufffe\x02\xad]$", "-", _SYMBOL_BULLET.sub("•", text))
        text = _UNMAPPED.sub("", re.sub("[\x02\xad\ufeff\ufffe\uffff]", "", text))
    return _LEADER.sub(f"{LEADER} ", text).strip() if text.count(".") > 4 else text.strip()
