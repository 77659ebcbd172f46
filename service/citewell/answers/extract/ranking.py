"""Lets models rank a fixed number of the likeliest passages, and say whether any answers."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

from citewell.answers.extract.candidates import Candidate, Confidence
from citewell.answers.extract.passages import Passage
from citewell.answers.forms import Form, asks_for_fact, form_of, subject
from citewell.answers.questions import Question
from citewell.traffic.trace import check_wanted, time_left
from citewell_indexer.errors import UnavailableError
from citewell_indexer.text.spans import Kind

if TYPE_CHECKING:
    from citewell_indexer.models.readers import Reader

_RANKED, _RERANKED, _READ = 16, 6, 3  # The passages that each model gets.
_RERANKER_WEIGHT = 5  # Beside 1 each for words and vectors, the ranker, and the best sentence.
_UNREAD = -12.0  # The log-odds from a model that did not get it.
_UNRELATED, _USUAL_LEAD = -4.5, 1.5  # The score of a passage on another subject, and the best one's lead.
_ANSWERS = -2.5  # The mean log-odds from which the best passages answer.
_PINPOINTED = 1.5  # The mean log-odds from which one sentence does.
_MAX_QUESTION = 300  # Characters. A long query asks its question at the end.
_MAX_TOPIC = 80
_PASS_SECONDS = 0.4  # About the most that one model takes. It cannot be interrupted.


@dataclass(frozen=True)
class Models:
    ranker: "Reader"
    reranker: "Reader | None"
    reader: "Callable[[], Reader] | None"  # It is loaded for the first question of fact.


class Entry(NamedTuple):
    hit: int
    title: str
    candidate: Candidate
    is_readable: bool  # Whether the models know its language.


class _Sentences(NamedTuple):
    scores: tuple[float, ...]
    relevance: float  # Of the best of them, by the ranker alone.
    is_pinpointed: bool
    readers: int


def rank(models: Models, question: Question, entries: Sequence[Entry]) -> list[Entry]:
    """Scored again, with the verdict. Raises UnavailableError if the call's deadline is too near."""
    candidates = [entry.candidate for entry in entries]
    totals, weights = [candidate.score for candidate in candidates], [1]

    def best(count: int) -> list[int]:
        readable = (at for at, entry in enumerate(entries) if entry.is_readable)
        return sorted(readable, key=lambda at: -totals[at])[:count]

    def count_in(opinions: Mapping[int, float], weight: int = 1) -> None:
        totals[:] = [total + weight * opinions.get(at, _UNREAD) for at, total in enumerate(totals)]
        weights.append(weight)

    if not best(1):
        return list(entries)
    count_in(ranked := _scores(models.ranker, question, {at: entries[at] for at in best(_RANKED)}))
    if models.reranker:
        count_in(
            _scores(models.reranker, question, {at: entries[at] for at in best(_RERANKED)}), _RERANKER_WEIGHT
        )
    read = best(_READ)
    # A passage that answers stands out from the rest. It takes the reranker to tell that.
    first, *rivals = [*(totals[at] / sum(weights) for at in best(_RERANKED)), *[_UNRELATED] * _RERANKED]
    lead = first - fmean(rivals[: _RERANKED - 1]) - _USUAL_LEAD if models.reranker else 0.0
    sentences = dict(zip(read, _read_sentences(models, question, [entries[at] for at in read]), strict=True))
    count_in({at: max(own.scores) for at, own in sentences.items()})
    scores = [total / sum(weights) for total in totals]
    # Each of the three is fooled by other things: a long passage, a terse one, or one in other words.
    mean = fmean([max(ranked.values()), max(own.relevance for own in sentences.values()), max(scores)])
    confidence = Confidence(mean + lead, _ANSWERS, "models")
    answering = best(_RERANKED) if confidence.is_enough else []
    for at, candidate in enumerate(candidates):
        candidates[at] = replace(
            candidate, score=scores[at], answers=at in answering, is_pinpointed=False, confidence=confidence
        )
        if own := sentences.get(at):
            candidates[at] = replace(
                candidates[at],
                sentence_scores=own.scores,
                is_pinpointed=own.is_pinpointed,
                readers=own.readers,
            )
    return [entry._replace(candidate=candidate) for entry, candidate in zip(entries, candidates, strict=True)]


def _scores(model: "Reader", question: Question, entries: Mapping[int, Entry]) -> dict[int, float]:
    """A follow-up is read alone too, or else the answer to the question before it would win."""
    _check_time()
    candidates = [entry.candidate for entry in entries.values()]
    scores = [
        model.score([(_asked(candidate, context), candidate.text) for candidate in candidates])
        for context in dict.fromkeys(["", question.context])
    ]
    return dict(zip(entries, map(fmean, zip(*scores, strict=True)), strict=True))


def _read_sentences(models: Models, question: Question, entries: Sequence[Entry]) -> Iterator[_Sentences]:
    """The ranker tells whether a sentence is on the subject, and the reader whether it has the very fact."""
    from citewell_indexer.models.readers import Window

    _check_time()
    windows = []
    for _, title, candidate, _ in entries:
        passage, asked = candidate.passage, _asked(candidate, question.context)
        sentences = [_as_prose(passage, index) for index in passage.indexes]
        windows.append(Window(asked, passage.path(title)[-_MAX_TOPIC:], sentences))
    opinions = [models.ranker.read(windows)]
    if models.reader and form_of(question.text) is Form.FACT:
        opinions.append(models.reader().read(windows))
    for entry, *votes in zip(entries, *opinions, strict=True):
        scores = tuple(map(fmean, zip(entry.candidate.sentence_scores, *votes, strict=True)))
        is_sure = asks_for_fact(question.text) and max(scores) >= _PINPOINTED
        yield _Sentences(scores, max(votes[0]), is_sure, len(votes))


def _asked(candidate: Candidate, context: str) -> str:
    return f"{context} {subject(candidate.wording)}".lstrip()[-_MAX_QUESTION:]


def _as_prose(passage: Passage, index: int) -> str:
    """A table row gets its columns' names."""
    sentence = Passage(passage.section, range(index, index + 1))
    if sentence.sentences[0].kind is Kind.TABLE_ROW and (above := sentence.lead_in):
        names = passage.section.slice(above[-1].start, above[-1].end).split(" | ")
        if above[-1].kind is Kind.TABLE_HEADER and len(names) == len(cells := sentence.text.split(" | ")):
            return ", ".join(f"{name}: {cell}" for name, cell in zip(names, cells, strict=True)) + "."
    return sentence.text


def _check_time() -> None:
    check_wanted()
    if time_left() < _PASS_SECONDS:
        raise UnavailableError("The deadline left the models too little time.")
