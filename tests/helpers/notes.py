"""Writes and finds short notes in the store "s", with no server in between."""

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.documents import crud
from citewell.app.documents.indexing import ensure_store
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.documents import Content, Submission


def note(id, text):
    return Submission(id, Content("text/plain", text.encode()))


def store_of(installation):
    return ensure_store(installation, "s", print)


def put(installation, id, text):
    store_of(installation)
    crud.update_document(installation, "s", note(id, text), print, allow_missing=True)


def follow(installation):
    installation.indexes.follow(store_of(installation))


def find(installation, query, **options):
    """The ids, the total and the warnings."""
    warnings = []
    content = ContentSpec(chunk_results=options.pop("chunks", False))
    found = search_and_summarize(
        installation,
        SearchParams(Target("s"), query, content, OPERATOR, limit=100, **options),
        warnings.append,
    )
    return sorted(result.hit.document.id for result in found.results), found.total, warnings
