"""Finds a query's words in a text, by the same rule as the index."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from citewell.search.query import Query
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.engines.protocol import Term
from citewell_indexer.text.analysis import Stem, text_stems
from citewell_indexer.text.prefilter import Prefilter
from citewell_indexer.text.spans import Span
from citewell_indexer.text.words import fold, folded_words, word_spans, words

Terms = frozenset[int]  # Indexes into the query's terms.
_Mark = tuple[int, int, Terms]  # A word's start and end, and what it matches.
NO_TERMS: Terms = frozenset()
_GRAM = 4


class Match(NamedTuple):
    terms: Terms
    pairs: int  # How often two of them follow each other as they do in the query.
    exact: bool  # Whether a quoted phrase or an identifier is there.
    alike: Terms  # The terms of which most is there, as in a compound or an irregular form.


NO_MATCH = Match(NO_TERMS, 0, False, NO_TERMS)


class Matcher:
    """Lasts for one request, and remembers each word that it has looked up."""

    def __init__(self, query: Query) -> None:
        self.query, terms = query, query.keywords.terms
        self._phrases = query.keywords.phrases + query.keywords.identifiers
        self._admitting = frozenset(index for index, term in enumerate(terms) if term.admits)
        self._by_stem: defaultdict[str, list[tuple[Stem, int]]] = defaultdict(list)
        for index, term in enumerate(terms):
            for stem in term.stems:
                self._by_stem[stem.text].append((stem, index))
        self._prefilter = Prefilter(stem for term in terms for stem in term.stems)
        self._by_word: defaultdict[str, dict[str, Terms]] = defaultdict(dict)
        self._grams: dict[int, list[str]] | None = None

    def terms(self, text: str, language: str) -> Terms:
        return self.match(text, language).terms if text else NO_TERMS

    def match(self, text: str, language: str) -> Match:
        return self._match(text, self._marks(text, language), language)

    def sentences(self, chunk: Chunk, language: str) -> list[Match]:
        """A match for each."""
        marks, matches = self._marks(chunk.text, language), []
        first = last = 0
        # English writes its compounds apart, and its stemmer misses little.
        needs_words = language == "en" and not self._phrases
        for start, end, *_ in chunk.sentences:
            start, end = start - chunk.start, end - chunk.start
            while last < len(marks) and marks[last][0] < end:
                last += 1
            if first == last and needs_words:
                matches.append(NO_MATCH)
            else:
                matches.append(self._match(chunk.text, marks[first:last], language, slice(start, end)))
            first = last
        return matches

    def highlights(self, text: str, language: str) -> list[Span]:
        """The matching words. A phrase is one span."""
        found = [Span(start, end) for start, end, own in self._marks(text, language) if own & self._admitting]
        if self._phrases:
            found = sorted(found + self._phrase_spans(text))
        merged: list[Span] = []
        for span in found:
            if merged and span.start <= merged[-1].end:
                merged[-1] = Span(merged[-1].start, max(span.end, merged[-1].end))
            else:
                merged.append(span)
        return merged

    def _marks(self, text: str, language: str) -> list[_Mark]:
        known, marks = self._by_word[language], []
        for start, end in self._prefilter.candidates(text, language):
            if (terms := known.get(word := text[start:end])) is None:
                alike = (entry for own in text_stems(word, language) for entry in self._by_stem.get(own, ()))
                terms = known[word] = frozenset(term for stem, term in alike if stem.applies_to(language))
            if terms:
                marks.append((start, end, terms))
        return marks

    def _match(self, text: str, marks: list[_Mark], language: str, part: slice = slice(None)) -> Match:
        terms, pairs = marks[0][2] if marks else NO_TERMS, set()
        for (_, end, these), (start, _, those) in pairwise(marks):
            terms |= those
            for term in these:
                if term + 1 in those and len(words(text[end:start])) <= 2:
                    pairs.add(term)
        exact = bool(self._phrases and self._phrase_spans(text[part]))
        terms = terms if exact or terms & self._admitting else NO_TERMS
        return Match(terms, len(pairs), exact, NO_TERMS if language == "en" else self._alike(text[part]))

    def _alike(self, text: str) -> Terms:
        if self._grams is None:
            terms = self.query.keywords.terms
            self._grams = {index: grams for index in self._admitting if (grams := _grams(terms[index]))}
        text = " " + " ".join(folded_words(text))
        return frozenset(
            term for term, grams in self._grams.items() if 2 * sum(g in text for g in grams) >= len(grams)
        )

    def _phrase_spans(self, text: str) -> list[Span]:
        folded = tuple(map(fold, words(text)))
        places = [
            (first, first + len(phrase) - 1)
            for phrase in self._phrases
            if phrase[0] in folded
            for first, word in enumerate(folded)
            if word == phrase[0] and folded[first : first + len(phrase)] == phrase
        ]
        spans = word_spans(text) if places else []
        return [Span(spans[first].start, spans[last].end) for first, last in places]


def _grams(term: Term) -> list[str]:
    """The runs of letters in its longest stem. None for a number, which is either right or wrong."""
    stem = " " + max((stem.text for stem in term.stems), key=lambda text: (len(text), text))
    if len(stem) <= _GRAM or any(map(str.isdigit, stem)):
        return []
    return [stem[at : at + _GRAM] for at in range(len(stem) - _GRAM + 1)]
