"""Positions in a text. All offsets count code points, and an end is exclusive."""

from dataclasses import dataclass
from enum import IntEnum
from functools import partial
from typing import NamedTuple


class Span(NamedTuple):
    start: int
    end: int


new_span = partial(tuple.__new__, Span)  # From a pair. It is twice as quick as the constructor.


class Kind(IntEnum):
    """What a block is. The numbers are stored, so they never change."""

    PARAGRAPH = 0
    HEADING = 1
    LIST_ITEM = 2
    TABLE_ROW = 3
    TABLE_HEADER = 4
    CODE = 5
    COMMENT = 6  # Someone's remark on the document, which is not the document's own statement.


@dataclass(frozen=True, slots=True)
class Block:
    """A structural unit of a document's text, with no white space at either end."""

    start: int
    end: int
    kind: Kind = Kind.PARAGRAPH
    page: int | None = None  # From 1. The one on which it starts.
    level: int = 0  # Of a heading: 1 is the outermost.
    anchor: str = ""  # Of a heading: the fragment of a URL that leads to it.


def trim(text: str, start: int, end: int) -> Span:
    """The span without white space at its ends."""
    while start < end and text[start].isspace():
        start += 1
    while end > start and text[end - 1].isspace():
        end -= 1
    return Span(start, end)
