"""Finds cited words again after their document was edited, from a fingerprint that does not give them away.

A fingerprint has two keyed hashes: one of the document's version, and one of the words. With no key, someone
who may not read the document could test guesses at its words against a link.
"""

import hashlib
import re
from collections.abc import Sequence

from citewell_indexer.domain.documents import Chunk, Document
from citewell_indexer.text.spans import Span

FINGERPRINT = re.compile(r"[0-9a-f]{20}")
_VERSION_DIGITS, _WORDS_DIGITS = 8, 12
_LONG = 100  # Characters.
_MOST_HASHED = 50_000_000  # Characters, in the search for one span.


def fingerprint(secret: bytes, document: Document, words: str) -> str:
    version = document.content_hash or repr(document.shown_fields)
    return _hash(secret, document, version, _VERSION_DIGITS) + _hash(secret, document, words, _WORDS_DIGITS)


def find_again(
    secret: bytes, document: Document, chunks: Sequence[Chunk], span: Span, wanted: str
) -> Span | None:
    """The nearest place that has the words, given all the chunks.

    It must end a sentence and start a word, or else "12" would be found in "120". A long snippet is cut
    short, so that may start a sentence and end a word instead.
    """
    text, length = "".join(chunk.text for chunk in chunks), span.end - span.start
    sentences = [sentence for chunk in chunks for sentence in chunk.sentences]
    openings = {sentence.start for sentence in sentences}
    starts = (sentence.end - length for sentence in sentences)
    possible = [start for start in starts if start in openings or (start > 0 and text[start - 1].isspace())]
    if length >= _LONG:
        possible += [start for start in openings if text[start + length : start + length + 1].isspace()]
    possible.sort(key=lambda start: abs(start - span.start))
    for start in possible[: _MOST_HASHED // max(length, 1)]:
        if _hash(secret, document, text[start : start + length], _WORDS_DIGITS) == wanted[_VERSION_DIGITS:]:
            return Span(start, start + length)
    return None


def _hash(secret: bytes, document: Document, text: str, digits: int) -> str:
    """It differs between documents, so that the words of an open one tell nothing of a closed one."""
    message = f"{document.store.id}/{document.id}/{text}".encode(errors="surrogatepass")
    return hashlib.blake2b(message, key=secret, digest_size=digits // 2).hexdigest()
