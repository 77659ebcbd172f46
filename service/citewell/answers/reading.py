"""Lets models read the most promising sentences of a page, within a fixed budget of tokens.

A cross-encoder is cheap, and tells whether a sentence is on the subject. A span reader tells whether it holds
the very thing that was asked, but is easily misled. So the first sifts for the second, and both have a say.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from citewell.answers.forms import is_personal
from citewell.answers.passages import Passage, is_question, widen
from citewell.search.retrieve import Hit
from citewell_indexer.records import Chunk
from citewell_indexer.text.spans import Kind

if TYPE_CHECKING:
    from citewell_indexer.models.readers import Reader

BUDGET = 800  # Tokens for one request, whatever its page size and however long its documents.
SIFTING_COST = 0.3  # What a token costs a sifter, which is the smaller model.
_SIFTING_BUDGET = 900
_WINDOW = 450  # Tokens in one pass of the model.
_MAX_QUESTION = 300  # Characters. A long query asks its question at the end.
_MAX_TOPIC = 80
_CONSIDERED = 40
_RANK_DISCOUNT = 0.25
_NEIGHBOUR_SHARE = 0.65  # An answer often stands next to the sentence that has the query's words.

_MODEL_SHARE = 0.7  # Of a sentence's score. The rest stays with its words.
_SPREAD = 4.0  # Log-odds are flattened by this much, since the models are overconfident.
_UNREAD = -10.0  # The log-odds of a sentence that a model did not reach.
_DOUBT = -4.0  # A span reader has only ever seen prose, so it may doubt a table row but not veto it.
_ANSWERS = -1.6  # The mean log-odds from which a sentence is an answer.


class _Place(NamedTuple):
    hit: int
    ordinal: int
    sentence: int


def read(
    readers: Sequence["Reader"],
    question: str,
    hits: Sequence[Hit],
    passages: Sequence[Sequence[Passage]],
    readable: Sequence[bool],
) -> list[list[Passage]]:
    """The passages of each hit, scored again. `readers` is one model, or a sifter and then a reader."""
    question = question[-_MAX_QUESTION:]
    known = {_Place(n, p.chunk.ordinal, p.first): p for n, found in enumerate(passages) for p in found}
    candidates = list(_candidates({place: p for place, p in known.items() if readable[place.hit]}))
    known |= candidates
    budgets = [_SIFTING_BUDGET, BUDGET - int(SIFTING_COST * _SIFTING_BUDGET)] if readers[1:] else [BUDGET]
    opinions: list[dict[_Place, float]] = []
    for reader, budget in zip(readers, budgets, strict=True):
        opinions.append(
            _log_odds(reader, question, hits, _choose(reader, question, hits, candidates, budget))
        )
        candidates.sort(
            key=lambda c: -_judged(c[0], c[1], opinions).score / (1 + _RANK_DISCOUNT / 2 * c[0].hit)
        )
    # SQuAD has no "I", and a reader that was trained on it rejects good answers to such a question.
    either = is_personal(question)
    judged = [(place.hit, _judged(place, passage, opinions, either)) for place, passage in known.items()]
    result: list[list[Passage]] = [[] for _ in hits]
    for hit, passage in sorted(judged, key=lambda item: -item[1].score):
        result[hit].append(passage)
    return result


def _judged(
    place: _Place, passage: Passage, opinions: Sequence[Mapping[_Place, float]], either: bool = False
) -> Passage:
    beliefs = [1 / (1 + math.exp(-odds[place] / _SPREAD)) for odds in opinions if place in odds]
    score = _MODEL_SHARE * sum(beliefs) / len(opinions) + (1 - _MODEL_SHARE) * passage.score
    votes = [odds.get(place, _UNREAD) for odds in opinions]
    verdict = max(votes) if either else sum(votes) / len(votes)
    return replace(passage, score=score, answers=place in opinions[-1] and verdict >= _ANSWERS)


def _log_odds(
    reader: "Reader", question: str, hits: Sequence[Hit], groups: Mapping[tuple[int, int], Sequence[Passage]]
) -> dict[_Place, float]:
    from citewell_indexer.models.readers import Window

    windows = [
        Window(_topic(hits[hit], group[0].chunk), [_text(reader, passage) for passage in group])
        for (hit, _), group in groups.items()
    ]
    return {
        _Place(*key, passage.first): max(logit, _DOUBT)
        if reader.reads_together and passage.table_header
        else logit
        for (key, group), logits in zip(groups.items(), reader.read(question, windows), strict=True)
        for passage, logit in zip(group, logits, strict=True)
    }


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
    reader: "Reader",
    question: str,
    hits: Sequence[Hit],
    candidates: Sequence[tuple[_Place, Passage]],
    budget: int,
) -> dict[tuple[int, int], list[Passage]]:
    """As many candidates as the budget pays for, by chunk and in the order of the text."""
    groups: dict[tuple[int, int], list[Passage]] = {}
    sizes: dict[tuple[int, int], int] = {}
    left, asking = budget, reader.tokens(question)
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
