"""The figures of `citewell search --explain`, as JSON and as lines of text."""

from collections.abc import Iterator
from itertools import groupby
from typing import Any

from citewell.app.query.search import SearchResults
from citewell.search.retrieve import Hit

Json = dict[str, Any]


def explain_search(found: SearchResults) -> Json:
    """Each part of the question has a verdict, from the passage that did best."""
    candidates = sorted((own for source in found.sources for own in source.candidates), key=lambda c: c.part)
    best = (
        max(group, key=lambda c: c.confidence.score) for _, group in groupby(candidates, lambda c: c.part)
    )
    verdicts = [
        {
            "question": candidate.question.text,
            "answered": candidate.confidence.is_enough,
            "score": candidate.confidence.score,
            "threshold": candidate.confidence.threshold,
            "judgedBy": candidate.confidence.judged_by,
        }
        for candidate in best
    ]
    return {
        "verdicts": [] if found.pinned else verdicts,
        "pinned": bool(found.pinned),
        "controls": list(found.control_ids),
    }


def explain_hit(hit: Hit) -> Json:
    """A score is None if ranking had none."""
    explanation = hit.explanation
    assert explanation
    return {
        "matchedTerms": [
            {"term": term} | ({"foundAs": found_as} if found_as else {})
            for term, found_as in explanation.terms
        ],
        "keywordScore": explanation.scores.keyword,
        "vectorScore": explanation.scores.vector,
        "exactIdentifier": explanation.scores.is_exact,
        "relevance": hit.relevance,
        "boosts": [
            {"name": boost.name} | ({"field": boost.field} if boost.points else {"amount": boost.amount})
            for boost in explanation.boosts
        ],
        "boostFactor": explanation.boost_factor,
        "score": explanation.score,
    }


def search_lines(found: SearchResults) -> Iterator[str]:
    explained = explain_search(found)
    for verdict in (verdicts := explained["verdicts"]):
        part = f" on “{verdict['question']}”" if len(verdicts) > 1 else ""
        measure = "The models' score" if verdict["judgedBy"] == "models" else "The share of its words found"
        yield (
            f"Verdict{part}: {'answered' if verdict['answered'] else 'not answered'}. "
            f"{measure} is {verdict['score']:.3f}, and the threshold {verdict['threshold']:g}."
        )
    if not verdicts:
        cause = "the answer is pinned" if found.pinned else "there was no passage to judge"
        yield f"Verdict: none, since {cause}."
    if explained["controls"]:
        yield f"Controls: {', '.join(explained['controls'])}"


def hit_lines(hit: Hit) -> Iterator[str]:
    explained = explain_hit(hit)
    terms = [
        f"{term['term']} (as {term['foundAs']})" if "foundAs" in term else term["term"]
        for term in explained["matchedTerms"]
    ]
    first = ". Its rare identifier puts it first" if explained["exactIdentifier"] else ""
    yield f"Matched: {', '.join(terms) or 'no term'}{first}"
    names = {"keywordScore": "keyword", "vectorScore": "vector", "relevance": "relevance", "score": "final"}
    scores = ((name, explained[key]) for key, name in names.items())
    yield "Scores: " + ", ".join(f"{name} {'none' if own is None else f'{own:.3f}'}" for name, own in scores)
    if boosts := [
        f"{boost['name']} {boost['amount']:+g}"
        if "amount" in boost
        else f"{boost['name']} by {boost['field']}"
        for boost in explained["boosts"]
    ]:
        yield f"Boosts: {', '.join(boosts)}. They multiply by {explained['boostFactor']:.3f}"
