"""Pinned answers: what an admin has decided that a question gets, word for word."""

from dataclasses import dataclass
from datetime import datetime

from citewell_indexer.domain.acl import Acl
from citewell_indexer.text.spans import Kind


@dataclass(frozen=True)
class CitedPassage:
    """With what stood around it, by which it is known again in a later version of its document."""

    claim: int  # The index of the claim that it supports.
    start: int
    text: str
    before: str
    after: str
    headings: tuple[str, ...]


@dataclass(frozen=True)
class PinSource:
    document_id: str
    version: str  # Of the file and its parser. While that is the same, the text need not be read.
    text_hash: str
    passages: tuple[CitedPassage, ...]


@dataclass(frozen=True)
class PinnedClaim:
    text: str
    before: str
    after: str
    kind: Kind | None  # Of the block that it quotes. None if the admin wrote it.


@dataclass(frozen=True)
class Pin:
    id: str
    questions: tuple[str, ...]  # Wordings of one question.
    claims: tuple[PinnedClaim, ...]
    sources: tuple[PinSource, ...]
    readers: Acl | None  # Its own. A reader must also be able to read each source.
    author: str
    update_time: datetime

    @property
    def answer(self) -> str:
        return "".join(claim.before + claim.text + claim.after for claim in self.claims)

    @property
    def is_written(self) -> bool:
        return all(claim.kind is None for claim in self.claims)
