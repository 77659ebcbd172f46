"""Keeps words as they are written, for completions. Folding takes away accents, and letters of Arabic.

A word that folding changes is indexed once more, as "~resume|résumé". No word of a query looks like that.
"""

import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import regex

from citewell_indexer.text.words import MAX_WORD_LENGTH, fold, has_other_letters, words

_UNSEEN = regex.compile(r"[\u00ad\u2060\u0640\p{Variation_Selector}\s]")
# Folding changes none of these, and finding their words is slow.
_UNFOLDED = regex.compile(r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u30fc\u0e01-\u0e4e]+")


def written_tokens(texts: Sequence[str]) -> str:
    """Of one document. Where it has a word in both forms, the plain one gets a token too."""
    if not any(has_other_letters(text) and has_other_letters(_UNFOLDED.sub("", text)) for text in texts):
        return ""
    found = set(words(" ".join(texts)))
    changed = {pair for word in found if not word.isascii() and (pair := _changed(word))}
    plain = {word.lower() for word in found}
    changed |= {(folded, folded) for folded, _ in changed if folded in plain}
    return " ".join(f"{written_prefix(folded)}|{written}" for folded, written in sorted(changed))


def written_prefix(folded: str) -> str:
    """What the tokens of the words with this start begin with."""
    return f"~{folded}"


def read_token(token: str) -> tuple[str, str]:
    """The word, folded and as written."""
    folded, _, written = token[1:].partition("|")
    return folded, written


def lower_case(word: str) -> str:
    """Unlike `fold`, it keeps what a reader would miss."""
    return _UNSEEN.sub("", unicodedata.normalize("NFKC", word)).replace("İ", "i").lower()


@lru_cache(1 << 14)
def _changed(word: str) -> tuple[str, str] | None:
    folded, written = fold(word), lower_case(word)
    return (folded, written) if written and written != folded and len(word) <= MAX_WORD_LENGTH else None
