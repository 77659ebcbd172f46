"""Completes a follow-up, such as "and for contractors?", from the user's own earlier questions."""

import re
from collections.abc import Sequence
from dataclasses import replace
from typing import NamedTuple

from citewell.answers.extract.hits import AnyHit, ExternalDocument
from citewell.answers.extract.passages import Passage
from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Document
from citewell_indexer.text.analysis import text_stems
from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

_OPENER = re.compile(
    r"\W*(?:(?:ok(?:ay)?|thanks|so|and|but|also|then|or|same|what about|how about|what of"
    r"|und|aber|was ist mit|et|mais|qu'en est-il|y|pero|e|ma|a co z|а|и)\b\W*|那么?|それでは|では)+",
    re.IGNORECASE,
)
_FRAGMENT = re.compile(
    r"\W*(?:for|in|on|at|with|without|during|after|before|since|what if|even)\b", re.IGNORECASE
)
# "It is possible to" and "this year" point at nothing that was said.
_POINTER = re.compile(
    r"\b(?:it(?! (?:is |'s )?(?:possible|allowed|ok|okay|true|necessary|safe|take)\b)"
    r"|its|they|them|their|he|she|his|her"
    r"|(?:that|this|those|these)(?=\W*$| (?:one|ones|is|are|mean|apply|include|cover|cost|work)\b)"
    r"|else|the same|dafür|davon|damit|dazu|cela|ça|eso|esto)\b|它|呢\W*$|それ|その"
)
_ASKS = re.compile(r"\b(?:who|what|when|where|why|how|which|can|do|does|is|are|tell|more)\b", re.IGNORECASE)
_DEFINES = re.compile(r"\W*(?:what|who)(?: is| are| was|'s) (?!the\b)", re.IGNORECASE)
_OWNERS = {"its", "their", "his", "her", "they", "he", "she"}
_FILLER = {"more", "else", "same", "too", "again", "long", "often", "one", "ones"}
_LANGUAGES = ("en", "de", "fr", "es", "zh", "ja")
_LONGEST = 14  # Words. A longer question has its own subject.
_OFF_FOCUS = 0.3


class Question(NamedTuple):
    text: str  # It can be understood alone.
    focus: str = ""  # What the follow-up added.
    context: str = ""  # The earlier question that it leans on.


def complete(asked: Sequence[str]) -> Question:
    """The last of the user's questions."""
    *earlier, last = asked
    if not (earlier and _leans(last)):
        return Question(last)
    context = next((own for own in reversed(earlier) if not _leans(own)), earlier[0]).strip()[-500:]
    opener = _OPENER.match(last)
    rest = last[opener.end() if opener else 0 :].strip()
    focus = " ".join(_content(rest))
    if _ASKS.search(rest) or _POINTER.search(rest):
        return Question(f"{rest.rstrip('?？.')} ({' '.join(_content(context)[:12])})?", focus, context)
    return Question(f"{context.rstrip('?？.')} {rest}", focus, context)


def focused(hits: Sequence[AnyHit], passages: list[list[Passage]], focus: str) -> list[list[Passage]]:
    """Of each hit. Those that lack the focus give way, if any has it: they answer the earlier question."""

    def has_focus(passage: Passage, document: Document | ExternalDocument) -> bool:
        text = " ".join([document.title[:MAX_HEADING_LENGTH], *passage.chunk.headings, passage.text])
        return not _stems(focus, document.language).isdisjoint(_stems(text, document.language))

    if not focus:
        return passages
    marked = [
        [(own, has_focus(own, hit.document)) for own in found]
        for hit, found in zip(hits, passages, strict=True)
    ]
    if not any(has for found in marked for _, has in found):
        return passages
    return [
        sorted(
            (p if has else replace(p, score=p.score * _OFF_FOCUS, answers=False) for p, has in found),
            key=lambda p: -p.score,
        )
        for found in marked
    ]


def _leans(question: str) -> bool:
    count, opener = len(words(question)), _OPENER.match(question)
    if not 0 < count <= _LONGEST:
        return False
    rest = question[opener.end() if opener else 0 :]
    content, asks = len(_content(rest)), bool(_ASKS.search(rest))
    pointer = _POINTER.search(rest)
    # After words of its own, a pronoun points at those: "Can employees use their own car?"
    points_back = pointer and len(_content(rest[: pointer.start()])) <= (0 if pointer[0] in _OWNERS else 2)
    return bool(
        points_back
        or (opener and 0 < content <= 3)
        or (_FRAGMENT.match(rest) and count <= 6)
        or (content <= 1 and asks and not (content and _DEFINES.match(rest)))
    )


def _content(text: str) -> list[str]:
    found = (word for word in words(text) if fold(word) not in _FILLER)
    return [
        word
        for word in found
        if (word.isupper() and len(word) > 1) or not any(is_stopword(fold(word), own) for own in _LANGUAGES)
    ]


def _stems(text: str, language: str) -> set[str]:
    return {stem for word in words(text) for stem in text_stems(word, language)}
