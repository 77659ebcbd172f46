"""Measures the citation check: how well it tells support, and what it does with planted faults."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Sequence
from functools import cache

from citewell.answers.verify import THRESHOLD, Premise
from citewell.answers.verify.attribution import attribute
from citewell.app.query.models import judge
from citewell.evaluation.datasets import CitationSet, ClaimSet, Text
from citewell.evaluation.measures import Figure, Run, means
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.sentences import split_sentences
from citewell_indexer.text.spans import Block


def measure_support(run: Run, data: ClaimSet) -> list[Figure]:
    check, premise = judge(run.installation, run.warn), cache(as_premise)
    supported: list[float] = []
    others: list[float] = []
    unchecked = []
    for case in run.each(data.claims):
        [verdict] = check(case.claim, [premise(case.document)])
        (supported if case.supported else others).append(verdict.score)
        unchecked.append(not verdict.checked)
    area = [Figure("Support AUC", auc(supported, others), len(unchecked))] if supported and others else []
    return area + means(
        {
            "Supported claims accepted": [score >= THRESHOLD for score in supported],
            "Other claims refused": [score < THRESHOLD for score in others],
            "Claims left unchecked": unchecked,
        }
    )


def measure_citations(run: Run, data: CitationSet) -> list[Figure]:
    check, premise = judge(run.installation, run.warn), cache(as_premise)
    kept, caught, moved = [], [], []
    by_fault: defaultdict[str, list[bool]] = defaultdict(list)
    for case in run.each(data.claims):
        found = attribute(check, case.claim, case.cited, [premise(own) for own in case.sources]).keys()
        if not case.fault:
            kept.append(found == case.cited)
            continue
        # A marker that moves to another wrong source is not caught.
        caught.append(found <= case.right)
        by_fault[f"Faults caught: {case.fault}"].append(caught[-1])
        if case.right:
            moved.append(bool(found) and caught[-1])
    totals = {"Sound citations kept": kept, "Faults caught": caught}
    return means(totals | dict(sorted(by_fault.items())) | {"Moved to the right source": moved})


def auc(positives: Sequence[float], negatives: Sequence[float]) -> float:
    """The chance that a positive outscores a negative. A tie counts half."""
    ranked = sorted(negatives)
    wins = sum(bisect_left(ranked, score) + bisect_right(ranked, score) for score in positives) / 2
    return wins / (len(positives) * len(ranked))


def as_premise(document: Text) -> Premise:
    """Each line is a paragraph, or a table's row."""
    language = detect_language(document.text)
    lines = filter(None, map(str.strip, document.text.splitlines()))
    sentences = [
        line[start:end]
        for line in lines
        for start, end in split_sentences(line, Block(0, len(line)), language)
    ]
    return Premise(document.title, sentences, language)
