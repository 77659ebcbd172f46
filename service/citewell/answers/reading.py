"""Lets a model read the most promising sentences of a page, within a fixed budget of tokens."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from citewell.answers.passages import Passage, is_question, widen
from citewell.search.retrieve import Hit
from citewell_indexer.records import Chunk
from citewell_indexer.text.spans import Kind

if TYPE_CHECKING:
    from citewell_indexer.models.readers import Reader

BUDGET = 800  # Tokens for one request, whatever its page size and however long its documents.
_WINDOW = 450  # Tokens in one pass of the model.
_MAX_QUESTION = 300  # Characters. A long query asks its question at the end.
_MAX_TOPIC = 80
_CONSIDERED = 40
_RANK_DISCOUNT = 0.25
_NEIGHBOUR_SHARE = 0.65  # An answer often stands next to the sentence that has the query's words.


class _Calibration(NamedTuple):
    centre: float  # The log-odds at which a sentence counts as half right.
    spread: float
    answers: float  # The log-odds from which it is an answer.
    share: float  # The model's part of the score. The rest stays with the words.


_SPANS = _Calibration(centre=0.0, spread=5.0, answers=0.0, share=0.6)
_SENTENCES = _Calibration(centre=0.0, spread=4.0, answers=-2.0, share=0.6)


class _Place(NamedTuple):
    hit: int
    ordinal: int
    sentence: int


def read(
    reader: "Reader",
    question: str,
    hits: Sequence[Hit],
    passages: Sequence[Sequence[Passage]],
    readable: Sequence[bool],
) -> list[list[Passage]]:
    """The passages of each hit, scored again. What the budget did not reach keeps its order, lower down."""
    from citewell_indexer.models.readers import Window

    question = question[-_MAX_QUESTION:]
    known = {_Place(n, p.chunk.ordinal, p.first): p for n, found in enumerate(passages) for p in found}
    groups = _choose(
        reader, question, hits, list(_candidates({at: p for at, p in known.items() if readable[at.hit]}))
    )
    windows = [
        Window(_topic(hits[hit], group[0].chunk), [_text(reader, passage) for passage in group])
        for (hit, _), group in groups.items()
    ]
    scale = _SPANS if reader.reads_together else _SENTENCES
    scored = {
        place: replace(p, score=(1 - scale.share) * p.score, answers=False) for place, p in known.items()
    }
    for ((hit, ordinal), group), odds in zip(groups.items(), reader.read(question, windows), strict=True):
        for passage, logit in zip(group, odds, strict=True):
            belief = 1 / (1 + math.exp((scale.centre - logit) / scale.spread))
            score = scale.share * belief + (1 - scale.share) * passage.score
            scored[_Place(hit, ordinal, passage.first)] = replace(
                passage, score=score, answers=logit >= scale.answers
            )
    result: list[list[Passage]] = [[] for _ in hits]
    for place, passage in sorted(scored.items(), key=lambda item: -item[1].score):
        result[place.hit].append(passage)
    return result


def _candidates(known: dict[_Place, Passage]) -> Iterator[tuple[_Place, Passage]]:
    """Statements in the order in which they are worth reading."""
    worth = {place: passage.score / (1 + _RANK_DISCOUNT * place.hit) for place, passage in known.items()}
    found = dict(known)
    for place in sorted(worth, key=lambda place: -worth[place])[:3]:
        chunk, own = known[place].chunk, known[place].score / (1 + _RANK_DISCOUNT * place.hit)
        for index in (place.sentence + 1, place.sentence - 1):
            if (
                0 <= index < len(chunk.sentences)
                and not chunk.sentences[max(index, place.sentence)].opens_block
            ):
                near = place._replace(sentence=index)
                found.setdefault(near, Passage(chunk, index, index, 0.0))
                worth[near] = max(worth.get(near, 0.0), _NEIGHBOUR_SHARE * own)
    for place in sorted(worth, key=lambda place: -worth[place])[:_CONSIDERED]:
        passage = found[place]
        if passage.sentences[0].kind not in (Kind.HEADING, Kind.TABLE_HEADER) and not is_question(
            passage.text
        ):
            yield place, passage


def _choose(
    reader: "Reader", question: str, hits: Sequence[Hit], candidates: Sequence[tuple[_Place, Passage]]
) -> dict[tuple[int, int], list[Passage]]:
    """As many candidates as the budget pays for, by chunk and in the order of the text."""
    groups: dict[tuple[int, int], list[Passage]] = {}
    sizes: dict[tuple[int, int], int] = {}
    left, asking = BUDGET, reader.tokens(question)
    for place, passage in candidates:
        key = place.hit, place.ordinal
        cost = reader.tokens(_text(reader, passage))
        if key not in groups or not reader.reads_together:
            cost += asking + reader.tokens(_topic(hits[place.hit], passage.chunk))
        else:
            cost -= 1  # It joins a pass, so it needs none of the marks that were counted around it.
        size = sizes.get(key, 0) + cost
        if cost <= left and (size <= _WINDOW or not reader.reads_together):
            groups.setdefault(key, []).append(passage)
            sizes[key], left = size, left - cost
    return {key: sorted(group, key=lambda passage: passage.first) for key, group in groups.items()}


def _topic(hit: Hit, chunk: Chunk) -> str:
    return ", ".join(filter(None, dict.fromkeys([hit.document.title, *chunk.headings[-1:]])))[-_MAX_TOPIC:]


def _text(reader: "Reader", passage: Passage) -> str:
    """The sentence as the model should see it: with whatever gives it its meaning."""
    chunk, sentence = passage.chunk, passage.sentences[0]
    if header := passage.table_header:
        names, cells = chunk.slice(header.start, header.end).split(" | "), passage.text.split(" | ")
        if len(names) == len(cells):
            return ", ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True)) + "."
    if passage.first:
        before = chunk.sentences[passage.first - 1]
        if is_question(chunk.slice(before.start, before.end)):
            return chunk.slice(before.start, sentence.end)
    return passage.text if reader.reads_together else widen(passage).text
