"""Reads the file beside a document that gives its link, title and fields."""

import json
from typing import Any

from citewell_indexer.domain.schema import Fields
from citewell_indexer.errors import UnreadableError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.checks import MAX_FIELDS_BYTES, checked_fields
from citewell_indexer.parsers.decoding import decode

SIDECAR = ".metadata.json"
STRAY = "It is a sidecar, which only labels another file. If that file has gone, delete this one too."


def is_sidecar(name: str) -> bool:
    return name.lower().endswith(SIDECAR)


def read_sidecar(entry: files.Entry) -> tuple[str, Fields]:
    try:
        data = files.read(entry.location, 4 * MAX_FIELDS_BYTES)
    except UnreadableError as error:
        raise _unusable(entry.name, error) from error
    return parse_sidecar(entry.name, data)


def parse_sidecar(name: str, data: bytes | UnreadableError) -> tuple[str, Fields]:
    """Its link, and its fields with the title among them."""
    if isinstance(data, UnreadableError):
        raise _unusable(name, data)
    try:
        given = _without_nulls(checked_fields(json.loads(decode(data))), "title", "fields")
        link = given.pop("link", None) or given.get("uri") or given.get("url") or ""
        if not (isinstance(link, str) and isinstance(given.get("title", ""), str)):
            raise ValueError("link and title must be strings")
        nested = _without_nulls(checked_fields(given.pop("fields", {})), "title")
    except (ValueError, RecursionError, UnreadableError) as error:
        raise _unusable(name, error) from error
    return link, {**nested, **given}


def _without_nulls(fields: Fields, *names: str) -> dict[str, Any]:
    return {name: value for name, value in fields.items() if not (value is None and name in names)}


def _unusable(name: str, error: Exception) -> UnreadableError:
    return UnreadableError(
        f"Its sidecar {name} cannot be used: {str(error).rstrip('.')}. "
        'Write it as {"link": "...", "title": "...", "fields": {...}}.'
    )
