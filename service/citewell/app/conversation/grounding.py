"""Checks a caller's text against the caller's facts."""

from collections.abc import Sequence
from typing import NamedTuple

from citewell.answers.generate.context import whole
from citewell.answers.generate.stream import split
from citewell.answers.summary.sources import ExternalText, Source, hit_of
from citewell.app.installation import Installation, Warn
from citewell.app.query.models import judge
from citewell.app.query.summary import token_counter
from citewell.traffic.trace import fall_back
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.spans import Span

_MAX_TOKENS, _MAX_FACTS, _MAX_FACT_LENGTH = 4096, 200, 10_000
_CHARACTERS_PER_TOKEN = 12  # More than any text has.


class Checked(NamedTuple):
    span: Span  # In the candidate.
    score: float | None  # None if it needs no support.
    evidence: Sequence[tuple[int, str]]  # Each with the index of its fact.


def check_grounding(
    installation: Installation,
    candidate: str,
    facts: Sequence[ExternalText],
    threshold: float,
    warn: Warn,
) -> list[Checked]:
    _check(installation, candidate, facts, threshold)
    excerpts = [whole(Source(hit_of(fact), ())) for fact in facts]
    shown = [at for at, excerpt in enumerate(excerpts) if excerpt.lines]
    premises, verdicts_on = [excerpts[at].premise for at in shown], judge(installation, warn)
    claims = []
    for piece in split([candidate], detect_language(candidate), indented_code=False):
        verdicts = (
            dict(zip(shown, verdicts_on(piece.text, premises), strict=True))
            if piece.is_statement and shown
            else {}
        )
        checked = {at: verdict for at, verdict in verdicts.items() if verdict.checked}
        evidence = [
            (at, support.text)
            for at, verdict in checked.items()
            if verdict.score >= threshold and verdict.sentences
            for support in excerpts[at].supports(verdict, at)
        ]
        if len(checked) < len(verdicts) and not evidence:
            fall_back(
                "check",
                warn,
                "A claim could not be checked against facts in another language, and counts as unsupported.",
            )
        score = max((verdict.score for verdict in checked.values()), default=0.0)
        claims.append(Checked(piece.span, score if piece.is_statement else None, evidence))
    if all(claim.score is None for claim in claims):
        warn("Nothing was checked: answer_candidate has only headings, questions, lead-ins or code.")
    return claims


def _check(
    installation: Installation, candidate: str, facts: Sequence[ExternalText], threshold: float
) -> None:
    if not candidate.strip():
        raise InvalidArgumentError("answer_candidate is empty. Give the text to check.")
    if (
        len(candidate) > _MAX_TOKENS * _CHARACTERS_PER_TOKEN
        or token_counter(installation)(candidate) > _MAX_TOKENS
    ):
        raise InvalidArgumentError(
            f"answer_candidate has more than {_MAX_TOKENS:,} tokens. Check it in parts."
        )
    if len(facts) > _MAX_FACTS or any(len(fact.text) > _MAX_FACT_LENGTH for fact in facts):
        raise InvalidArgumentError(
            f"facts is too large. Keep to {_MAX_FACTS} of {_MAX_FACT_LENGTH:,} characters each."
        )
    if not 0 <= threshold <= 1:
        raise InvalidArgumentError(f"citation_threshold is {threshold}. Use a number from 0 to 1.")
