"""Reads files of user events."""

from collections.abc import Iterable, Iterator
from typing import Any
from urllib.parse import quote

from citewell.app.installation import Installation
from citewell_indexer.connectors.files.record_files import json_rows
from citewell_indexer.connectors.files.roots import is_visible, root_of
from citewell_indexer.errors import CitewellError, InvalidArgumentError, NotFoundError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.uris import uri_of

_MAX_BYTES = 128 << 20


def read_rows(installation: Installation, uris: Iterable[str]) -> Iterator[tuple[str, Any]]:
    """Each value with its place. An error stands for a line or a file that cannot be read."""
    locator = Locator.of(installation.settings, confined=True)
    roots = [(root, locator.locate(root.name)) for root in map(root_of, uris)]  # Before anything is stored.
    for root, location in roots:
        try:
            names = [root.name]
            if pattern := root.pattern:
                listed = (entry.name for entry in files.listing(location) if entry.kind == "file")
                names = [
                    _within(root.name, name)
                    for name in listed
                    if is_visible(name) and pattern.fullmatch(name)
                ]
            if not names:
                raise NotFoundError("No file has such a name. A * may stand only in the file's own name.")
        except CitewellError as error:
            yield root.label, error
            continue
        for name in names:
            yield from _rows(locator, name)


def _within(folder: str, name: str) -> str:
    return f"{folder}/{quote(name) if folder.startswith('file:') else name}"


def _rows(locator: Locator, name: str) -> Iterator[tuple[str, Any]]:
    label = uri_of(name)  # Without its password.
    try:
        for place, value in json_rows(files.read(locator.locate(name), _MAX_BYTES)):
            try:
                yield f"{label}, {place}", value()
            except (ValueError, RecursionError) as error:
                yield f"{label}, {place}", InvalidArgumentError(f"It is not valid JSON: {error}.")
    except CitewellError as error:
        yield label, error
