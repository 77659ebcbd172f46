"""The one analyzer behind indexing, queries and highlighting.

A word in a text has one folded form, for phrases, and one or more *stems*, for ranking. A query word
matches it when they share a stem. A text is also found by the words inside its words, and by its
*variants*: one form for what can be written in several ways, such as "Wi-Fi" or "18,450".
"""

import threading
import unicodedata
from collections.abc import Collection
from functools import cache, lru_cache
from typing import Any, NamedTuple

import regex
import Stemmer

from citewell_indexer.text.compounds import COMPOUNDING, compound_parts, word_list
from citewell_indexer.text.figures import figures
from citewell_indexer.text.joins import dotted, humps, hyphenated, is_acronym_plural, with_pairs
from citewell_indexer.text.stopwords import stopped_in
from citewell_indexer.text.words import MAX_WORD_LENGTH, Variant, fold, words

# Raise this with any change to a text's tokens or to an engine's fields. Indexes then rebuild themselves.
ANALYZER_VERSION = 7

_SNOWBALL = {
    "ar": "arabic", "ca": "catalan", "cs": "czech", "da": "danish", "de": "german", "el": "greek",
    "en": "english", "eo": "esperanto", "es": "spanish", "et": "estonian", "eu": "basque", "fa": "persian",
    "fi": "finnish", "fr": "french", "ga": "irish", "hi": "hindi", "hu": "hungarian", "hy": "armenian",
    "id": "indonesian", "it": "italian", "lt": "lithuanian", "ne": "nepali", "nl": "dutch", "no": "norwegian",
    "pl": "polish", "pt": "portuguese", "ro": "romanian", "ru": "russian", "sr": "serbian", "sv": "swedish",
    "ta": "tamil", "tr": "turkish", "yi": "yiddish",
}  # fmt: skip
_stemming = threading.Lock()  # A Snowball stemmer keeps its working state in the object.

_WORDS_REMEMBERED, _STEMS_REMEMBERED = 1 << 16, 170_000
_HAN = regex.compile(r"\p{Han}+")
_HANGUL = regex.compile(r"\p{Hangul}+")
_SHORT_PLURAL = regex.compile(r"[a-z]{1,3}[a-rt-z]s")
_HEBREW_PREFIXES = "והבלמשכ"
_LETTERS_OR_DIGITS = regex.compile(r"[0-9]+|[^0-9]+")


class Tokens(NamedTuple):
    """Space-joined tokens, so that an engine needs no analyzer of its own."""

    words: str
    stems: str


_NO_TOKENS = Tokens("", "")


class Stem(NamedTuple):
    """A stem of a query word. One language's stem is often another's unrelated word, so it knows its own."""

    text: str
    languages: frozenset[str]  # Empty if all the languages agree on it.

    def applies_to(self, language: str) -> bool:
        return not self.languages or language in self.languages


def analyze(text: str, language: str) -> Tokens:
    if not text:
        return _NO_TOKENS
    found, known = words(text), _known_stems(language)
    stems = list(map(known.__getitem__, found))
    stems += [stem for variant in variants(text) for stem in variant_stems(variant.form, language)]
    joined = " ".join(found)
    is_plain = joined.isascii() and max(map(len, found), default=0) <= MAX_WORD_LENGTH
    return Tokens(joined.lower() if is_plain else " ".join(map(fold, found)), " ".join(stems))


def variants(text: str) -> list[Variant]:
    return [*hyphenated(text), *dotted(text), *figures(text)]


@lru_cache(1 << 14)
def variant_stems(form: str, language: str) -> tuple[str, ...]:
    return (form[:MAX_WORD_LENGTH],) if form[0].isdigit() else tuple(dict.fromkeys(_stems(form, language)))


class _KnownStems(dict[str, str]):
    """Each word's stems as one string. A plain dict is much quicker than a cache that keeps an order."""

    def __init__(self, language: str) -> None:
        self._language = language
        self._stems_plainly = language in _SNOWBALL and language not in COMPOUNDING

    def __missing__(self, word: str) -> str:
        stems = self._plain_stem(word) or " ".join(indexed_stems(word, self._language))
        if len(word) <= MAX_WORD_LENGTH:
            if len(self) >= _STEMS_REMEMBERED:
                self.clear()
            self[word] = stems
        return stems

    def _plain_stem(self, word: str) -> str:
        """Of a number, or of a word with no accents and no words inside it. Empty for any other."""
        if not word.isascii() or len(word) > MAX_WORD_LENGTH:
            return ""
        if word.isdigit():
            return word
        if not (self._stems_plainly and word.isalpha() and (word[1:].islower() or word.isupper())):
            return ""
        with _stemming:
            stem: str = _stemmer(self._language).stemWord(word.lower())
        return stem if stem.isascii() and stem.isalpha() and stem.islower() else ""


_known_stems = cache(_KnownStems)


def indexed_stems(word: str, language: str) -> tuple[str, ...]:
    """Everything by which a word of a document can be found."""
    if language == "en" and word.isascii() and word.isalpha() and word[1:].islower():  # Most words.
        return tuple(_stems(word, language))
    own = text_stems(word, language)
    if is_acronym_plural(word):
        inner = [word[:-1]]
    elif not (inner := with_pairs(humps(word)) or compound_parts(word, language)):
        return own
    stems = (stem for piece in inner if len(piece) > 1 for stem in _stems(piece, language))
    return tuple(dict.fromkeys([*own, *stems]))


@lru_cache(_WORDS_REMEMBERED)
def text_stems(word: str, language: str) -> tuple[str, ...]:
    """Of a word, of the letters and digits in it, and of the characters of a Chinese one."""
    folded = fold(word)
    if word.isascii() and word.isalpha():
        return tuple(_stems(word, language))
    inner = [stem for part in parts(folded) if len(part) > 1 for stem in _stems(part, language)]
    if len(folded) > 1 and _HAN.fullmatch(folded):
        inner = [*han_pairs(folded), *folded]
    return tuple(dict.fromkeys([*_stems(word, language), *inner]))


def query_stems(word: str, languages: Collection[str], ignoring: Collection[str] = ()) -> frozenset[Stem]:
    """A query's language is unknown, so its words are stemmed in each language that the documents use.

    It is not to be found in documents of the languages in `ignoring`.
    """
    return _query_stems(word, frozenset(languages), frozenset(ignoring))


@lru_cache(maxsize=1 << 12)
def _query_stems(word: str, languages: frozenset[str], ignoring: frozenset[str]) -> frozenset[Stem]:
    found: dict[str, frozenset[str]] = {}
    for stemmer, own in _by_stemmer(languages - ignoring).items():
        for stem in _stems(word, stemmer) + _singular(word, stemmer):
            found[stem] = found[stem] | own if stem in found else own
    return frozenset(Stem(text, frozenset() if own == languages else own) for text, own in found.items())


def _singular(word: str, language: str) -> list[str]:
    """The stems of "SKU" for "SKUs" or "skus", but none for "bus"."""
    if not word.endswith("s"):
        return []
    if not is_acronym_plural(word):
        folded = fold(word)
        may_be = language == "en" and _SHORT_PLURAL.fullmatch(folded) and word.islower()
        if not (may_be and _stems(word, language) == [folded] and not stopped_in(folded)):
            return []
        if word_list("en").get(folded, folded[:-1]).lower() != folded[:-1]:
            return []
    return _stems(word[:-1], language)


@lru_cache(maxsize=256)
def _by_stemmer(languages: frozenset[str]) -> dict[str, frozenset[str]]:
    stemmed = {language: frozenset([language]) for language in languages if language in _SNOWBALL}
    return stemmed | ({"": rest} if (rest := languages.difference(stemmed)) else {})


def parts(folded: str) -> list[str]:
    """The runs of letters and of digits in a word such as "xk4471b". Empty for any other word."""
    runs = [] if folded.isalpha() else _LETTERS_OR_DIGITS.findall(folded)
    return runs if len(runs) > 1 else []


def han_pairs(folded: str) -> list[str]:
    """The two-character words inside a longer Chinese one, which a dictionary may split either way."""
    if len(folded) < 3 or not _HAN.fullmatch(folded):
        return []
    return [folded[index : index + 2] for index in range(len(folded) - 1)]


def _stems(word: str, language: str) -> list[str]:
    folded = fold(word)
    if not folded.isascii() and _HANGUL.fullmatch(folded):
        # Korean writes particles and endings onto the word.
        return [folded, *(folded[:-cut] for cut in (1, 2, 3) if len(folded) - cut >= 2)]
    if folded[0] in _HEBREW_PREFIXES:
        # Hebrew writes "and", "the", "in" and the like onto the front of it.
        cuts = (cut for cut in (1, 2) if len(folded) - cut >= 3 and folded[cut - 1] in _HEBREW_PREFIXES)
        return [folded, *(folded[cut:] for cut in cuts)]
    if language not in _SNOWBALL:
        return [folded]
    # Stemmers need the accents. The second stem serves people who type without them.
    spellings = [folded] if word.isascii() else [unicodedata.normalize("NFKC", word).lower(), folded]
    with _stemming:
        stems = _stemmer(language).stemWords(spellings)
    return [fold(stem.replace(" ", "") or folded) for stem in stems]


@cache
def _stemmer(language: str) -> Any:
    return Stemmer.Stemmer(_SNOWBALL[language], 0)
