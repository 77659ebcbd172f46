"""Extractive answers and segments."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from citewell.answers.extract.candidates import Candidate
from citewell.answers.extract.lexical import ScoredSentence
from citewell.answers.extract.passages import Passage, is_question, leans_back, length_of
from citewell.search.neighbours import Neighbours
from citewell.search.retrieve import Hit
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.text.spans import Kind

_MAX_LENGTH = 500
# Leads in log-odds. Within the first, the models may well have picked the wrong one of two sentences.
_CLOSE_CALL, _FAR_BEHIND = 3.0, 4.0


@dataclass(frozen=True)
class Segment:
    chunk: Chunk
    score: float
    neighbours: Neighbours = Neighbours()  # noqa: RUF009 (it is frozen)


def choose_answers(candidates: Sequence[Candidate], limit: int, ids: Collection[str]) -> list[Passage]:
    """A sentence or two each, from a result's best passages. A record's `ids` are no answer."""
    scores: dict[Passage, float] = {}
    for candidate in candidates[: 2 * limit]:
        for at, score in zip(candidate.passage.indexes, candidate.sentence_scores, strict=True):
            sentence = Passage(candidate.passage.section, range(at, at + 1))
            asks = sentence.sentences[0].kind is Kind.TABLE_HEADER or is_question(sentence.text)
            if sentence.text not in ids:
                scores.setdefault(sentence, score + candidate.score / 2 - _FAR_BEHIND * asks)
    ranked = sorted(scores, key=lambda sentence: -scores[sentence])
    answers: list[Passage] = []
    for sentence in ranked:
        lead = scores[ranked[0]] - scores[sentence]
        if len(answers) == limit or lead > _FAR_BEHIND:
            break
        rivals = (
            []
            if answers
            else [other for other in ranked[1:2] if scores[sentence] - scores[other] < _CLOSE_CALL]
        )
        answer = _widened(sentence, rivals)
        if not any(answer.overlaps(other.span) or answer.text == other.text for other in answers):
            answers.append(answer)
    return answers


def choose_segments(hit: Hit, sentences: Sequence[ScoredSentence], limit: int) -> list[Segment]:
    """The chunks that hold the best sentences."""
    if not limit:
        return []
    best: dict[int, Segment] = {}
    for sentence in sentences:
        best.setdefault(sentence.chunk.ordinal, Segment(sentence.chunk, sentence.score))
    if not best and hit.chunks:
        # The title or the metadata matched. LangChain drops a result that has no segment.
        return [Segment(min(hit.chunks, key=lambda chunk: chunk.ordinal), 0.0)]
    return list(best.values())[:limit]


def _widened(sentence: Passage, rivals: Sequence[Passage]) -> Passage:
    """With what it opens, with a rival beside it in its paragraph, or with the sentence that it leans on."""
    section, at = sentence.section, sentence.indexes.start
    beside = [rival.indexes.start for rival in rivals if rival.section is section]
    wider = []
    if sentence.text.endswith((":", "：")) and at + 1 < len(section.sentences):
        step = 2 if section.sentences[at + 1].kind is Kind.TABLE_HEADER else 1
        wider.append(range(at, min(at + step + 1, len(section.sentences))))
    if at + 1 in beside and not section.sentences[at + 1].opens_block:
        wider.append(range(at, at + 2))
    if not sentence.sentences[0].opens_block and (at - 1 in beside or leans_back(section, at)):
        wider.append(range(at - 1, at + 1))
    return next((Passage(section, own) for own in wider if length_of(section, own) <= _MAX_LENGTH), sentence)
