"""Reads a query. There is no syntax to get wrong: quotation marks make a phrase, and the rest is words."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace

from citewell.search.synonyms import expand
from citewell_indexer.engines.protocol import WHOLE_STORE, KeywordQuery, Phrase, Scope, Snapshot, Term
from citewell_indexer.text.analysis import Stem, han_pairs, parts, query_stems
from citewell_indexer.text.stopwords import stopped_in
from citewell_indexer.text.words import fold, folded_words, words

QUOTED = re.compile(r'(?<![A-Za-z0-9])["“„«「]([^"“”„«»「」]+)["”“»」]')
# What tells an address, a path or a part number from a hyphenated word or an abbreviation.
_IDENTIFIER_MARK = re.compile(r"[0-9]|\w[@/\\_]\w|\w\w\.\w\w")
_EXACT_MARK = re.compile(r"\d\D?\d\D?\d|\w[@\\_]\w|/\w+/|\w\w\.[a-z]{2}")
_PART_BOOST = 0.3
_NOWHERE = frozenset[str]()
Context = Sequence[tuple[str, float]]  # A conversation's earlier turns, each with what its words count for.


@dataclass(frozen=True)
class Query:
    text: str
    keywords: KeywordQuery
    weights: tuple[float, ...]  # How much each of the terms tells.
    synonyms: Sequence[Sequence[str]] = ()

    @property
    def browses(self) -> bool:
        return not self.text.strip()

    @property
    def exact_identifiers(self) -> tuple[Phrase, ...]:
        """Those that are too particular to be a word of the language, as "B12" and "COVID-19" are."""
        return _unique(_identifiers(self.text, _EXACT_MARK))

    @property
    def admits_by_meaning(self) -> bool:
        """A quoted phrase, or an identifier by itself, asks for those very characters."""
        return not (self.keywords.phrases or (self.exact_identifiers and len(self.text.split()) == 1))

    def spelt_out(self) -> "Query":
        """For finding in a text: its synonyms are plain stems and identifiers."""
        own = self.keywords
        terms = tuple(Term(t.stems | t.synonyms, t.boost, t.admits) for t in own.terms if t.stems)
        phrases = [*own.identifiers, *(phrase for t in own.terms for phrase in sorted(t.synonym_phrases))]
        return replace(self, keywords=replace(own, terms=terms, identifiers=_unique(phrases)))


def parse_query(
    text: str,
    index: Snapshot,
    scope: Scope = WHOLE_STORE,
    synonyms: Sequence[Sequence[str]] = (),
    earlier: Context = (),
) -> Query:
    """Each list of `synonyms` holds words and phrases that stand for each other."""
    languages = index.languages(scope.reader) or frozenset([""])
    terms = _with_context(text, earlier, languages)
    weights = tuple(idf * term.boost for idf, term in zip(index.idfs(terms), terms, strict=True))
    phrases = [phrase for quote in QUOTED.findall(text) if (phrase := folded_words(quote))]
    identifiers = _unique(_identifiers(text, _IDENTIFIER_MARK))
    for group in synonyms:
        terms = expand(terms, words(QUOTED.sub(" ", text)), group, languages)
    return Query(text, KeywordQuery(terms, _unique(phrases), identifiers, scope), weights, synonyms)


def parse_unindexed(text: str, languages: Collection[str], earlier: Context = ()) -> Query:
    """For texts that have no index, and so no word statistics."""
    terms = _with_context(text, earlier, languages)
    identifiers = _unique(_identifiers(text, _IDENTIFIER_MARK))
    return Query(text, KeywordQuery(terms, (), identifiers), tuple(term.boost for term in terms))


def _with_context(text: str, earlier: Context, languages: Collection[str]) -> tuple[Term, ...]:
    def has_subject(turn: str) -> bool:
        return any(word[1:].isupper() or stopped_in(fold(word)).isdisjoint(languages) for word in words(turn))

    # Stop words are searched for only where there is nothing else, in any turn.
    earlier = [(turn, weight) for turn, weight in earlier if has_subject(turn)]
    own = _terms(words(text), languages) if not earlier or has_subject(text) else ()
    terms = {term.stems: term for term in own}
    for turn, weight in earlier:
        for term in _terms(words(turn), languages):
            terms.setdefault(term.stems, replace(term, boost=min(term.boost, 1) * weight))
    return tuple(terms.values())


def _terms(found: list[str], languages: Collection[str]) -> tuple[Term, ...]:
    shouting = all(word == word.upper() for word in found)
    # For each word, the languages in which it is a stop word. "IT" and "WHO" are names.
    stops = [
        _NOWHERE
        if len(word) > 1 and word.isupper() and not shouting
        else stopped_in(fold(word)).intersection(languages)
        for word in found
    ]
    if all(stops):
        stops = [_NOWHERE] * len(found)
    evidence = Counter(own for stop in dict(zip(found, stops, strict=True)).values() for own in stop)
    admitting: Counter[frozenset[Stem]] = Counter()
    inner, doubtful = [], []
    for word, stop in zip(found, stops, strict=True):
        if not stop:
            admitting[query_stems(word, languages)] += 1
            inner += [query_stems(pair, languages) for pair in han_pairs(fold(word))]
        elif len(stop) < len(languages) and not _is_grammar(stop, evidence):
            # "die" is grammar in German and a subject in English, so it ranks English results but adds none.
            doubtful.append(query_stems(word, languages, ignoring=stop))
    return (
        *(Term(stems, min(count, 2)) for stems, count in admitting.items()),
        *(Term(stems, _PART_BOOST) for stems in dict.fromkeys(inner) if stems not in admitting),
        *(
            Term(stems, _PART_BOOST, admits=False)
            for stems in dict.fromkeys(doubtful)
            if stems not in admitting
        ),
    )


def _is_grammar(stop: frozenset[str], evidence: Counter[str]) -> bool:
    """Whether two or more of the query's other stop words show it to be in a language of this one."""
    others = max(evidence[language] for language in stop) - 1
    return others > max([1, *(count for language, count in evidence.items() if language not in stop)])


def _identifiers(text: str, mark: re.Pattern[str]) -> Iterator[Phrase]:
    for token in re.findall(r"[!-~\u00c0-\u024f\u2010-\u2015]+", text) if mark.search(text) else ():
        if not mark.search(token):
            continue
        folded = folded_words(token)
        # "XK4471" and "XK-4471" are one part number.
        apart = tuple(part for word in folded for part in parts(word) or [word])
        if len(apart) > 1:
            yield from (folded, apart, ("".join(folded),))


def _unique(phrases: Iterator[Phrase] | list[Phrase]) -> tuple[Phrase, ...]:
    return tuple(dict.fromkeys(phrases))
