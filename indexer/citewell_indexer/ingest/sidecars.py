"""Reads the file beside a document that gives its link, title and fields."""

import json

from citewell_indexer.errors import UnreadableError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.checks import MAX_FIELDS_BYTES, checked_fields
from citewell_indexer.parsers.decoding import decode
from citewell_indexer.records import Fields


def read_sidecar(entry: files.Entry) -> tuple[str, Fields]:
    """Its link, and its fields with the title among them."""
    try:
        given = dict(checked_fields(json.loads(decode(files.read(entry.location, 4 * MAX_FIELDS_BYTES)))))
        link = given.pop("link", None) or given.get("uri") or given.get("url") or ""
        if not (isinstance(link, str) and isinstance(given.get("title", ""), str)):
            raise ValueError("link and title must be strings")
        nested = checked_fields(given.pop("fields", {}))
    except (ValueError, RecursionError, UnreadableError) as error:
        raise UnreadableError(
            f"Its sidecar {entry.name} cannot be used: {str(error).rstrip('.')}. "
            'Write it as {"link": "...", "title": "...", "fields": {...}}.'
        ) from error
    return link, {**nested, **given}
