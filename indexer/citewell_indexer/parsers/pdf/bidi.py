"""Puts a line with right-to-left text in logical order, going by where its glyphs are.

PDFium's own attempt misplaces spaces and vowel marks, and turns ligatures back to front.
"""

import re
import unicodedata
from collections.abc import Iterator
from itertools import groupby
from typing import NamedTuple

RIGHT_TO_LEFT = re.compile("[\u0590-\u065f\u066e-\u06ef\u06fa-\u08ff\ufb1d-\ufdff\ufe70-\ufefc]")
_LETTER = re.compile(r"[^\W\d_]")
_BRACKET = re.compile(r"[()\[\]]")
# The space after a Latin word is often drawn on its other side.
_END_OF_LATIN = re.compile(r"(?<=[A-Za-z])(?=[\u05d0-\u05ea\u0621-\u064a])")
_MIRRORED = str.maketrans("()[]", ")(][")
# PDFium expands these from one code point each, after it has reversed the line, so they come out right.
_EXPANDED_LIGATURES = ("لا", "لأ", "لإ", "لآ", "الله")
# Stretches that run against the line, in a string with a letter for each glyph: see `_direction`.
_AGAINST_RIGHT_TO_LEFT = re.compile(r"L(?:[LN. ]*[LN])?|N(?:\.?[NL])*")
_AGAINST_LEFT_TO_RIGHT = re.compile(r"R(?:[R. ]*R)?")


class Glyph(NamedTuple):
    left: float
    right: float
    text: str


def is_right_to_left(text: str) -> bool:
    return bool(RIGHT_TO_LEFT.search(text)) and 3 * len(RIGHT_TO_LEFT.findall(text)) > len(
        _LETTER.findall(text)
    )


def phrases(characters: list[Glyph], size: float) -> Iterator[Glyph]:
    """The line's text, cut where there is a gap of an em."""
    phrase: list[Glyph] = []
    for glyph in _glyphs(characters):
        gap = glyph.left - phrase[-1].right if phrase else 0
        if gap > size:
            yield _logical(phrase)
            phrase = []
        elif gap > 0.15 * size:
            phrase.append(Glyph(phrase[-1].right, glyph.left, " "))
        phrase.append(glyph)
    if phrase:
        yield _logical(phrase)


def _glyphs(characters: list[Glyph]) -> list[Glyph]:
    """From left to right, with each ligature as one, and each mark with its letter."""
    glyphs, marks = [], []
    for (left, right), group in groupby(characters, lambda character: character[:2]):
        text = "".join(character.text for character in group)
        if RIGHT_TO_LEFT.match(text) and text not in _EXPANDED_LIGATURES:
            text = text[::-1]
        if all(map(unicodedata.combining, text)):
            marks.append(Glyph(left, right, text))
        elif right > left or not text.isspace():  # PDFium's guesses at spaces have no width.
            glyphs.append(Glyph(left, right, text))
    glyphs.sort(key=lambda glyph: glyph.left + glyph.right)
    letters = [index for index, glyph in enumerate(glyphs) if not glyph.text.isspace()]
    for mark in marks if letters else ():
        middle = (mark.left + mark.right) / 2
        _, base = min((max(glyphs[at].left - middle, middle - glyphs[at].right), at) for at in letters)
        glyphs[base] = glyphs[base]._replace(text=glyphs[base].text + mark.text)
    return glyphs


def _logical(phrase: list[Glyph]) -> Glyph:
    texts = [glyph.text for glyph in phrase]
    reverse = is_right_to_left("".join(texts))
    against = _AGAINST_RIGHT_TO_LEFT if reverse else _AGAINST_LEFT_TO_RIGHT
    for stretch in against.finditer("".join(map(_direction, texts))):
        start, end = stretch.span()
        texts[start:end] = texts[start:end][::-1]
    text = _END_OF_LATIN.sub(" ", "".join(texts[::-1] if reverse else texts))
    # Some programs record the bracket that is meant, and others the one that is drawn.
    brackets = _BRACKET.findall(text)
    if reverse and brackets and brackets[0] in ")]" and brackets[-1] in "([":
        text = text.translate(_MIRRORED)
    return Glyph(phrase[0].left, phrase[-1].right, text)


def _direction(text: str) -> str:
    if text[0].isdigit():
        return "N"
    if text[0].isalpha():
        return "R" if RIGHT_TO_LEFT.match(text) else "L"
    return " " if text.isspace() else "."
