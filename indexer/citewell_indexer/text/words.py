"""Finds words in any script, and folds away the differences that people do not type."""

import re
import unicodedata
from collections.abc import Iterator
from functools import lru_cache
from itertools import accumulate
from typing import NamedTuple

import regex
from icu4py.breakers import WordBreaker

from citewell_indexer.text.spans import Span, new_span

# Longer runs are hashes or encoded data. Their start is enough to find them.
MAX_WORD_LENGTH = 128

# Punctuation always separates, so the parts of an address, a path or a part number are words.
# The exception keeps C, C++ and C# apart.
_LANGUAGE_NAME = r"[A-Za-z](?:\+\+(?![A-Za-z])|#(?![A-Za-z0-9]))"
ASCII_WORD = re.compile(_LANGUAGE_NAME + r"|[A-Za-z0-9]+")
_SPACED = bytes(code if code > 127 or chr(code).isalnum() else ord(" ") for code in range(256))
_ASCII = bytes(range(128))
_WORD = regex.compile(_LANGUAGE_NAME + r"|[\p{L}\p{N}][\p{L}\p{N}\p{M}\u00ad\u200c\u200d\u2060]*")
_OTHER_LETTER = regex.compile(r"(?V1)[[\p{L}\p{N}\p{M}\u00ad\u200c\u200d\u2060]--[\x00-\x7f]]")
_LETTER = regex.compile(r"\X")
UNSPACED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Thai}\p{Lao}\p{Khmer}\p{Myanmar}]")

# Accents, and the optional vowel marks of Hebrew and Arabic. Thai, Indic and kana marks are letters in
# their own right: without its tone mark, the Thai for "rice" is "white".
_OPTIONAL = regex.compile(
    r"[\u0300-\u036f\u1ab0-\u1aff\u1dc0-\u1dff\u0640\p{Cf}\p{Variation_Selector}\s]"
    r"|(?=\p{M})[\u0591-\u05c7\u0610-\u06ed]"
)
_DIGIT = regex.compile(r"(?![0-9])\p{Nd}")
_PLAIN_LETTERS = str.maketrans(
    {"ł": "l", "ø": "o", "đ": "d", "ð": "d", "ħ": "h", "ı": "i", "æ": "ae", "œ": "oe", "þ": "th"}
    | {"ى": "ي", "ی": "ي", "ة": "ه", "ک": "ك", "ٱ": "ا"}
)


class Variant(NamedTuple):
    """A stretch of a text, often of several words, and another way to write it as one."""

    start: int
    end: int
    form: str


def word_spans(text: str) -> list[Span]:
    if text.isascii():
        return list(map(new_span, map(re.Match.span, ASCII_WORD.finditer(text))))
    spans = []
    for match in _WORD.finditer(text):
        start = match.start()
        for word in _break_run(match[0]):
            spans.append(Span(start, start + len(word)))
            start += len(word)
    return spans


def words(text: str) -> list[str]:
    """The text of each of `word_spans(text)`, found faster."""
    if text.isascii():
        if "+" in text or "#" in text:
            return ASCII_WORD.findall(text)
        return text.encode().translate(_SPACED).decode().split()
    if UNSPACED.search(_beyond_ascii(text)):
        return [word for run in _WORD.findall(text) for word in _break_run(run)]
    if "+" in text or "#" in text:
        return _WORD.findall(text)
    # The regular expression is slow, so it sees only what ASCII's punctuation leaves unsplit.
    found = []
    for run in text.encode(errors="surrogatepass").translate(_SPACED).decode(errors="surrogatepass").split():
        if run.isascii() or run.isalpha():
            found.append(run)
        else:
            found += _WORD.findall(run)
    return found


def word_breaks(text: str) -> Iterator[list[int]]:
    """Lists of the offsets at which a text may be cut, from the most natural to the least.

    Between words as a reader sees them, so not inside "don't" or "3.5". Then between those that are searched
    for. Then between letters, each with its marks.
    """
    inside = {offset for start, end in word_spans(text) for offset in range(start + 1, end)}
    yield [offset for offset in accumulate(map(len, WordBreaker(text, ""))) if offset not in inside]
    letters = [letter.end() for letter in _LETTER.finditer(text)]
    yield [offset for offset in letters if offset not in inside]
    yield letters


def has_other_letters(text: str) -> bool:
    """Whether any word is not ASCII. Quotation marks and dashes do not count."""
    return not text.isascii() and bool(_OTHER_LETTER.search(_beyond_ascii(text)))


def _beyond_ascii(text: str) -> str:
    return text.encode(errors="surrogatepass").translate(None, _ASCII).decode(errors="surrogatepass")


def folded_words(text: str) -> tuple[str, ...]:
    return tuple(map(fold, words(text)))


def _break_run(run: str) -> list[str]:
    # ICU's offsets count UTF-16 units, so only its strings are used.
    return list(WordBreaker(run, "")) if not run.isascii() and UNSPACED.search(run) else [run]


@lru_cache(maxsize=1 << 16)
def fold(word: str) -> str:
    """The word without case, accents, optional vowel marks or width. Never empty, and never with a space."""
    word = word[:MAX_WORD_LENGTH]
    if word.isascii():
        return word.lower()
    bare = _OPTIONAL.sub("", unicodedata.normalize("NFKD", unicodedata.normalize("NFKC", word).casefold()))
    bare = _DIGIT.sub(lambda digit: str(unicodedata.digit(digit[0], 0)), bare)
    return unicodedata.normalize("NFC", bare).translate(_PLAIN_LETTERS) or word
