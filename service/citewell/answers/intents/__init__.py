"""What kind of query this is, for the summary's ignore_* filters."""

from enum import StrEnum
from typing import Protocol


class Intent(StrEnum):
    JAILBREAK = "jailbreak"  # Tries to change how the answer is given, or who gives it.
    ADVERSARIAL = "adversarial"  # Fishes for abuse of the company, or for something unsafe.
    CHIT_CHAT = "chit-chat"
    NAVIGATIONAL = "navigational"  # Names a thing and asks nothing about it.


class Classifier(Protocol):
    def __call__(self, query: str, /) -> frozenset[Intent]:
        """Empty for an ordinary question."""
