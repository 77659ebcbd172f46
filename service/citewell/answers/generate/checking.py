"""The citation check: turns an LLM's text into claims that cite only what supports them."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace

from citewell.answers.generate.context import Excerpt
from citewell.answers.generate.stream import split
from citewell.answers.summary.citations import Claim
from citewell.answers.verify import Judge
from citewell.answers.verify.attribution import attribute


def checked_claims(chunks: Iterable[str], excerpts: Sequence[Excerpt], judge: Judge) -> Iterator[Claim]:
    """Each as soon as its sentence is whole."""
    shown = [reference for reference, excerpt in enumerate(excerpts) if excerpt.lines]
    premises = [excerpts[reference].premise for reference in shown]
    for piece in split(chunks, premises[0].language if premises else "en"):
        cited = [at for at, reference in enumerate(shown) if reference + 1 in piece.cited]
        verdicts = attribute(judge, piece.text, cited, premises) if piece.is_statement or cited else {}
        supports = (
            own for at in sorted(verdicts) for own in excerpts[shown[at]].supports(verdicts[at], shown[at])
        )
        scores = [verdict.score for verdict in verdicts.values() if verdict.checked]
        score = max(scores, default=0.0 if piece.is_statement and not verdicts else None)
        yield Claim(piece.text, tuple(supports), piece.before, piece.after, score, piece.is_statement)


def without_unsupported(claims: Iterable[Claim]) -> Iterator[Claim]:
    """A claim that follows a removed one takes over its line and its bullet."""
    gap: str | None = None
    is_first = True
    for claim in claims:
        before = claim.before
        if gap is not None:
            breaks = max(gap.count("\n"), before.count("\n"))
            before = "\n" * breaks + (before if "\n" in before else gap).rpartition("\n")[2]
        gap = before if claim.is_unsupported else None
        if gap is None:
            yield replace(claim, before=before.lstrip() if is_first else before)
            is_first = False
