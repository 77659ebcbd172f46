"""Scores evidence with an entailment model, in a fixed number of passes for each claim."""

import math
from collections.abc import Callable, Mapping, Sequence

from citewell.answers.verify import THRESHOLD, Verdict
from citewell.answers.verify.evidence import Evidence
from citewell.answers.verify.overlap import FAILED

Entails = Callable[[Sequence[str], str], list[float]]  # Texts and a claim, to log-odds.

MOST_PASSES = 6
_MOST_SOURCES = 4
_LONGEST = 600  # Characters of one sentence. With no limit, a long one would push the others out.
# The model's odds are moved by how much of the claim the evidence covers, and then tempered. The cut was
# chosen on benchmarks/citations/development.jsonl.
_COVERAGE_WEIGHT, _CUT, _TEMPERATURE = 4.0, 1.0, 2.0
_PLAIN_DENIAL = 0.75  # Less like the source than this, a claim's negation is left to the model.


def by_entailment(
    entails: Entails, candidates: Mapping[int, tuple[Evidence, Evidence]]
) -> dict[int, Verdict]:
    """Verdicts on the likeliest candidates. Each is a source's closest sentences, and a wider choice."""
    reader = _Reader(entails)
    likeliest = _likeliest({n: cover for n, (cover, _) in candidates.items()})
    best = {n: candidates[n][0] for n in likeliest}
    reader.read(list(best.values()))
    for n in likeliest:
        cover, wide = candidates[n]
        # More sentences must not undo a failed check: they would bring the figures of other rows.
        if reader.score(cover) < THRESHOLD and _is_sound(cover):
            best[n] = max(cover, wide, key=reader.score)
        if reader.score(best[n]) >= THRESHOLD:
            best[n] = _shrink(reader, best[n])
    return {n: Verdict(reader.score(own), tuple(sorted(own.places))) for n, own in best.items()}


class _Reader:
    def __init__(self, entails: Entails) -> None:
        self._entails = entails
        self._odds: dict[str, float] = {}

    def read(self, batch: Sequence[Evidence]) -> None:
        unread = [text for text in dict.fromkeys(map(_text, batch)) if text not in self._odds]
        if texts := unread[: MOST_PASSES - len(self._odds)]:
            self._odds.update(zip(texts, self._entails(texts, _readable(batch[0].claim.text)), strict=True))

    def score(self, evidence: Evidence) -> float:
        """0 for what there was no pass left to read."""
        self.read([evidence])
        if (odds := self._odds.get(_text(evidence))) is None:
            return 0.0
        margin = (odds + _COVERAGE_WEIGHT * evidence.coverage - _CUT) / _TEMPERATURE
        score = THRESHOLD / (THRESHOLD + (1 - THRESHOLD) * math.exp(-margin))
        return score if _is_sound(evidence) else score * FAILED


def _likeliest(covers: Mapping[int, Evidence]) -> list[int]:
    ranked = sorted(covers, key=lambda n: -covers[n].coverage)[: 4 * _MOST_SOURCES]
    return sorted(ranked, key=lambda n: not covers[n].has_numbers)[:_MOST_SOURCES]


def _shrink(reader: _Reader, evidence: Evidence) -> Evidence:
    """Drops the sentences that the claim holds without, the least telling first."""
    for place in reversed(evidence.places):
        smaller = evidence.without(place)
        # The model overlooks half of a long claim, so it is not asked about a sentence that has that half.
        if (
            smaller.places
            and evidence.coverage - smaller.coverage < 0.3
            and reader.score(smaller) >= THRESHOLD
        ):
            evidence = smaller
    return evidence


def _is_sound(evidence: Evidence) -> bool:
    return evidence.has_numbers and evidence.opposition < _PLAIN_DENIAL


def _text(evidence: Evidence) -> str:
    topic = evidence.source.topic.text[:_LONGEST] if evidence.uses_topic else ""
    body = " ".join(_readable(sentence.text[:_LONGEST]) for sentence in evidence.sentences)
    return f"{topic}: {body}" if topic else body


def _readable(text: str) -> str:
    """The model was trained on prose, and takes a table's rows better as sentences."""
    return text.replace(" | ", ", ") + "." if " | " in text else text
