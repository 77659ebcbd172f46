"""Extractive answers and segments."""

from collections.abc import Sequence
from dataclasses import dataclass

from citewell.answers.extract.passages import Passage, distinct, join, widen
from citewell.search.neighbours import Neighbours
from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.text.spans import Kind

_ANSWER_SHARE = 0.4  # Of the best answer's score. Below it a sentence merely shares a word with the query.
_CLOSE_CALL = 0.2  # A lead in score below which the models may well have picked the wrong one of two.


@dataclass(frozen=True)
class Segment:
    chunk: Chunk
    score: float
    neighbours: Neighbours = Neighbours()  # noqa: RUF009 (it is frozen)


def choose_answers(passages: Sequence[Passage], limit: int) -> list[Passage]:
    if not limit:
        return []
    statements = [p for p in passages if p.sentences[0].kind not in (Kind.HEADING, Kind.TABLE_HEADER)]
    usable = statements or passages
    if usable[1:] and usable[1].was_read and usable[0].score - usable[1].score < _CLOSE_CALL:
        # Often one sentence has the question's words, and its neighbour has the answer.
        usable = [join(usable[0], usable[1]), *usable[1:]]
    strong = (passage for passage in usable if passage.score >= _ANSWER_SHARE * usable[0].score)
    return distinct(map(widen, strong), limit)


def choose_segments(hit: Hit, passages: Sequence[Passage], limit: int) -> list[Segment]:
    """The chunks that hold the best passages."""
    if not limit:
        return []
    best: dict[int, Segment] = {}
    for passage in passages:
        best.setdefault(passage.chunk.ordinal, Segment(passage.chunk, passage.score))
    if not best and hit.chunks:
        # The title or the metadata matched. LangChain drops a result that has no segment.
        return [Segment(min(hit.chunks, key=lambda chunk: chunk.ordinal), 0.0)]
    return list(best.values())[:limit]
