"""Decides which controls act on a search, and what they mean in a store."""

from collections.abc import Mapping
from datetime import UTC, datetime

from citewell.search.boosts import CompiledBoost, compile_boost
from citewell.search.fields import FieldResolver
from citewell_indexer.domain.controls import Boost, Rule
from citewell_indexer.domain.schema import Field
from citewell_indexer.text.times import microseconds
from citewell_indexer.text.words import folded_words

_BROWSE = "SEARCH_USE_CASE_BROWSE"


def is_triggered(rule: Rule, query: str) -> bool:
    asked, now = _folded(query), microseconds(datetime.now(UTC))
    said = (_folded(term) == asked if whole else _folded(term) in asked for term, whole in rule.query_terms)
    current = ((start or 0) <= now <= (now if end is None else end) for start, end in rule.periods)
    return (
        (not rule.query_terms or any(said))
        and (not rule.periods or any(current))
        and not (rule.use_cases == (_BROWSE,) and query.strip())
    )


def compile_rule(rule: Rule, fields: Mapping[str, Field]) -> tuple[CompiledBoost, set[str]]:
    """A filter's or a boost's condition and amount, and those of its fields that the store cannot test."""
    unusable: set[str] = set()

    def excuse(name: str) -> bool:
        unusable.add(name)
        return True

    boost = Boost(rule.filter, rule.amount, rule.curve)
    return compile_boost(boost, FieldResolver(fields, excuse), f"{rule.kind}_action"), unusable


def _folded(text: str) -> str:
    return f" {' '.join(folded_words(text))} "
