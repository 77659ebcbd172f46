"""Makes the claims of a pinned answer, from passages that an admin picked or from their own words."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from citewell.answers.extract.passages import Passage
from citewell.answers.extract.sections import sections_of
from citewell.answers.generate.context import whole
from citewell.answers.pinned.sources import WholeText
from citewell.answers.summary.citations import Claim, Support
from citewell.answers.summary.quotes import joined, quoted_claims, under_heading
from citewell.answers.summary.sources import Source
from citewell.answers.verify import THRESHOLD, Judge
from citewell.search.retrieve import Hit
from citewell.search.unindexed import KeywordScorer
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_indexer.text.language import detect_language
from citewell_indexer.text.spans import Kind, Span

_CHUNKS_CHECKED = 3  # Of each source, for each sentence.


def picked_claims(sources: Sequence[tuple[WholeText, Sequence[Span]]]) -> list[Claim]:
    """The whole sentences that the spans touch, under their headings, and rows under their header."""
    claims = [claim for at, (text, spans) in enumerate(sources) for claim in _quoted(text, spans, at)]
    return [replace(claims[0], before=claims[0].before.lstrip()), *claims[1:]] if claims else []


def written_claims(
    answer: str, sources: Sequence[WholeText], judge: Judge, warn: Callable[[str], None]
) -> list[Claim]:
    """Each sentence cites the passages that support it. An admin may well say what no document does."""
    from citewell.answers.generate.stream import split  # Slow to import, and a search needs neither.
    from citewell.answers.generate.written import in_context

    claims, end = [], 0
    scorers = [KeywordScorer([chunk.content for chunk in source.chunks]) for source in sources]
    for part in in_context(split([answer], detect_language(answer))):
        piece = part.piece
        if piece.cited:
            raise InvalidArgumentError(
                f"The answer has a number in square brackets, in {quoted(answer[slice(*piece.span)])}, which "
                "would pass for a citation. Remove it, and name the source instead."
            )
        supports: list[Support] = []
        for at, (source, scorer) in enumerate(zip(sources, scorers, strict=True)):
            if not (part.statement and source.chunks):
                continue
            scores = scorer.scores(f"{part.heading} {part.lead_in} {part.statement}")
            likeliest = sorted(source.chunks, key=lambda chunk: -scores[chunk.ordinal])[:_CHUNKS_CHECKED]
            chunks = tuple(sorted(likeliest, key=lambda chunk: chunk.ordinal))
            excerpt = whole(Source(Hit(source.document, 1.0, chunks, {}), ()))
            verdicts = (judge(own, [part.evidence_in(excerpt.premise)])[0] for own in part.readings)
            holding = (own for own in verdicts if own.checked and own.sentences and own.score >= THRESHOLD)
            if verdict := next(holding, None):
                supports += excerpt.supports(verdict, at)
        if part.statement and sources and not supports:
            warn(f"No source was found to say {quoted(piece.text)}, so that sentence has no citation.")
        # Cut from the answer itself, so that the claims add up to it exactly.
        written = answer[slice(*piece.span)].removesuffix(piece.after)
        claims.append(Claim(written, tuple(supports), answer[end : piece.span.start], piece.after))
        end = piece.span.end
    return claims


def _quoted(text: WholeText, spans: Sequence[Span], reference: int) -> Iterator[Claim]:
    for section in sections_of(text.chunks, text.document.language):
        touched = [
            Passage(section, range(at, at + 1))
            for at, sentence in enumerate(section.sentences)
            if sentence.kind is not Kind.HEADING
            and any(s.start < sentence.end and sentence.start < s.end for s in spans)
        ]
        headers = (own for passage in touched for own in passage.lead_in if own.kind is Kind.TABLE_HEADER)
        if sentences := sorted({*headers, *(passage.sentences[0] for passage in touched)}):
            claims = quoted_claims(section, list(joined(section, sentences, None)), reference)
            path = [heading for heading in section.headings if heading != text.document.title]
            yield from under_heading(" > ".join(" ".join(heading.split()) for heading in path), claims)
