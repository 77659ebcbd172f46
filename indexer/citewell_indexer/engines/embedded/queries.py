"""A keyword query as tantivy's. No text of a user's is ever parsed."""

from collections.abc import Collection, Sequence

from tantivy import Occur, Query

from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.engines.embedded.schema import (
    SENTINEL,
    any_of,
    boosted,
    chunk_id,
    of_documents,
    phrase_query,
    unscored,
    with_keys,
)
from citewell_indexer.engines.embedded.stems import Stems
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.engines.weights import IDENTIFIER_BOOST, PHRASE_SCORE


def compile_query(
    query: KeywordQuery, stems: Stems, restrictions: Sequence[tuple[Occur, Query]] = ()
) -> Query:
    """`restrictions` stand for its scope."""
    admitting = [own for term in query.terms if term.admits for own in stems.clauses(term)]
    admitting += [boosted(phrase_query(words), IDENTIFIER_BOOST) for words in query.identifiers]
    admitting += [boosted(phrase_query(words), boost) for words, boost in query.preferred]
    optional = [own for term in query.terms if not term.admits for own in stems.clauses(term)]
    clauses = list(restrictions)
    if query.phrases:
        required, optional = [phrase_query(words) for words in query.phrases], admitting + optional
    elif query.identifiers or query.preferred or any(term.admits for term in query.terms):
        required = [any_of(*admitting, *([_among(query.also)] if query.also else []))]
    else:
        required = [unscored(Query.all_query())]
        clauses.append((Occur.MustNot, of_documents([SENTINEL])))  # No other query could match it.
    if query.only is not None:
        clauses.append((Occur.Must, _among(query.only)))
    if query.without:
        clauses.append((Occur.MustNot, _among(query.without)))
    clauses = [*((Occur.Must, own) for own in required), *((Occur.Should, own) for own in optional), *clauses]
    return Query.boolean_query(clauses) if clauses[1:] else required[0]  # A bare union is twice as fast.


def phrases_first(query: KeywordQuery, stems: Stems) -> Query:
    """No phrase is required, but a row that has one comes before any that has none."""
    loose = compile_query(query.loose(), stems)
    return any_of(loose, *(Query.const_score_query(phrase_query(own), PHRASE_SCORE) for own in query.phrases))


def _among(keys: Collection[int | ChunkKey]) -> Query:
    if chunks := [chunk_id(key) for key in keys if isinstance(key, ChunkKey)]:
        return with_keys("chunk", chunks)
    return of_documents([key for key in keys if isinstance(key, int)])
