"""Joining the lines of a paragraph, and the words that were broken between them."""

import re
from collections.abc import Iterable, Sequence
from functools import cached_property
from itertools import pairwise

from citewell_indexer.parsers.typography import UNSPACED

_WORD = re.compile(r"\w+(?:-\w+)*")
_BROKEN_WORD = re.compile(r"\b\w++-\n\w+")
_UNSPACED = re.compile(UNSPACED)
_HYPHENATED_PREFIXES = ("cross", "full", "half", "high", "long", "self", "short", "third", "well")
_SUFFIXES = ("er", "est", "ing", "ish", "ly", "ness")
_AFTER_SUSPENDED_HYPHEN = ("and", "or", "und", "oder")  # As in "pre- and post-war".


class Joiner:
    """Tells "infor-mation" from "part-time" by how the rest of the document spells them."""

    def __init__(self, lines: Iterable[str]) -> None:
        self._text = "\n".join(lines)

    @cached_property
    def _words(self) -> frozenset[str]:
        # Most words repeat, so each is looked into once.
        return frozenset(_WORD.findall(" ".join(set(_BROKEN_WORD.sub(" ", self._text.lower()).split()))))

    def join(self, lines: Sequence[str]) -> str:
        return "".join(self._ending(line, following) for line, following in pairwise(lines)) + lines[-1]

    def _ending(self, line: str, following: str) -> str:
        """The line, with whatever belongs between it and the next."""
        if _UNSPACED.match(line[-1]) and _UNSPACED.match(following):
            return line
        if line[-1] not in "-‐–—/" or len(line) < 2 or line[-2] == " ":
            return f"{line} "
        if line[-1] not in "-‐" or not line[-2].isalpha() or not (tail := _WORD.match(following)):
            return line
        if tail[0] in _AFTER_SUSPENDED_HYPHEN:
            return f"{line} "
        head = _WORD.findall(line)[-1]
        return line[:-1] if self._is_one_word(head, tail[0]) else line

    def _is_one_word(self, head: str, tail: str) -> bool:
        if (head + tail).lower() in self._words:
            return True
        if not tail[0].islower() or head.isupper():
            return False
        head, tail = head.lower(), tail.lower()
        if "-" in head or f"{head}-{tail}" in self._words:
            return False
        if head in _HYPHENATED_PREFIXES:
            return tail in _SUFFIXES
        return min(len(head), len(tail)) < 4 or head not in self._words or tail not in self._words
