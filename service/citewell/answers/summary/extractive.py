"""The extractive writer: a summary that quotes the best passages, each under its heading."""

import math
import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from citewell.answers.extract.candidates import Candidate
from citewell.answers.extract.passages import is_question
from citewell.answers.forms import Form, form_of
from citewell.answers.summary.citations import Claim, Support, support_in
from citewell.answers.summary.extent import sentences_to_quote
from citewell.answers.summary.quotes import disarmed, joined, quoted_claims, under_heading
from citewell.answers.summary.sources import Source
from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Sentence
from citewell_indexer.text.spans import Kind, Span
from citewell_indexer.text.words import folded_words

NO_ANSWER = "Nothing answers this directly."
_NEAREST = "The nearest passage is:"
_NEARLY_AS_GOOD = 0.8  # In log-odds. A weaker passage would be padding.
_ROOM = 1300  # Characters, past which no second passage is added.
_OTHER_LANGUAGE = 3.0  # What a passage loses when the caller prefers another.


@dataclass(frozen=True)
class _Quote:
    reference: int
    candidate: Candidate
    sentences: Sequence[Sentence]

    @property
    def texts(self) -> list[str]:
        return [self.candidate.passage.section.slice(own.start, own.end) for own in self.sentences]


def write(sources: Sequence[Source], language_code: str = "", *, shows_nearest: bool = True) -> list[Claim]:
    """Each part of the question gets its passages, or the words that nothing answers it."""
    ranked = sorted(_weighed(sources, language_code), key=lambda pair: (not pair[1].answers, -pair[1].score))
    if not ranked:
        return []
    parts = [list(group) for _, group in groupby(sorted(ranked, key=_part), _part)]
    if not ranked[0][1].answers:
        nearest = _claims(sources, _choose(sources, ranked[:1], 1)) if shows_nearest else []
        return [Claim(f"{NO_ANSWER} {_NEAREST}"), *nearest] if nearest else []
    quotes = [quote for part in parts if part[0][1].answers for quote in _choose(sources, part, len(parts))]
    claims = _claims(sources, quotes)
    for part in (part for part in parts if not part[0][1].answers):
        missing = f"Nothing answers this part directly: “{disarmed(part[0][1].question.text)}”"
        near = [quote for quote in _choose(sources, part[:1], 1) if shows_nearest and _adds(quote, quotes)]
        claims += [
            Claim(f"{missing} {_NEAREST}" if near else missing, before="\n\n"),
            *_claims(sources, near),
        ]
    return [replace(claims[0], before=claims[0].before.lstrip()), *claims[1:]] if claims else []


def speaks(language: str, language_code: str) -> bool:
    """Whether a BCP 47 tag, such as de-CH, stands for this language."""
    primary = re.split("[-_]", language_code.lower())[0]
    return {"nb": "no", "nn": "no", "iw": "he"}.get(primary, primary) == language


def _part(pair: tuple[int, Candidate]) -> int:
    return pair[1].part


def _weighed(sources: Sequence[Source], language_code: str) -> Iterator[tuple[int, Candidate]]:
    for reference, source in enumerate(sources):
        loss = _OTHER_LANGUAGE * bool(language_code and not speaks(source.language, language_code))
        yield from ((reference, replace(own, score=own.score - loss)) for own in source.candidates)


def _choose(sources: Sequence[Source], ranked: Sequence[tuple[int, Candidate]], parts: int) -> list[_Quote]:
    """The best passage, and the next that says something else if it is nearly as good."""

    def quote(reference: int, candidate: Candidate) -> _Quote:
        sentences = sentences_to_quote(candidate, sources[reference].language, may_trim=candidate.answers)
        return _Quote(reference, candidate, sentences)

    first, best = quote(*ranked[0]), ranked[0][1]
    least = -math.inf if form_of(best.question.text) is Form.OVERVIEW else best.score - _NEARLY_AS_GOOD
    for reference, candidate in ranked[1:]:
        if not (candidate.answers and candidate.score >= least):
            break
        if not candidate.passage.has_list:
            candidate = replace(candidate, passage=replace(candidate.passage, whole=None))
        second = quote(reference, candidate)
        if _adds(second, [first]) and sum(map(len, {*first.texts, *second.texts})) <= _ROOM / parts:
            return [first, second]
    return [first]


def _adds(quote: _Quote, earlier: Sequence[_Quote]) -> bool:
    return not {*quote.texts} <= {text for own in earlier for text in own.texts}


def _claims(sources: Sequence[Source], quotes: Sequence[_Quote]) -> list[Claim]:
    """The best source first, and each source's sections in their own order."""
    references, claims = list(dict.fromkeys(quote.reference for quote in quotes)), []

    def place(quote: _Quote) -> tuple[int, int]:
        return references.index(quote.reference), quote.candidate.passage.section.start

    for _, group in groupby(sorted(quotes, key=place), place):
        first, *others = group
        source, passage = sources[first.reference], first.candidate.passage
        sentences = sorted({own for quote in (first, *others) for own in quote.sentences})
        fact = (
            passage.section.sentences[first.candidate.best_index] if first.candidate.is_pinpointed else None
        )
        pieces = _without_bare_values(source, first, list(joined(sentences, fact)))
        quoted = quoted_claims(passage.section, pieces, first.reference, source.labels)
        quoted = [replace(own, supports=_supports(sources, first, own)) for own in quoted]
        needs_title = len(references) > 1 or not first.candidate.answers or bool(source.labels)
        claims += under_heading(_heading(source, first, needs_title), quoted)
    return claims


def _without_bare_values(source: Source, quote: _Quote, pieces: list[Sentence]) -> list[Sentence]:
    """A record's id is no part of an answer, and nor is the category of an FAQ's entry."""
    texts = {own: quote.candidate.passage.section.slice(own.start, own.end) for own in pieces}
    pieces = [own for own in pieces if texts[own] not in source.ids]
    prose = [own for own in pieces if texts[own] not in source.labels]
    return prose if prose and is_question(source.document.title) else pieces


def _heading(source: Source, quote: _Quote, needs_title: bool) -> str:
    """Those of the headings above it that say something that the quote does not."""
    title, said = source.document.title[:MAX_HEADING_LENGTH], {*folded_words(" ".join(quote.texts))}
    path = dict.fromkeys([title, *quote.candidate.passage.section.headings])
    # Where the title is the only heading, it may be all that limits the text: "What you cannot claim".
    shown = [own for own in path if own != title or needs_title or len(path) == 1]
    return " > ".join(" ".join(own.split()) for own in shown if not {*folded_words(own)} <= said)


def _supports(sources: Sequence[Source], quote: _Quote, claim: Claim) -> tuple[Support, ...]:
    """Its own span, and one in each other source that says the same."""
    (own,) = claim.supports
    supports, quoted = {own.reference: own}, quote.candidate.passage
    for reference, source in enumerate(sources):
        for passage in (candidate.passage for candidate in source.candidates if candidate.answers):
            # An item or a row means the same only under the same heading and lead-in.
            is_copy = (passage.text, passage.section.headings[-1:]) == (
                quoted.text,
                quoted.section.headings[-1:],
            )
            ends = {sentence.end for sentence in passage.sentences}
            for sentence in passage.sentences if is_copy or claim.kind is Kind.PARAGRAPH else ():
                span = Span(sentence.start, sentence.start + len(own.text))
                if span.end in ends and passage.section.slice(*span) == own.text:
                    supports.setdefault(
                        reference, support_in(passage.section, span, sentence.page, reference)
                    )
    return tuple(supports[reference] for reference in sorted(supports))
