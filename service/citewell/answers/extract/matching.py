"""Finds a query's words in a text, by the same rule as the index."""

from bisect import bisect_left, bisect_right
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator
from functools import lru_cache, partial
from itertools import islice, pairwise
from operator import itemgetter
from typing import NamedTuple

from citewell.search.query import Query
from citewell_indexer.domain.documents import Chunk
from citewell_indexer.engines.protocol import Phrase, Term
from citewell_indexer.text.analysis import Stem, indexed_stems, text_stems, variant_stems
from citewell_indexer.text.compounds import COMPOUNDING
from citewell_indexer.text.prefilter import Prefilter
from citewell_indexer.text.spans import Span
from citewell_indexer.text.words import (
    ASCII_WORD,
    MAX_WORD_LENGTH,
    fold,
    folded_words,
    has_other_letters,
    word_spans,
    words,
)

Terms = frozenset[int]  # Indexes into the query's terms.
_Mark = tuple[int, int, Terms]  # A word's start and end, and what it matches.
NO_TERMS: Terms = frozenset()
_GRAM = 4
_END = itemgetter(1)
_BETWEEN = "\n\n"  # No word or figure runs across it.

_indexed_stems = lru_cache(1 << 14)(indexed_stems)


class Match(NamedTuple):
    terms: Terms
    pairs: int  # How often two of them follow each other as they do in the query.
    exact: bool  # Whether a quoted phrase or an identifier is there.
    alike: Terms  # The terms of which most is there, as in a compound or an irregular form.


_new_match = partial(tuple.__new__, Match)  # Twice as quick as its constructor.
NO_MATCH = Match(NO_TERMS, 0, False, NO_TERMS)


class Matcher:
    """Lasts for one request, and remembers each word and text that it has looked up."""

    def __init__(self, query: Query) -> None:
        self.query, terms = query, query.keywords.terms
        self._phrases = query.keywords.phrases + query.keywords.identifiers
        self._admitting = frozenset(index for index, term in enumerate(terms) if term.admits)
        self._by_stem: defaultdict[str, list[tuple[Stem, int]]] = defaultdict(list)
        self._apart: dict[Phrase, Terms] = {}  # What stands in for a term, and is several words.
        for index, term in enumerate(terms):
            for stem in term.stems:
                self._by_stem[stem.text].append((stem, index))
            for phrase in term.synonym_phrases:
                self._apart[phrase] = self._apart.get(phrase, NO_TERMS) | {index}
        self._by_word: defaultdict[str, dict[str, Terms]] = defaultdict(dict)
        self._by_text: dict[tuple[str, str], list[_Mark]] = {}
        self._grams: dict[int, list[str]] | None = None
        self._prefilter = Prefilter(stem for term in terms for stem in term.stems)

    def scan(self, texts: Iterable[str]) -> None:
        """Looks English texts up in one pass, which for a page of results is far quicker than one each."""
        plain = [text for text in dict.fromkeys(texts) if text and not has_other_letters(text)]
        marks, first, offset = self._find_marks(_BETWEEN.join(plain), "en") if plain else [], 0, 0
        for text in plain:
            limit = offset + len(text)
            last = bisect_left(marks, (limit,), first)
            self._by_text[text, "en"] = [
                (start - offset, end - offset, terms)
                for start, end, terms in marks[first:last]
                if end <= limit
            ]
            first, offset = last, limit + len(_BETWEEN)

    def terms(self, text: str, language: str) -> Terms:
        found = NO_TERMS.union(*[mark[2] for mark in self._marks(text, language)]) if text else NO_TERMS
        return found if not found or found & self._admitting else self.match(text, language).terms

    def match(self, text: str, language: str) -> Match:
        return self._match(text, self._marks(text, language), language)

    def sentences(self, chunk: Chunk, language: str) -> dict[int, Match]:
        """By position. Those that have nothing of the query may be left out."""
        marks, sentences = self._marks(chunk.text, language), chunk.sentences
        # English writes its compounds apart, and its stemmer misses little.
        needs_words = language == "en" and not self._phrases
        matches, first, position = {}, 0, 0
        while first < len(marks) if needs_words else position < len(sentences):
            if needs_words:
                position = bisect_right(sentences, marks[first][0] + chunk.start, position, key=_END)
                if position == len(sentences):
                    break
            sentence = sentences[position]
            part = slice(sentence.start - chunk.start, sentence.end - chunk.start)
            last = bisect_left(marks, (part.stop,), first)
            matches[position] = self._match(chunk.text, marks[first:last], language, part)
            first, position = last, position + 1
        return matches

    def highlights(self, chunk: Chunk, span: Span, language: str) -> list[tuple[int, int]]:
        """The matching words in a span of the chunk, by offsets from its start. A phrase is one span."""
        first, length = span.start - chunk.start, span.end - span.start
        marks = self._marks(chunk.text, language)
        inside = marks[bisect_left(marks, (first,)) : bisect_left(marks, (first + length,))]
        found = [(a - first, min(b - first, length)) for a, b, terms in inside if terms & self._admitting]
        if self._phrases:
            found = sorted(found + [own for own, _ in _phrase_spans(chunk.slice(*span), self._phrases)])
        merged: list[tuple[int, int]] = []
        for start, end in found:
            if merged and start <= merged[-1][1]:
                start, end = merged[-1][0], max(end, merged.pop()[1])
            merged.append((start, end))
        return merged

    def _marks(self, text: str, language: str) -> list[_Mark]:
        if (marks := self._by_text.get((text, language))) is None:
            marks = self._by_text[text, language] = self._find_marks(text, language)
        return marks

    def _find_marks(self, text: str, language: str) -> list[_Mark]:
        known, marks = self._by_word[language], []
        for start, end in self._prefilter.candidates(text, language):
            if (terms := known.get(word := text[start:end])) is None:
                terms = known[word] = self._having(self._stems(word, language), language)
            if terms:
                marks.append((start, end, terms))
        wider = [
            (start, end, terms)
            for start, end, form in self._prefilter.variants(text, language)
            if (terms := self._having(variant_stems(form, language), language))
        ]
        if self._apart:
            wider += [(*span, self._apart[phrase]) for span, phrase in _phrase_spans(text, self._apart)]
        return sorted(marks + wider, key=lambda mark: mark[:2]) if wider else marks

    def _stems(self, word: str, language: str) -> tuple[str, ...]:
        """Splitting a compound takes a word list, so it is done only if a part could match."""
        if language in COMPOUNDING:
            own, folded = text_stems(word, language), fold(word)
            if not any(stem[:_GRAM] in folded for stem in self._by_stem if stem not in own):
                return own
        return _indexed_stems(word, language)

    def _having(self, stems: tuple[str, ...], language: str) -> Terms:
        if self._by_stem.keys().isdisjoint(stems):
            return NO_TERMS
        alike = (entry for own in stems for entry in self._by_stem.get(own, ()))
        return frozenset(term for stem, term in alike if stem.applies_to(language))

    def _match(self, text: str, marks: list[_Mark], language: str, part: slice = slice(None)) -> Match:
        terms, pairs = marks[0][2] if marks else NO_TERMS, set()
        for (_, end, these), (start, _, those) in pairwise(marks) if len(marks) > 1 else ():
            terms |= those
            for term in these:
                if term + 1 in those and term not in pairs and len(words(text[end:start])) <= 2:
                    pairs.add(term)
        exact = bool(self._phrases and _phrase_spans(text[part], self._phrases))
        terms = terms if exact or terms & self._admitting else NO_TERMS
        return _new_match(
            (terms, len(pairs), exact, NO_TERMS if language == "en" else self._alike(text[part]))
        )

    def _alike(self, text: str) -> Terms:
        if self._grams is None:
            terms = self.query.keywords.terms
            self._grams = {index: grams for index in self._admitting if (grams := _grams(terms[index]))}
        text = " " + " ".join(folded_words(text))
        return frozenset(
            term for term, grams in self._grams.items() if 2 * sum(g in text for g in grams) >= len(grams)
        )


def _phrase_spans(text: str, phrases: Collection[Phrase]) -> list[tuple[Span, Phrase]]:
    if not has_other_letters(text):
        lower = text.encode("ascii", "replace").decode().lower()
        return [(span, phrase) for phrase in phrases for span in _places(lower, phrase)]
    folded = folded_words(text)
    places = [
        (first, phrase)
        for phrase in phrases
        if phrase[0] in folded and phrase[-1] in folded
        for first, word in enumerate(folded)
        if word == phrase[0] and folded[first : first + len(phrase)] == phrase
    ]
    spans = word_spans(text) if places else []
    return [(Span(spans[first].start, spans[first + len(own) - 1].end), own) for first, own in places]


def _places(lower: str, phrase: Phrase) -> Iterator[Span]:
    """In ASCII, without cutting the whole text into words."""
    start = lower.find(phrase[0]) if phrase[-1] in lower else -1
    while start >= 0:
        if not (start and lower[start - 1].isalnum()):
            found = list(islice(ASCII_WORD.finditer(lower, start), len(phrase)))
            if tuple([word[0][:MAX_WORD_LENGTH] for word in found]) == phrase:
                yield Span(start, found[-1].end())
        start = lower.find(phrase[0], start + 1)


def _grams(term: Term) -> list[str]:
    """The runs of letters in its longest stem. None for a number, which is either right or wrong."""
    stem = " " + max((stem.text for stem in term.stems), key=lambda text: (len(text), text))
    if len(stem) <= _GRAM or any(map(str.isdigit, stem)):
        return []
    return [stem[at : at + _GRAM] for at in range(len(stem) - _GRAM + 1)]
