"""Finds the few words of an English text that could have a given stem, without looking at the others.

The English stemmer changes only a word's end, and adds no letters but a final e, i, l, y, ie or le. So the
rest of a stem stands in the word itself, where a plain search for a substring finds it.
"""

import re
import string
from collections.abc import Iterable, Sequence

from citewell_indexer.text.analysis import Stem
from citewell_indexer.text.words import ASCII_WORD, has_other_letters, word_spans

_OPENING = re.compile(r"[0-9]+|[a-z]+?(?=(?:ie|le|[eily])?(?![a-z]))")
_LETTERS_ONLY = bytes(
    ord(chr(own).lower() if chr(own) in string.ascii_letters else " ") for own in range(256)
)


class Prefilter:
    def __init__(self, stems: Iterable[Stem]) -> None:
        openings = {own[0] for stem in stems if stem.applies_to("en") and (own := _OPENING.match(stem.text))}
        self._words = [f" {own}".encode() for own in openings if own.isalpha()]
        self._numbers = [own.encode() for own in openings if own.isdigit()]

    def candidates(self, text: str, language: str) -> Sequence[tuple[int, int]]:
        """The spans of words, in order. Every word that has one of the stems is among them."""
        if language != "en" or has_other_letters(text):
            return word_spans(text)
        data = text.encode("ascii", "replace")
        places = _places(b" " + data.translate(_LETTERS_ONLY), self._words)
        if self._numbers:
            places += _places(data, self._numbers)
        spans, end = [], 0
        for place in sorted(places):
            if place >= end:
                while place and text[place - 1].isalnum():  # It is a part of a word, as in "xk4471b".
                    place -= 1
                if word := ASCII_WORD.match(text, place):
                    spans.append(span := word.span())
                    end = span[1]
        return spans


def _places(data: bytes, wanted: list[bytes]) -> list[int]:
    places = []
    for own in wanted:
        place = data.find(own)
        while place >= 0:
            places.append(place)
            place = data.find(own, place + 1)
    return places
