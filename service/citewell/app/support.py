"""Chooses what checks citations, and does without a model that is missing."""

from collections.abc import Sequence

from citewell.answers.support import Judge, Premise, Verdict
from citewell.app.installation import Installation, Warn
from citewell_indexer.text.words import fold, words


def judge(installation: Installation, warn: Warn) -> Judge:
    def by_overlap(claim: str, premises: Sequence[Premise], /) -> list[Verdict]:
        said = set(map(fold, words(claim)))
        shares = (
            [len(said & set(map(fold, words(s)))) / (len(said) or 1) for s in p.sentences] for p in premises
        )
        return [Verdict(max(own), (own.index(max(own)),)) if own else Verdict(0.0) for own in shares]

    return by_overlap
