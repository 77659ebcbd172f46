"""Finds the files under a path, a URL or a pattern."""

import os
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple
from urllib.parse import quote, unquote

from citewell_indexer.connectors.files.exclusion import exclusion_for
from citewell_indexer.connectors.files.roots import Root, is_visible
from citewell_indexer.connectors.files.sidecars import SIDECAR, is_sidecar
from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.files import Entry, describe, listing
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.uris import is_remote


class File(NamedTuple):
    uri: str
    path: str  # Below its root, with / between folders.
    folder: str  # From its root's own name down.
    entry: Entry
    sidecar: Entry | None


def walk(
    root: Root,
    locator: Locator,
    excluded: Sequence[str],
    on_error: Callable[[str, CitewellError], None],
    on_dead_end: Callable[[str, str], None] = lambda *_: None,
) -> Iterator[File]:
    """In a stable order. Hidden files, Office lock files and the sidecars of other files are left out.

    `on_dead_end` gets the URI and kind of each empty folder, link and unknown entry below the root.
    """
    exclusion = exclusion_for(root, excluded)
    remote, data_dir = is_remote(root.uri), str(locator.data_dir)

    def descend(location: str, uri: str, path: str, folder: str) -> Iterator[File]:
        try:
            entries = listing(location)
        except CitewellError as error:
            on_error(uri, error)
            return
        if path and not entries:
            on_dead_end(uri, "folder")
        sidecars = {e.name[: -len(SIDECAR)]: e for e in entries if is_sidecar(e.name)}
        attached = {sidecars[entry.name].name for entry in entries if entry.name in sidecars}
        for entry in entries:
            name, below = entry.name, path + entry.name
            if not is_visible(name) or name in attached or entry.location == data_dir:
                continue
            if excluded and exclusion.matches(name, below):
                continue
            own = f"{uri.removesuffix('/')}/{name if remote else quote(os.fsencode(name))}"
            if entry.kind == "folder":
                yield from descend(entry.location, own, f"{below}/", f"{folder}/{_printable(name)}")
                continue
            if entry.kind != "file":
                on_dead_end(own, entry.kind)
            if not root.pattern or root.pattern.fullmatch(below):
                yield File(own, _printable(below), folder, entry, sidecars.get(name))

    if exclusion.whole:
        return
    try:
        top = describe(locator.locate(root.name if remote else root.uri))
    except CitewellError as error:
        on_error(root.uri, error)
        return
    *_, parent, name = unquote(root.uri).split("/")
    if top.kind == "folder":
        yield from descend(top.location, root.uri, "", name)
    else:
        yield File(root.uri, name, parent, top, _sidecar_of(top))


def _sidecar_of(entry: Entry) -> Entry | None:
    try:
        return describe(entry.location + SIDECAR)
    except CitewellError:
        return None


def _printable(name: str) -> str:
    """A name that is not UTF-8 could not be stored."""
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")
