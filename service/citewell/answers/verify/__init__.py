"""Whether a source supports a claim, and with which of its sentences."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

THRESHOLD = 0.6  # Scores are calibrated so that this is where a citation starts to hold.


class Premise(NamedTuple):
    """One source, as the writer saw it."""

    topic: str  # Its title and heading. They help in reading, but are no evidence.
    sentences: Sequence[str]
    language: str


class Verdict(NamedTuple):
    score: float  # In [0, 1].
    sentences: tuple[int, ...] = ()  # The premise's evidence, in order. Below THRESHOLD, what came closest.
    checked: bool = True  # False if the two are in different languages, and the score means nothing.


class Judge(Protocol):
    def __call__(self, claim: str, premises: Sequence[Premise], /) -> list[Verdict]:
        """One for each premise."""
