"""What must be known of the indexes before a query can be put. Each fact is asked for once."""

from collections.abc import Iterator, Sequence
from typing import NamedTuple

from citewell_indexer.domain.acl import Principals
from citewell_indexer.engines.opensearch import queries
from citewell_indexer.engines.opensearch.failures import Json
from citewell_indexer.engines.opensearch.indexes import Part
from citewell_indexer.engines.opensearch.reading import Reader
from citewell_indexer.engines.protocol import KeywordQuery, Scope, Term
from citewell_indexer.engines.weights import Idf, inverse_frequency

_READERS_REMEMBERED, _TOKENS_REMEMBERED = 256, 20_000
_LANGUAGES: Json = {"languages": {"terms": {"field": "language", "size": 1000}}}
_Token = tuple[str, str]  # After its field.
_ANY: _Token = ("", "")  # Stands for every row.


class _Summary(NamedTuple):
    languages: frozenset[str]
    slots: int


class Statistics:
    def __init__(self, reader: Reader) -> None:
        self._reader = reader
        self._summary: _Summary | None = None
        self._languages_of: dict[Principals, frozenset[str]] = {}
        self._frequencies: dict[Part, dict[_Token, int]] = {}

    def slots(self) -> int:
        """The most entries that any document's readers have."""
        return self._summarised().slots

    def languages(self, reader: Principals | None) -> frozenset[str]:
        languages, slots = self._summarised()
        if reader is None or len(languages) < 2:
            return languages
        if (found := self._languages_of.get(reader)) is None:
            readable = queries.compile_query(KeywordQuery(scope=Scope(reader)), lambda *_: 1.0, slots)
            found = _languages(self._reader.aggregate("documents", readable, _LANGUAGES))
            kept = self._languages_of if len(self._languages_of) < _READERS_REMEMBERED else {}
            self._languages_of = kept | {reader: found}
        return found

    def idf(self, part: Part, terms: Sequence[Term]) -> Idf:
        """Of the tokens of these terms, and of their synonyms."""
        known = self._frequencies.get(part, {})
        if len(known) > _TOKENS_REMEMBERED:
            known = {}  # A new one, since other threads still read the old.
        missing = list({token for term in terms for token in _tokens(term) if token not in known})
        tests = [queries.EVERY_ROW if own == _ANY else {"term": dict([own])} for own in missing]
        known.update(zip(missing, self._reader.counts(part, tests), strict=True))
        self._frequencies[part] = known
        return lambda field, token: inverse_frequency(known[field, token], known[_ANY])

    def _summarised(self) -> _Summary:
        if self._summary is None:
            wanted = _LANGUAGES | {"slots": {"max": {"field": "entries"}}}
            found = self._reader.aggregate("documents", {"match_all": {}}, wanted)
            self._summary = _Summary(_languages(found), int(found["slots"].get("value") or 1))
        return self._summary


def _tokens(term: Term) -> Iterator[_Token]:
    yield _ANY
    yield from (("stems", stem.text) for stem in term.stems | term.synonyms)
    yield from (("words", word) for words in term.synonym_phrases for word in words)


def _languages(found: Json) -> frozenset[str]:
    return frozenset(bucket["key"] for bucket in found["languages"].get("buckets", ()))
