"""Finds the sentences of a source that bear on a claim, and makes the checks that need no model."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate

from citewell.answers.verify.negation import opposition
from citewell.answers.verify.numbers import Role, borne_out
from citewell.answers.verify.statements import Source, Statement

MOST_SENTENCES = 3
_SHORTLIST = 8
_QUOTE_MARKS = " \"'«».!。"
_SHORTEST_QUOTE = 2  # Terms, in a part of a sentence. One word is found anywhere.


@dataclass(frozen=True)
class Evidence:
    claim: Statement
    source: Source
    places: tuple[int, ...]  # The most telling first.

    @property
    def sentences(self) -> list[Statement]:
        return [self.source.sentences[place] for place in sorted(self.places)]

    @property
    def shared(self) -> frozenset[str]:
        return self.claim.terms & frozenset().union(*(own.terms for own in self.sentences))

    @property
    def uses_topic(self) -> bool:
        """A title may supply the subject, but one that makes the claim by itself would pass for evidence."""
        titled = len(self.claim.terms & self.source.topic.terms)
        return titled <= len(self.shared) or titled < 0.75 * len(self.claim.terms)

    @property
    def coverage(self) -> float:
        """The share of the claim's terms and numbers that it has."""
        topic = self.claim.terms & self.source.topic.terms if self.shared and self.uses_topic else frozenset()
        stated = sum(number.role is Role.STATED for number in self.claim.numbers)
        found = len(self.shared | topic) + _numbers_in(self.claim, self.sentences)
        return found / (len(self.claim.terms) + stated or 1)

    @property
    def has_numbers(self) -> bool:
        if not self.claim.numbers:
            return True
        near = [number for own in self.sentences for number in own.numbers]
        return borne_out(self.claim.numbers, [*near, *self.source.topic.numbers], self.source.numbers)

    @property
    def opposition(self) -> float:
        return opposition(self.claim.clauses, [clause for own in self.sentences for clause in own.clauses])

    def without(self, place: int) -> "Evidence":
        return Evidence(self.claim, self.source, tuple(own for own in self.places if own != place))


def quoted(text: str, claim: Statement, source: Source) -> tuple[int, ...]:
    """The sentences that hold `text` word for word, unless it is cut so as to say something else."""
    quote = text.casefold().strip(_QUOTE_MARKS)
    whole = " ".join(source.quotable)
    if not any(map(str.isalnum, quote)) or (start := whole.find(quote)) < 0:
        return ()
    for place, sentence in enumerate(source.quotable):
        if sentence.strip(_QUOTE_MARKS) == quote:
            return (place,)
    end = start + len(quote)
    limits = [0, *accumulate(len(sentence) + 1 for sentence in source.quotable)]
    places = tuple(n for n in range(len(source.quotable)) if limits[n] < end and limits[n + 1] > start)
    if whole[limits[places[0]] : limits[places[-1] + 1]].strip(_QUOTE_MARKS) == quote:
        return places
    found = Evidence(claim, source, places)
    edges = whole[max(start - 1, 0) : start] + whole[end : end + 1]
    cut_word = any(edge.isascii() and edge.isalnum() for edge in edges)
    sound = (
        len(claim.terms) >= _SHORTEST_QUOTE and not cut_word and found.has_numbers and not found.opposition
    )
    return places if sound else ()


def closest(claim: Statement, source: Source) -> tuple[Evidence, Evidence]:
    """The fewest sentences that have the claim's words, and those with the next best added."""
    shared = {n: own for n, sentence in enumerate(source.sentences) if (own := claim.terms & sentence.terms)}
    counts = Counter(term for terms in shared.values() for term in terms)

    def weight(terms: frozenset[str]) -> float:
        # A word that is all over the source, or in its title, says little of which sentence is meant.
        return sum((counts[term] + (term in source.topic.terms)) ** -0.5 for term in sorted(terms))

    ranked = sorted(shared, key=lambda n: -weight(shared[n]))[:_SHORTLIST]
    numbers = {n: _numbers_in(claim, [source.sentences[n]]) for n in ranked}
    ranked.sort(key=lambda n: -weight(shared[n]) - numbers[n] / 2)
    cover = Evidence(claim, source, tuple(ranked[:1]))
    while len(cover.places) < min(MOST_SENTENCES, len(ranked)):
        gain, wider = max(
            (
                (_gain(cover, own), own)
                for n in ranked
                for own in [Evidence(claim, source, (*cover.places, n))]
            ),
            key=lambda pair: pair[0],
        )
        if gain < 2:
            break
        cover = wider
    # The sentence before may name what "it" is, and the one after may go on about it in other words.
    beside = [n for place in ranked[:1] for n in (place - 1, place + 1) if 0 <= n < len(source.sentences)]
    places = tuple(dict.fromkeys([*cover.places, *ranked, *beside]))[:MOST_SENTENCES]
    return cover, Evidence(claim, source, places)


def _gain(before: Evidence, after: Evidence) -> float:
    """A number alone adds nothing: it is how a figure is borrowed from the wrong row."""
    terms = sum(0.5 if term in after.source.topic.terms else 1 for term in after.shared - before.shared)
    numbers = _numbers_in(after.claim, after.sentences) - _numbers_in(after.claim, before.sentences)
    return terms and terms + numbers


def _numbers_in(claim: Statement, sentences: Sequence[Statement]) -> int:
    return sum(
        any(number.equals(own) for sentence in sentences for own in sentence.numbers)
        for number in claim.numbers
        if number.role is Role.STATED
    )
