"""Finds the few words of an English text that could have a given stem, without looking at the others.

The English stemmer changes only a word's end, and adds no letters but a final e, i, l, y, ie or le. So the
rest of a stem stands in the word itself, where a plain search for a substring finds it.
"""

import re
import string
from collections.abc import Iterable, Sequence

from citewell_indexer.text.analysis import Stem
from citewell_indexer.text.figures import figures
from citewell_indexer.text.joins import dotted, hyphenated
from citewell_indexer.text.words import ASCII_WORD, Variant, has_other_letters, word_spans

_OPENING = re.compile(r"[0-9]+|[a-z]+?(?=(?:ie|le|[eily])?(?![a-z]))")
_LETTERS_ONLY = bytes(
    ord(chr(own).lower() if chr(own) in string.ascii_letters else " ") for own in range(256)
)
_CASES = bytes(ord("A" if chr(own).isupper() else "a" if chr(own).islower() else " ") for own in range(256))


class Prefilter:
    def __init__(self, stems: Iterable[Stem]) -> None:
        found = [(stem, own[0]) for stem in stems if (own := _OPENING.match(stem.text))]
        openings = {own for stem, own in found if stem.applies_to("en") or own.isdigit()}
        self._openings = tuple(own.encode() for own in openings if own.isalpha())
        self._longest = max(map(len, self._openings), default=1)
        self._words = [b" " + own for own in self._openings]
        self._numbers = [own.encode() for own in openings if own.isdigit()]

    def candidates(self, text: str, language: str) -> Sequence[tuple[int, int]]:
        """The spans of words, in order. Every word that has one of the stems is among them."""
        if language != "en":
            return word_spans(text)
        data = text.encode("ascii", "replace")
        letters = data.translate(_LETTERS_ONLY)
        places = _places(b" " + letters, self._words)
        for hump in _places(data.translate(_CASES), [b"aA", b"AAa"]):  # As in "maxRetry" and "HTTPServer".
            if letters.startswith(self._openings, hump + 1):
                places.append(hump)
        if self._numbers:
            places += _places(data, self._numbers)
        others = [] if text.isascii() else _other_runs(text, data)
        spans = [(start + a, start + b) for start, end in others for a, b in word_spans(text[start:end])]
        end = 0
        for place in sorted(places):
            if place >= end and not (others and any(start <= place < stop for start, stop in others)):
                while place and text[place - 1].isalnum():  # It is a part of a word, as in "xk4471b".
                    place -= 1
                if word := ASCII_WORD.match(text, place):
                    spans.append(span := word.span())
                    end = span[1]
        return sorted(spans) if others else spans

    def variants(self, text: str, language: str) -> list[Variant]:
        """Every variant that has one of the stems is among them."""
        found = hyphenated(text) if self._may_be_hyphenated(text, language) else []
        found += dotted(text) if "." in text else ()
        if language == "en":
            found = [
                own
                for own in found
                if not own.form.isascii() or own.form.lower().encode().startswith(self._openings)
            ]
        found += figures(text) if self._numbers else ()
        return found

    def _may_be_hyphenated(self, text: str, language: str) -> bool:
        """Whether a hyphen or an underscore may break up one of the stems."""
        if language != "en" or "\u2010" in text or "\u2011" in text:
            return True
        if "-" not in text and "_" not in text:
            return False
        # Only the letters near a hyphen are searched.
        reach, pieces = self._longest, text.replace("_", "-").split("-")
        near = [own if len(own) <= 2 * reach else f"{own[:reach]} {own[-reach:]}" for own in pieces]
        apart = "-".join(near).encode("ascii", "replace").lower()
        joined = apart.replace(b"-", b"")
        for opening in self._openings:
            if (count := joined.count(opening)) and count > apart.count(opening):
                return True
        return False


def _other_runs(text: str, data: bytes) -> list[tuple[int, int]]:
    """The stretches between spaces that have letters beyond ASCII, which `data` has as question marks."""
    runs, place = [], data.find(b"?")
    while place >= 0:
        end = place + 1
        if has_other_letters(text[place]):
            end = text.find(" ", place) % (len(text) + 1)
            runs.append((text.rfind(" ", 0, place) + 1, end))
        place = data.find(b"?", end)
    return runs


def _places(data: bytes, wanted: list[bytes]) -> list[int]:
    places = []
    for own in wanted:
        place = data.find(own)
        while place >= 0:
            places.append(place)
            place = data.find(own, place + 1)
    return places
