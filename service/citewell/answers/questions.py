"""A question in its conversation, and in its parts. Only the user's own words go into it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

# What the turn before counts for, by whether this one leans on it. The turn itself counts 1.
_LEANING, _STANDING = 0.6, 0.3
_MOST_TURNS, _TURN_LENGTH = 4, 300
_FEW_WORDS = 3  # That carry meaning. A question with no more has seldom a subject of its own.
_LANGUAGES = ("en", "de", "fr", "es", "zh", "ja")
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|or|what about|how about|what if|und|aber|et|mais|y|pero|а|и)\b|^那|^それでは"
    # "It is possible to" and "this year" point at nothing that was said.
    r"|\b(?:(?<!is )it(?! is |'s | take)|its|they|them|their|he|she|his|her"
    r"|(?<!is )(?<!are )there(?! is| are)"
    r"|(?:that|this|those|these|one)(?=\W*$| (?:one|ones|is|are|mean|apply|include|cover|cost|work)\b)"
    r"|else|the same|dort|dafür|davon|damit|dazu|cela|ça|eso|esto)\b|它|呢\W*$|それ|その",
    re.IGNORECASE,
)
_ASKS = (
    r"(?:how|what|when|where|who|which|why)\b"
    r"|(?:do|did) (?:i|we|you|they)\b"
    r"|(?:does|is|are|am|can|will|should|must|may) (?:i|we|you|they|it|there|my|the)\b"
)
_SECOND_PART = re.compile(rf"(?<=[?？])\s*(?=\w)|,? and (?={_ASKS})", re.IGNORECASE)


class Turn(NamedTuple):
    text: str
    weight: float


class Question(NamedTuple):
    text: str
    earlier: tuple[Turn, ...] = ()  # The latest first.

    @property
    def context(self) -> str:
        """The turns that it leans on, in their order."""
        return " ".join(turn.text for turn in reversed(self.earlier) if turn.weight > _STANDING)

    @property
    def spelt_out(self) -> str:
        return f"{self.context} {self.text}".lstrip()

    def parts(self) -> list["Question"]:
        """Two if it asks two things."""
        first, *rest = _SECOND_PART.split(self.text, maxsplit=1)
        if not (rest and (first.endswith(("?", "？")) or re.search(rf"\b(?:{_ASKS})", first, re.IGNORECASE))):
            return [self]
        if len(words(rest[0])) < 2 or (first.endswith(("?", "？")) and not rest[0].endswith(("?", "？"))):
            return [self]  # Such as "Thanks", or a remark after the question.
        return [Question(first, self.earlier), in_conversation([first, rest[0]])]


def in_conversation(asked: Sequence[str]) -> Question:
    """The last of the user's questions. A chain of follow-ups goes back to the question that began it."""
    *before, last = asked
    turns, weight, later = [], _LEANING, last
    for text in [text.strip()[-_TURN_LENGTH:] for text in reversed(before) if text.strip()][:_MOST_TURNS]:
        weight *= 1 if _leans(later) else _STANDING / _LEANING
        turns.append(Turn(text, weight))
        later = text
    return Question(last, tuple(turns))


def content_words(text: str) -> list[str]:
    return [
        word
        for word in words(text)
        if (word.isupper() and len(word) > 1)
        or not any(is_stopword(fold(word), language) for language in _LANGUAGES)
    ]


def _leans(question: str) -> bool:
    count, pointer = len(content_words(question)), _POINTS_BACK.search(question)
    # After words of its own, a pronoun points at those: "Can employees use their own car?"
    return count < _FEW_WORDS or bool(
        pointer and len(content_words(question[: pointer.start()])) < _FEW_WORDS
    )
