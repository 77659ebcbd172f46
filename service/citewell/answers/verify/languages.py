"""Tells whether a claim is in another language than a source.

A wrong "yes" lets a citation through unchecked, and a detector is often wrong about one sentence. So its word
is taken only when the script or the function words agree with it.
"""

from functools import cached_property

import regex

from citewell.answers.verify.statements import Source
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

_SCRIPTS = "Latin Cyrillic Greek Arabic Hebrew Thai Hangul Devanagari Bengali Tamil Armenian Georgian"
_LETTERS = [regex.compile(rf"\p{{{script}}}") for script in _SCRIPTS.split()]
_LETTERS.append(regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}]"))
_KANA = regex.compile(r"\p{Hiragana}")
_MOST_SHARED = 0.5  # Of a translation's words: names and loans.
_LONG_ENOUGH = 6  # Words, for the detector to be believed with no function words on its side.


class ClaimLanguage:
    def __init__(self, claim: str) -> None:
        self._claim = claim
        self._words = [fold(word) for word in words(claim) if not any(map(str.isdigit, word))]
        self._script = max(_LETTERS, key=lambda script: sum(bool(script.match(w)) for w in self._words))

    def differs(self, source: Source) -> bool:
        if len(self._words) < 2 or not any(map(str.isalpha, source.text)):
            return False
        if sum(word in source.words for word in self._words) > _MOST_SHARED * len(self._words):
            return False
        if not self._script.search(source.text) and self._script.search(self._claim):
            return True
        if _KANA.search(self._claim) and source.language == "zh":
            return True
        native = self._function_words(source.language)
        if len(native) > len(self._words) / 3 or self._detected == source.language:
            return False
        if foreign := self._function_words(self._detected):
            return len(foreign - native - source.words) > len(native - foreign) and not _reads_as(
                source, self._detected
            )
        return self._is_unlike(source, native)

    @cached_property
    def _detected(self) -> str:
        return detect_language(self._claim)

    def _function_words(self, language: str) -> set[str]:
        return {word for word in self._words if is_stopword(word, language)}

    def _is_unlike(self, source: Source, native: set[str]) -> bool:
        """For a language with no list of function words. English is what the detector says when in doubt."""
        shared = sum(word in source.words or word in native for word in self._words)
        believable = len(self._words) >= _LONG_ENOUGH and self._detected != "en"
        return believable and shared <= len(self._words) / 5 and not "".join(words(self._claim)).isascii()


def _reads_as(source: Source, language: str) -> bool:
    """A passage need not be in the language that its document was filed under."""
    theirs, own = (
        sum(is_stopword(word, code) for word in source.words) for code in (language, source.language)
    )
    return theirs > own
