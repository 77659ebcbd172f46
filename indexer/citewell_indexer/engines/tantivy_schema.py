"""The fields of a tantivy row, and queries over them. No text of a user's is ever parsed."""

from collections.abc import Collection, Sequence
from functools import partial

import tantivy
from tantivy import Occur, Query

from citewell_indexer.engines.protocol import KeywordQuery, Phrase, Term
from citewell_indexer.engines.weights import IDENTIFIER_BOOST, PHRASE_SCORE, inverse_frequency, synonym_boosts
from citewell_indexer.records import ChunkKey
from citewell_indexer.text.analysis import Stem

SENTINEL = -1  # The key of the row that holds the cursor, so that it is committed with the data.


def _schema() -> tantivy.Schema:
    builder = tantivy.SchemaBuilder()
    builder.add_integer_field("document", indexed=True, fast=True)
    builder.add_integer_field("ordinal", fast=True)
    builder.add_integer_field("chunk", indexed=True)
    builder.add_text_field("language", tokenizer_name="raw", index_option="basic")
    builder.add_text_field("words", tokenizer_name="whitespace", index_option="position")
    builder.add_text_field("stems", tokenizer_name="whitespace", index_option="freq")
    builder.add_text_field("labels", tokenizer_name="raw", index_option="basic")
    builder.add_json_field("numbers", fast=True, tokenizer_name="raw", index_option="basic")
    builder.add_bytes_field("cursor", stored=True)
    return builder.build()


SCHEMA = _schema()


def compile_query(
    query: KeywordQuery, searcher: tantivy.Searcher, restrictions: Sequence[tuple[Occur, Query]] = ()
) -> Query:
    """`restrictions` stand for its scope."""
    admitting = [_term(term, searcher) for term in query.terms if term.admits]
    admitting += [Query.boost_query(_phrase(words), IDENTIFIER_BOOST) for words in query.identifiers]
    optional = [_term(term, searcher) for term in query.terms if not term.admits]
    if query.phrases:
        required, optional = [_phrase(words) for words in query.phrases], admitting + optional
    elif admitting:
        required = [any_of(*admitting, *([_among(query.also)] if query.also else []))]
    else:
        required = [unscored(Query.all_query())]
    clauses = [(Occur.Must, clause) for clause in required] + [(Occur.Should, clause) for clause in optional]
    if query.only is not None:
        clauses.append((Occur.Must, _among(query.only)))
    if query.without:
        clauses.append((Occur.MustNot, _among(query.without)))
    if not (query.phrases or admitting):  # Only the query for everything could match the sentinel.
        clauses.append((Occur.MustNot, of_documents([SENTINEL])))
    return Query.boolean_query([*clauses, *restrictions])


def phrases_first(query: KeywordQuery, searcher: tantivy.Searcher) -> Query:
    """No phrase is required, but a row that has one comes before any that has none."""
    loose = compile_query(KeywordQuery(query.terms, identifiers=query.identifiers), searcher)
    phrases = [Query.const_score_query(_phrase(words), PHRASE_SCORE) for words in query.phrases]
    return any_of(loose, *phrases)


def of_documents(keys: Sequence[int]) -> Query:
    """The rows of these documents, with no score."""
    if len(keys) == 1:
        return Query.const_score_query(Query.term_query(SCHEMA, "document", keys[0], "basic"), 0.0)
    return Query.const_score_query(Query.term_set_query(SCHEMA, "document", keys), 0.0)


def chunk_id(key: ChunkKey) -> int:
    return key.document << 24 | key.ordinal


def _among(keys: Collection[int | ChunkKey]) -> Query:
    if chunks := [chunk_id(key) for key in keys if isinstance(key, ChunkKey)]:
        return Query.const_score_query(Query.term_set_query(SCHEMA, "chunk", chunks), 0.0)
    return of_documents([key for key in keys if isinstance(key, int)])


def all_of(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def any_of(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Should, query) for query in queries])


def unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0.0)


def rarity(searcher: tantivy.Searcher, field: str, token: str) -> float:
    return inverse_frequency(searcher.doc_freq(field, token), searcher.num_docs)


def _term(term: Term, searcher: tantivy.Searcher) -> Query:
    forms = [*map(_stem, sorted(term.stems)), *_synonyms(term, searcher)]
    best = forms[0] if len(forms) == 1 else Query.disjunction_max_query(forms)
    return best if term.boost == 1 else Query.boost_query(best, term.boost)


def _synonyms(term: Term, searcher: tantivy.Searcher) -> list[Query]:
    return [
        Query.boost_query(_stem(form) if isinstance(form, Stem) else _phrase(form), boost)
        for form, boost in synonym_boosts(term, partial(rarity, searcher))
    ]


def _stem(stem: Stem) -> Query:
    query = Query.term_query(SCHEMA, "stems", stem.text, "freq")
    if not stem.languages:
        return query
    languages = [
        (Occur.Should, Query.term_query(SCHEMA, "language", code, "basic")) for code in stem.languages
    ]
    return all_of(query, Query.const_score_query(Query.boolean_query(languages), 0.0))


def _phrase(words: Phrase) -> Query:
    if len(words) == 1:
        return Query.term_query(SCHEMA, "words", words[0])
    return Query.phrase_query(SCHEMA, "words", list(words))
