"""Decides which controls act on a search."""

from datetime import UTC, datetime

from citewell_indexer.serving import Rule
from citewell_indexer.text.times import microseconds
from citewell_indexer.text.words import fold, words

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


def _folded(text: str) -> str:
    return f" {' '.join(map(fold, words(text)))} "
