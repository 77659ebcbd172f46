"""The fields of a tantivy row, and the plainest queries over them."""

from collections.abc import Sequence

import tantivy
from tantivy import Occur, Query

from citewell_indexer.domain.documents import ChunkKey
from citewell_indexer.engines.protocol import Phrase

SENTINEL = -1  # The key of the row that holds the cursor, so that it is committed with the data.
_FEW_KEYS = 3000  # A set query builds an automaton, which for fewer costs more than a union does.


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


def of_documents(keys: Sequence[int]) -> Query:
    """The rows of these documents, with no score."""
    return with_keys("document", keys)


def with_keys(field: str, keys: Sequence[int]) -> Query:
    if 0 < len(keys) <= _FEW_KEYS:
        return unscored(any_of(*(Query.term_query(SCHEMA, field, key, "basic") for key in keys)))
    return unscored(Query.term_set_query(SCHEMA, field, keys))


def chunk_id(key: ChunkKey) -> int:
    return key.document << 24 | key.ordinal


def all_of(*queries: Query) -> Query:
    return Query.boolean_query([(Occur.Must, query) for query in queries])


def any_of(*queries: Query) -> Query:
    return queries[0] if len(queries) == 1 else Query.boolean_query([(Occur.Should, own) for own in queries])


def unscored(query: Query) -> Query:
    return Query.const_score_query(query, 0.0)


def boosted(query: Query, boost: float) -> Query:
    return query if boost == 1 else Query.boost_query(query, boost)


def phrase_query(words: Phrase) -> Query:
    if len(words) == 1:
        return Query.term_query(SCHEMA, "words", words[0])
    return Query.phrase_query(SCHEMA, "words", list(words))
