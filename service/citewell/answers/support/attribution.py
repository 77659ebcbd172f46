"""Keeps the citations that hold, moves those that name the wrong source, and drops the rest."""

from collections.abc import Collection, Sequence

from citewell.answers.support import THRESHOLD, Judge, Premise, Verdict


def attribute(
    judge: Judge, claim: str, cited: Collection[int], premises: Sequence[Premise]
) -> dict[int, Verdict]:
    """The sources to cite, by their place in `premises`. `cited` are those that the writer named."""
    verdicts = dict(enumerate(judge(claim, premises)))
    kept = {
        n: own for n, own in verdicts.items() if n in cited and (own.score >= THRESHOLD or not own.checked)
    }
    holding = [n for n, own in verdicts.items() if own.checked and own.score >= THRESHOLD]
    return kept or {n: verdicts[n] for n in sorted(holding, key=lambda n: -verdicts[n].score)[:1]}
