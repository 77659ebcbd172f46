"""Lets a query's words be matched by their synonyms."""

from collections.abc import Collection, Sequence
from dataclasses import replace

from citewell_indexer.engines.protocol import Term
from citewell_indexer.text.analysis import Stem, query_stems
from citewell_indexer.text.words import fold, words


def expand(
    terms: tuple[Term, ...], query: Sequence[str], group: Sequence[str], languages: Collection[str]
) -> tuple[Term, ...]:
    """The same terms, of which those that say a member of the group now match the others too."""
    asked = [query_stems(word, languages) for word in query]
    members = [found for text in group if (found := words(text))]
    places = [_place([query_stems(word, languages) for word in member], asked) for member in members]
    said = {stems for place in places for stems in place}
    if not said:
        return terms
    others = [member for member, place in zip(members, places, strict=True) if not place]
    added = {stem for member in others if len(member) == 1 for stem in query_stems(member[0], languages)}
    phrases = frozenset(tuple(map(fold, member)) for member in others if len(member) > 1)
    replaced = [term for term in terms if any(own <= term.stems for own in said)]
    widened = tuple(
        replace(term, synonyms=term.synonyms | added, synonym_phrases=term.synonym_phrases | phrases)
        if term in replaced
        else term
        for term in terms
    )
    if phrases and not any(term.admits for term in replaced):
        # A stop word finds nothing itself, but "it" may still stand for "information technology".
        return (*widened, Term(frozenset(), synonym_phrases=phrases))
    return widened


def _place(member: Sequence[frozenset[Stem]], asked: Sequence[frozenset[Stem]]) -> Sequence[frozenset[Stem]]:
    """The words of the query that say this member, in any inflection."""
    for start in range(len(asked) - len(member) + 1):
        run = asked[start : start + len(member)]
        if all(own & theirs for own, theirs in zip(member, run, strict=True)):
            return run
    return ()
