"""A question in its conversation, and in its parts. Only the user's own words go into it."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from citewell_indexer.text.stopwords import is_stopword
from citewell_indexer.text.words import fold, words

# What the turn before counts for, by whether this one leans on it. The turn itself counts 1.
_LEANING, _STANDING = 0.6, 0.3
_MOST_TURNS, _TURN_LENGTH = 4, 300
_FEW_WORDS = 3  # That carry meaning. After more, a pronoun points at those.
_LANGUAGES = ("en", "de", "fr", "es", "zh", "ja")
_POINTS_BACK = re.compile(
    r"^\W*(?:and|but|also|or|so|then|what about|how about|what if|und|aber|was ist mit|et|mais|y|pero|а|и"
    r"|(?:where |when )?(?:for|in|on|at|with|without|during|after|before))\b(?=(?:\W+\w+){0,7}\W*$)"
    r"|^那|^それでは"
    # "It is possible to" and "this year" point at nothing that was said.
    r"|\b(?:(?<!is )(?-i:[Ii]t)(?! is |'s | take)|its|they|them|their|he|she|his|her"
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
_NAMES_ITS_SUBJECT = re.compile(r"\W*(?:what|who)(?: is| are| was|'s) (?!the\b)\w", re.IGNORECASE)
# One question about two things that are named alike: "... for my laptop and my phone?"
_THING = r"(?:[\w-]+ ){0,3}[\w-]+"
_TWO_THINGS = re.compile(
    rf"(?P<start>.* )(?P<one>(?P<word>my|our|in|on|for|at|to|an?|another) {_THING}),? (?:and|vs\.?|versus) "
    rf"(?P<other>(?P=word) {_THING})(?P<end>\??)"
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
        # What follows a question mark may be only thanks, or a remark.
        if rest and _asks(first) and _asks(rest[0]) and words(rest[0])[1:]:
            return [Question(first, self.earlier), in_conversation([first, rest[0]])]
        if (pair := len(self.text) <= _TURN_LENGTH and _TWO_THINGS.fullmatch(self.text)) and _asks(self.text):
            return [
                Question(pair["start"] + pair[thing] + pair["end"], self.earlier)
                for thing in ("one", "other")
            ]
        return [self]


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


def is_question(text: str) -> bool:
    return text.endswith(("?", "？", "؟"))


def _asks(text: str) -> bool:
    return is_question(text.strip()) or bool(re.search(rf"\b(?:{_ASKS})", text, re.IGNORECASE))


def _leans(question: str) -> bool:
    """Whether it lacks a subject of its own, as far as its words tell."""
    if pointer := _POINTS_BACK.search(question):
        before = len(content_words(question[: pointer.start()]))
        # "Can employees use their own car?" and "I lost my laptop, how do I report it?" stand alone.
        return before < (1 if pointer[0].lower() in ("its", "their", "his", "her") else _FEW_WORDS)
    return _asks(question) and len(content_words(question)) <= 1 and not _NAMES_ITS_SUBJECT.match(question)
