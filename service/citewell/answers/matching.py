"""Finds a query's words in a text, by the same rule as the index."""

from collections import defaultdict
from itertools import pairwise
from typing import NamedTuple

from citewell.search.query import Query
from citewell_indexer.engines.protocol import Phrase, Term
from citewell_indexer.text.analysis import Stem, text_stems
from citewell_indexer.text.spans import Span
from citewell_indexer.text.words import fold, word_spans, words

_NO_TERMS: frozenset[int] = frozenset()
_GRAM = 4


class Match(NamedTuple):
    terms: frozenset[int]  # Indexes into the query's terms.
    pairs: int  # How often two of them follow each other as they do in the query.
    exact: bool  # Whether a quoted phrase or an identifier is there.
    length: int  # In words.
    alike: frozenset[int]  # The terms of which most is there, as in a compound or an irregular form.


class Matcher:
    """Lasts for one request, and remembers each word that it has looked up."""

    def __init__(self, query: Query) -> None:
        self.query = query
        self._phrases = query.keywords.phrases + query.keywords.identifiers
        self._admitting = frozenset(index for index, term in enumerate(query.keywords.terms) if term.admits)
        self._by_stem: defaultdict[str, list[tuple[Stem, int]]] = defaultdict(list)
        for index, term in enumerate(query.keywords.terms):
            for stem in term.stems:
                self._by_stem[stem.text].append((stem, index))
        self._by_word: defaultdict[str, dict[str, frozenset[int]]] = defaultdict(dict)
        self._grams = {
            index: grams
            for index, term in enumerate(query.keywords.terms)
            if term.admits and (grams := _grams(term))
        }

    def match(self, text: str, language: str) -> Match:
        found = words(text)
        hits = [(place, terms) for place, terms in enumerate(self._terms(found, language)) if terms]
        terms = _NO_TERMS.union(*(terms for _, terms in hits))
        pairs = {
            term
            for (place, these), (later, those) in pairwise(hits)
            for term in these
            if later - place <= 3 and term + 1 in those
        }
        exact = bool(self._phrase_places(found))
        terms = terms if exact or terms & self._admitting else _NO_TERMS
        # English writes its compounds apart, and its stemmer misses little.
        return Match(
            terms, len(pairs), exact, len(found), _NO_TERMS if language == "en" else self._alike(found)
        )

    def highlights(self, text: str, language: str) -> list[Span]:
        """The matching words. A phrase is one span."""
        spans = word_spans(text)
        found = [text[start:end] for start, end in spans]
        places = [
            (at, at) for at, terms in enumerate(self._terms(found, language)) if terms & self._admitting
        ]
        merged: list[Span] = []
        for first, last in sorted(places + self._phrase_places(found)):
            start, end = spans[first].start, spans[last].end
            if merged and start <= merged[-1].end:
                merged[-1] = Span(merged[-1].start, max(end, merged[-1].end))
            else:
                merged.append(Span(start, end))
        return merged

    def _terms(self, found: list[str], language: str) -> list[frozenset[int]]:
        known = self._by_word[language]
        for word in set(found).difference(known):
            alike = (entry for text in text_stems(word, language) for entry in self._by_stem.get(text, ()))
            known[word] = frozenset(term for stem, term in alike if stem.applies_to(language))
        return [known[word] for word in found]

    def _alike(self, found: list[str]) -> frozenset[int]:
        text = " " + " ".join(map(fold, found))
        return frozenset(
            term for term, grams in self._grams.items() if 2 * sum(g in text for g in grams) >= len(grams)
        )

    def _phrase_places(self, found: list[str]) -> list[tuple[int, int]]:
        if not self._phrases:
            return []
        folded: Phrase = tuple(map(fold, found))
        return [
            (first, first + len(phrase) - 1)
            for phrase in self._phrases
            if phrase[0] in folded
            for first, word in enumerate(folded)
            if word == phrase[0] and folded[first : first + len(phrase)] == phrase
        ]


def _grams(term: Term) -> list[str]:
    """The runs of letters in its longest stem. None for a number, which is either right or wrong."""
    stem = " " + max((stem.text for stem in term.stems), key=lambda text: (len(text), text))
    if len(stem) <= _GRAM or any(map(str.isdigit, stem)):
        return []
    return [stem[at : at + _GRAM] for at in range(len(stem) - _GRAM + 1)]
