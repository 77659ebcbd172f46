"""The extractive writer: a summary that quotes the best passages, each under its heading."""

import math
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import groupby

from citewell.answers.extract.candidates import Candidate
from citewell.answers.forms import Form, form_of
from citewell.answers.questions import content_words, is_question
from citewell.answers.summary.citations import Claim, Support, support_in
from citewell.answers.summary.extent import sentences_to_quote
from citewell.answers.summary.quotes import NOWHERE, disarmed, joined, quoted_claims, under_heading, wording
from citewell.answers.summary.sources import Source
from citewell_indexer.domain.documents import MAX_HEADING_LENGTH, Chunk, Sentence
from citewell_indexer.text.analysis import text_stems
from citewell_indexer.text.spans import Kind, Span
from citewell_indexer.text.words import folded_words, words

NO_ANSWER = "Nothing answers this directly."
_NEAREST = "The nearest passage is:"
_NEARLY_AS_GOOD = 0.8  # In log-odds. A weaker passage would be padding.
_ROOM = 1300  # Characters, past which no second passage is added.
_MOST_TRIED = 50  # For the second passage. A long text may repeat the first many times.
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
    for reference, candidate in ranked[1:_MOST_TRIED]:
        if not (candidate.answers and candidate.score >= least):
            break
        if not candidate.passage.has_list:
            candidate = replace(candidate, passage=replace(candidate.passage, whole=None))
        second = quote(reference, candidate)
        if _adds(second, [first]) and sum(map(len, {*first.texts, *second.texts})) <= _ROOM / parts:
            return [first, second]
    return [first]


def _adds(quote: _Quote, earlier: Sequence[_Quote]) -> bool:
    return not {*map(wording, quote.texts)} <= {wording(text) for own in earlier for text in own.texts}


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
        pieces = list(joined(passage.section, sentences, fact))
        quoted = (
            _of_record(source, first, pieces)
            if source.record.ids
            else quoted_claims(passage.section, pieces, first.reference)
        )
        quoted = [replace(own, supports=_supports(sources, first, own)) for own in quoted]
        is_alone = len({*map(place, quotes)}) == 1 and first.candidate.answers
        claims += under_heading(_heading(source, first, is_alone), quoted)
    return claims


def _of_record(source: Source, quote: _Quote, pieces: Sequence[Sentence]) -> list[Claim]:
    """Its prose, and then its short values by name. An FAQ's category is no part of its answer."""
    section, record = quote.candidate.passage.section, source.record
    blocks = {own: section.slice(own.start, own.end) for own in joined(section, section.sentences, None)}
    places, values = {text: own for own, text in blocks.items()}, {*record.names, *record.ids}
    bare = [own for own, text in blocks.items() if text in values]
    prose = [piece for piece in pieces if not any(own.start <= piece.start < own.end for own in bare)]
    claims, short = quoted_claims(section, prose, quote.reference), record.short
    best = section.sentences[quote.candidate.best_index]
    is_in_prose = quote.candidate.is_pinpointed and any(own.start <= best.start < own.end for own in prose)
    if claims and (is_question(source.document.title) or is_in_prose):
        # An FAQ's answer may be as short as "No".
        asked = {"answer", *folded_words(" ".join(content_words(quote.candidate.question.text)))}
        short = tuple((name, value) for name, value in short if asked & {*folded_words(name)})
    for at, (name, value) in enumerate(short):
        place = places.get(value, NOWHERE)
        support = support_in(section, Span(place.start, place.end), None, quote.reference)._replace(
            text=value
        )
        before = "\n" * (1 if at else 2) + f"- {disarmed(name)}: "
        claims.append(Claim(disarmed(value), (support,), before, "", 1.0, True, Kind.LIST_ITEM))
    return claims


def _heading(source: Source, quote: _Quote, is_alone: bool) -> str:
    """The headings above it. A lone fact that repeats their words needs none."""

    def stems(text: str) -> set[str]:
        return {text_stems(word, source.language)[0] for word in words(text)}

    title, candidate = source.document.title[:MAX_HEADING_LENGTH], quote.candidate
    headings = candidate.passage.section.headings
    path = [own for own in dict.fromkeys([title, *headings]) if own and own not in source.record.ids]
    # A reference shows the title. But as the only heading, it may be all that limits the text.
    if is_alone and title in path and (path[1:] or not headings):
        path.remove(title)
    heading = " > ".join(" ".join(own.split()) for own in path)
    is_said = stems(heading) <= stems(quote.texts[0]) or wording(heading) == wording(candidate.question.text)
    return "" if is_alone and is_said else heading


def _supports(sources: Sequence[Source], quote: _Quote, claim: Claim) -> tuple[Support, ...]:
    """Its own span, and one in each other source that says the same."""
    (own,), quoted = claim.supports, quote.candidate.passage
    inside = (s for s in quoted.section.sentences if s.start < own.span.end and own.span.start < s.end)
    said = _wordings(quoted.section, inside)

    def places_in(reference: int) -> Iterator[Support]:
        for passage in (other.passage for other in sources[reference].candidates if said and other.answers):
            section, sentences = passage.section, passage.sentences
            # An item or a row means the same only in the same list, under the same heading.
            is_copy = passage.text == quoted.text and section.headings[-1:] == quoted.section.headings[-1:]
            theirs = _wordings(section, sentences) if is_copy or claim.kind is Kind.PARAGRAPH else []
            for at in (at for at in range(len(theirs)) if theirs[at : at + len(said)] == said):
                span = Span(sentences[at].start, sentences[at + len(said) - 1].end)
                yield support_in(section, span, sentences[at].page, reference)

    found = (own if at == own.reference else next(places_in(at), None) for at in range(len(sources)))
    return tuple(filter(None, found))


def _wordings(section: Chunk, sentences: Iterable[Sentence]) -> list[tuple[str, ...]]:
    return [wording(section.slice(sentence.start, sentence.end)) for sentence in sentences]
