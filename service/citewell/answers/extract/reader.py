"""Lets models read the most promising sentences of a page, within a fixed budget of tokens.

A cross-encoder is cheap, and tells whether a sentence is on the subject. A span reader tells whether it holds
the very thing that was asked, but is easily misled. So the first sifts for the second, and both have a say.
"""

import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from citewell.answers.extract.hits import AnyHit
from citewell.answers.extract.lexical import RELATED_SIMILARITY
from citewell.answers.extract.passages import Passage, is_question, widen
from citewell.answers.forms import is_personal
from citewell.traffic.trace import check_wanted, time_left
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.errors import UnavailableError
from citewell_indexer.text.spans import Kind

if TYPE_CHECKING:
    from citewell_indexer.models.readers import Reader

BUDGET = 800  # Tokens for one request, whatever its page size and however long its documents.
SIFTING_COST = 0.3  # What a token costs a sifter, which is the smaller model.
_SIFTING_BUDGET = 900
_SECOND_LOOK = 130
_WINDOW = 384  # Tokens in one pass. SQuAD readers are trained on no more, and are blind to what lies beyond.
_MAX_QUESTION = 300  # Characters. A long query asks its question at the end.
_PASS_SECONDS = 0.2  # About the most that one model takes of the budget. It cannot be interrupted.
_MAX_TOPIC = 80
_CONSIDERED = 40
_RANK_DISCOUNT = 0.25
_NEIGHBOUR_SHARE = 0.65  # An answer often stands next to the sentence that has the query's words.

_MODEL_SHARE = 0.7  # Of a sentence's score. The rest stays with its words.
_SPREAD = 4.0  # Log-odds are flattened by this much, since the models are overconfident.
_UNREAD = -10.0  # The log-odds of a sentence that a model did not reach.
_DOUBT = -4.0  # A span reader has only ever seen prose, so it may doubt a table row but not veto it.
_ANSWERS = -1.6  # The mean log-odds from which a sentence is an answer.
_OFF_TOPIC = 4.0  # What a sentence loses of them when its chunk is far from the query in meaning.


class _Place(NamedTuple):
    hit: int
    ordinal: int
    sentence: int


def read(
    readers: Sequence["Reader"],
    question: str,
    hits: Sequence[AnyHit],
    passages: Sequence[Sequence[Passage]],
    readable: Sequence[bool],
) -> list[list[Passage]]:
    """The passages of each hit, scored again. `readers` is one model, or a sifter and then a reader.

    Raises UnavailableError if the call's deadline is too near.
    """
    question = question[-_MAX_QUESTION:]
    known = {_Place(n, p.chunk.ordinal, p.first): p for n, found in enumerate(passages) for p in found}
    candidates = list(_candidates({place: p for place, p in known.items() if readable[place.hit]}))
    known |= candidates
    after_sifting = BUDGET - int(SIFTING_COST * _SIFTING_BUDGET) - _SECOND_LOOK
    budgets = [_SIFTING_BUDGET, after_sifting] if readers[1:] else [BUDGET]
    opinions: list[dict[_Place, float]] = []
    for reader, budget in zip(readers, budgets, strict=True):
        opinions.append(
            _log_odds(reader, question, hits, _choose(reader, question, hits, candidates, budget))
        )
        candidates.sort(key=lambda c: -_score(c[0], c[1], opinions) / (1 + _RANK_DISCOUNT / 2 * c[0].hit))
    answers = _answers(readers, question, hits, known, opinions)
    result: list[list[Passage]] = [[] for _ in hits]
    for place, passage in known.items():
        score = _score(place, passage, opinions)
        result[place.hit].append(
            replace(passage, score=score, answers=place in answers, was_read=place in opinions[0])
        )
    return [sorted(found, key=lambda passage: -passage.score) for found in result]


def _score(place: _Place, passage: Passage, opinions: Sequence[Mapping[_Place, float]]) -> float:
    beliefs = [1 / (1 + math.exp(-odds[place] / _SPREAD)) for odds in opinions if place in odds]
    return _MODEL_SHARE * sum(beliefs) / len(opinions) + (1 - _MODEL_SHARE) * passage.score


def _answers(
    readers: Sequence["Reader"],
    question: str,
    hits: Sequence[AnyHit],
    known: Mapping[_Place, Passage],
    opinions: Sequence[Mapping[_Place, float]],
) -> set[_Place]:
    """The sentences that answer the question. None does if the best of them fails a second look."""
    # SQuAD has no "I", and a reader that was trained on it rejects good answers to such a question.
    combine = max if is_personal(question) else fmean

    def verdict(place: _Place, last_vote: float) -> float:
        votes = [*(odds.get(place, _UNREAD) for odds in opinions[:-1]), last_vote]
        far = hits[place.hit].similarities.get(place.ordinal, 1.0) < RELATED_SIMILARITY
        return combine(votes) - _OFF_TOPIC * far

    verdicts = {place: verdict(place, vote) for place, vote in opinions[-1].items()}
    if readers[1:] and verdicts:
        # The reader saw it among sentences picked from all over its chunk, and those sway it either way.
        best = max(verdicts, key=lambda place: verdicts[place])
        groups = _choose(readers[-1], question, hits, _in_context(best, known[best]), _SECOND_LOOK)
        again = _log_odds(readers[-1], question, hits, groups)
        if best in again:
            verdicts[best] = verdict(best, (opinions[-1][best] + max(again.values())) / 2)
        if verdicts[best] < _ANSWERS:
            return set()
    return {place for place, odds in verdicts.items() if odds >= _ANSWERS}


def _in_context(place: _Place, passage: Passage) -> list[tuple[_Place, Passage]]:
    """A sentence, and the one before it in its paragraph."""
    index = place.sentence - 1
    before = Passage(passage.chunk, index, index, 0.0)
    if index < 0 or passage.sentences[0].opens_block or is_question(before.text):
        return [(place, passage)]
    return [(place, passage), (place._replace(sentence=index), before)]


def _log_odds(
    reader: "Reader",
    question: str,
    hits: Sequence[AnyHit],
    groups: Mapping[tuple[int, int], Sequence[Passage]],
) -> dict[_Place, float]:
    from citewell_indexer.models.readers import Window

    check_wanted()
    if time_left() < _PASS_SECONDS:
        raise UnavailableError("The deadline left the models too little time.")
    if reader.reads_together and not is_question(question):
        question += "?"  # As in all that it was trained on.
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
    hits: Sequence[AnyHit],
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


def _topic(hit: AnyHit, chunk: Chunk) -> str:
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
