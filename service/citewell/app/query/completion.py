"""Suggestions for a query that is being typed."""

from citewell.access.callers import Caller
from citewell.app.admin.data_stores import get_data_store
from citewell.app.installation import Installation
from citewell.app.query.views import INDEX_WAIT_SECONDS, fresh_view
from citewell.search.completion import Completion, complete_values, complete_words
from citewell.traffic.trace import stage
from citewell_indexer.errors import InvalidArgumentError

_MAX_LENGTH = 128


def complete(
    installation: Installation, caller: Caller, store_id: str, typed: str, *, from_fields: bool, tail: bool
) -> tuple[list[Completion], bool]:
    """The suggestions, and whether only the last words were completed."""
    if len(typed) > _MAX_LENGTH:
        raise InvalidArgumentError(f"query has {len(typed):,} characters. Keep it to {_MAX_LENGTH}.")
    view = fresh_view(installation, get_data_store(installation, store_id), caller, INDEX_WAIT_SECONDS)
    with stage("retrieve"):
        return (
            (complete_values(view, typed), False) if from_fields else complete_words(view, typed, tail=tail)
        )
