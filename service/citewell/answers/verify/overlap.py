"""Scores evidence by the words that it shares with the claim, where there is no model to read it."""

from citewell.answers.verify import THRESHOLD, Verdict
from citewell.answers.verify.evidence import Evidence

_ENOUGH = 0.5  # The coverage that scores THRESHOLD. Chosen on benchmarks/citations/development.jsonl.
FAILED = 0.5  # Scales the score of what fails an exact check, to below THRESHOLD.


def by_overlap(evidence: Evidence) -> Verdict:
    coverage = evidence.coverage
    if coverage < _ENOUGH:
        score = THRESHOLD * coverage / _ENOUGH
    else:
        score = THRESHOLD + (1 - THRESHOLD) * (coverage - _ENOUGH) / (1 - _ENOUGH)
    sound = evidence.has_numbers and not evidence.opposition
    return Verdict(score if sound else score * FAILED, tuple(sorted(evidence.places)))
