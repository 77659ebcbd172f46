"""The fields of a row, which are the same whatever fields the documents have."""

from collections import defaultdict
from ipaddress import IPv6Address

from citewell_indexer.domain.acl import NOBODY
from citewell_indexer.domain.filters import Value
from citewell_indexer.engines.labels import column, labels_of, number_of, sortable, value_prefix
from citewell_indexer.engines.opensearch.failures import Json
from citewell_indexer.engines.opensearch.scoring_script import vector_fields
from citewell_indexer.engines.protocol import Entry
from citewell_indexer.settings import Settings

WINDOW = 10_000  # The most hits in one reply.
# Counting words reads all of a field for each document, so they are spread over several by first letter.
WORD_LISTS = [f"list{number}" for number in range(32)]
_SIGN = 1 << 63

_SEARCHED = {"type": "keyword", "doc_values": False}
_LISTED = {"type": "keyword", "index": False}
_FIELDS = {
    "document": {"type": "long"},
    "ordinal": {"type": "integer", "index": False},
    "language": _LISTED,
    "words": {"type": "text", "analyzer": "tokens"},
    "stems": {"type": "text", "analyzer": "tokens", "index_options": "freqs"},
    "labels": _SEARCHED,
    "values": _LISTED,
    "numbers": {"type": "ip", "doc_values": False},
    "entries": {"type": "integer"},  # Of its readers.
    "space": _SEARCHED,
    "vector": {"type": "binary", "doc_values": True},
    "scale": {"type": "float", "index": False},
    "note": {"type": "object", "enabled": False},  # All that is ever read back. SQL has the rest.
    **dict.fromkeys(WORD_LISTS, _LISTED),
}


def definition(settings: Settings) -> Json:
    return {
        "settings": {
            "number_of_shards": settings.opensearch_shards,
            "auto_expand_replicas": f"0-{settings.opensearch_replicas}",  # As many as there are nodes for.
            "replication.type": "DOCUMENT",  # Otherwise a replica may lag behind a refresh.
            "refresh_interval": -1,  # Each batch ends with one.
            "gc_deletes": "10m",  # How long a removed row's version keeps a late write out.
            "max_result_window": WINDOW,
            "max_inner_result_window": WINDOW,
            "max_terms_count": 2**31 - 1,
            "max_regex_length": 10_000,
            "analysis": {
                "tokenizer": {"spaces": {"type": "whitespace", "max_token_length": 4096}},
                "analyzer": {"tokens": {"tokenizer": "spaces"}},
            },
        },
        "mappings": {"dynamic": "strict", "_source": {"includes": ["note"]}, "properties": _FIELDS},
    }


def shared_fields(entry: Entry) -> Json:
    """Those of a document's row and of each of its chunks'."""
    pairs = [(field, value) for field, values in entry.attributes.items() for value in values]
    return {
        "document": entry.key,
        "language": entry.language,
        "labels": [*labels_of(entry), language_label(entry.language)],
        "values": [_listed(field, value) for field, value in pairs],
        "numbers": [point(field, value) for field, value in pairs if not isinstance(value, str)],
        "entries": len(entry.readers or NOBODY),
    }


def document_fields(entry: Entry) -> Json:
    # Separate values, so that no phrase runs from the title into the text.
    words = [entry.title.words, " ".join(text.words for _, text in entry.chunks), entry.fields.words]
    lists = defaultdict(list)
    for word in set(" ".join(words).split()):
        lists[word_list(word)].append(word)
    stems = [entry.title.stems, *(text.stems for _, text in entry.chunks), entry.fields.stems]
    return {"words": words, "stems": stems, **lists}


def chunk_fields(entry: Entry, ordinal: int) -> Json:
    headings, text = entry.chunks[ordinal]
    return {
        "ordinal": ordinal,
        "words": [entry.title.words, text.words],
        "stems": [entry.title.stems, headings.stems, text.stems],
        **(vector_fields(entry.vectors[ordinal], entry.space) if entry.vectors and entry.space else {}),
    }


def chunk_id(document: int, ordinal: int) -> str:
    return f"{document}.{ordinal}"


def language_label(code: str) -> str:
    """Testing a field that is also listed would take two of a query's limited clauses."""
    return f"l {code}"


def word_list(word: str) -> str:
    return WORD_LISTS[ord(word[0]) % len(WORD_LISTS)]


def point(field: str, number: float) -> str:
    """An address is the only type with 128 bits: a field and a double, in one tree that finds ranges."""
    return IPv6Address(int(column(field)[1:], 16) << 64 | sortable(number) + _SIGN).exploded


def listed_number(digits: str) -> float:
    return number_of(int(digits, 16) - _SIGN)


def _listed(field: str, value: Value) -> str:
    """As text that sorts by field, then by value."""
    if isinstance(value, str):
        return value_prefix(field, numeric=False) + value
    return f"{value_prefix(field, numeric=True)}{sortable(value) + _SIGN:016x}"
