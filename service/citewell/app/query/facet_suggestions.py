"""Which fields make good facets, for a frontend that was told of none."""

from collections import Counter, defaultdict

from citewell.access.callers import Caller
from citewell.answers.spec import ContentSpec
from citewell.app.admin.engines import what_to_search
from citewell.app.installation import Installation, Warn
from citewell.app.query.search import SearchParams, find
from citewell_indexer.domain.controls import Target
from citewell_indexer.indexing.attributes import DOCUMENT_ID, attributes_of, fields_of

_SAMPLE, _MOST_KEYS, _LONGEST_VALUE = 100, 8, 60
_OF_FILES = ("file_type", "folder", "author")


def suggest(installation: Installation, caller: Caller, target: Target, warn: Warn) -> list[str]:
    """The sample comes from a search, so that it tells nothing of documents that the caller may not read."""
    stores, _ = what_to_search(installation, target, ())
    unfit = {"title", DOCUMENT_ID} | {
        name
        for store in stores
        for name, field in fields_of(store).items()
        if not (field.type in ("string", "boolean") and field.indexable and field.retrievable)
    }
    values: defaultdict[str, Counter[str]] = defaultdict(Counter)
    for result in find(
        installation, SearchParams(target, "", ContentSpec(), caller, limit=_SAMPLE), warn
    ).results:
        for name, found in attributes_of(result.hit.document).items():
            if name not in unfit:
                values[name].update(str(value) for value in found if value)
    own = sorted(values.keys() - set(_OF_FILES), key=lambda name: (-values[name].total(), name))
    keys = [name for name in _OF_FILES if values[name]] + [name for name in own if _groups(values[name])]
    return keys[:_MOST_KEYS]


def _groups(counts: Counter[str]) -> bool:
    """Whether the values are labels that documents share, and not texts or ids of their own."""
    return 0 < len(counts) <= 0.75 * counts.total() and max(map(len, counts)) <= _LONGEST_VALUE
