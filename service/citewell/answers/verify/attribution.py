"""Keeps the citations that hold, moves those that name the wrong source, and drops the rest."""

from collections.abc import Collection, Mapping, Sequence

from citewell.answers.verify import THRESHOLD, Judge, Premise, Verdict


def attribute(
    judge: Judge, claim: str, cited: Collection[int], premises: Sequence[Premise]
) -> dict[int, Verdict]:
    """The sources to cite, by their place in `premises`. `cited` are those that the writer named."""

    def judged(places: Sequence[int]) -> dict[int, Verdict]:
        return dict(zip(places, judge(claim, [premises[n] for n in places]), strict=True)) if places else {}

    # The cited ones go first and alone: most hold, and the rest then cost nothing.
    named = judged([n for n in range(len(premises)) if n in cited])
    kept = {n: own for n, own in named.items() if _holds(own) or not own.checked}
    if len(kept) < len(named):
        kept = _together(judge, claim, named, premises) | kept
    if kept:
        return dict(sorted(kept.items()))
    others = judged([n for n in range(len(premises)) if n not in cited])
    holding = [n for n, own in others.items() if _holds(own)]
    return {n: others[n] for n in sorted(holding, key=lambda n: -others[n].score)[:1]}


def _together(
    judge: Judge, claim: str, named: Mapping[int, Verdict], premises: Sequence[Premise]
) -> dict[int, Verdict]:
    """The sources that each support a part, found by judging their closest sentences as one premise."""
    sources = [n for n, own in named.items() if own.checked and own.sentences]
    if len(sources) < 2:
        return {}
    origins = [(n, place) for n in sources for place in named[n].sentences]
    pooled = Premise(
        "; ".join(dict.fromkeys(filter(None, (premises[n].topic for n in sources)))),
        [premises[n].sentences[place] for n, place in origins],
        premises[sources[0]].language,
    )
    [verdict] = judge(claim, [pooled])
    used = [origins[place] for place in verdict.sentences]
    parts = {n: Verdict(verdict.score, tuple(place for own, place in used if own == n)) for n, _ in used}
    # One source that holds only under another's title has not been shown to hold.
    return parts if _holds(verdict) and len(parts) > 1 else {}


def _holds(verdict: Verdict) -> bool:
    return verdict.checked and verdict.score >= THRESHOLD
