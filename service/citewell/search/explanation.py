"""Why a result is where it is. Scores are those that ranking noted, and the index says what matched."""

from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from citewell.search.boosts import CompiledBoost, factor_of
from citewell.search.ordering import Placed
from citewell.search.query import Query
from citewell.search.ranking import Ranking, Scores
from citewell_indexer.engines.protocol import KeywordQuery, Term
from citewell_indexer.text.analysis import Stem, query_stems
from citewell_indexer.text.words import words


class MatchedTerm(NamedTuple):
    term: str  # As it was typed. A phrase is in quotation marks.
    found_as: str = ""  # The synonym or other spelling that stood in for it.


@dataclass(frozen=True)
class Explanation:
    terms: tuple[MatchedTerm, ...]
    scores: Scores
    boosts: tuple[CompiledBoost, ...]  # Those whose condition it meets.
    boost_factor: float  # Of all of them together.
    score: float | None  # What the results are sorted by, unless that is a field.


def explain(
    ranking: Ranking[Any], page: Sequence[Placed], boosts: Sequence[CompiledBoost], *, by_field: bool
) -> dict[Any, Explanation]:
    assert ranking.noted is not None
    keys, index = frozenset(placed.key for placed in page), ranking.unit.index

    def among_page(query: KeywordQuery) -> set[Any]:
        return {key for key, _ in ranking.unit.keyword(replace(query, only=keys), 0, len(keys)).hits}

    languages = index.languages(ranking.query.keywords.scope.reader) or frozenset([""])
    terms = [(term, among_page(query)) for term, query in _each_term(ranking.query, languages)]
    acting = () if by_field else boosts
    boosted = [(boost, among_page(KeywordQuery().where(index.prepare(boost.condition)))) for boost in acting]
    return {
        placed.key: Explanation(
            tuple(dict.fromkeys(term for term, having in terms if placed.key in having)),
            ranking.noted[placed.key],
            tuple(boost for boost, meeting in boosted if placed.key in meeting),
            factor_of(placed),
            None if by_field else -placed.place[0],
        )
        for placed in page
    }


def _each_term(query: Query, languages: Collection[str]) -> Iterator[tuple[MatchedTerm, KeywordQuery]]:
    """A query for each way in which a text can match."""
    texts = [query.text, *(member for group in query.synonyms for member in group)]
    known = [(word, query_stems(word, languages)) for text in texts for word in words(text)]

    def word_for(stems: frozenset[Stem]) -> str:
        spelt = (word for word, own in known if own & stems)
        return next(spelt, "") or min((stem.text for stem in stems), default="")

    for term in query.keywords.terms:
        typed = word_for(term.stems)
        if term.stems:
            yield MatchedTerm(typed), KeywordQuery((Term(term.stems),))
        for stem in sorted(term.synonyms, key=lambda stem: stem.text):
            stems = frozenset([stem])
            yield MatchedTerm(typed, word_for(stems)), KeywordQuery((Term(stems),))
        for phrase in sorted(term.synonym_phrases):
            said = " ".join(phrase)
            yield MatchedTerm(typed, said) if typed else MatchedTerm(said), KeywordQuery(phrases=(phrase,))
    for phrase in (*query.keywords.phrases, *query.keywords.identifiers):
        yield MatchedTerm(f'"{" ".join(phrase)}"'), KeywordQuery(phrases=(phrase,))
