"""Finds the files under a path, a URL or a pattern."""

import os
import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from fnmatch import translate
from typing import NamedTuple
from urllib.parse import quote, unquote

from citewell_indexer.errors import CitewellError
from citewell_indexer.ingest.files import Entry, describe, listing
from citewell_indexer.ingest.locations import Locator
from citewell_indexer.uris import is_remote, is_under, uri_of

SIDECAR = ".metadata.json"
_LITTER = ("thumbs.db", "desktop.ini", "__macosx", "$recycle.bin")


@dataclass(frozen=True)
class Root:
    name: str  # As it was given, without its pattern.
    uri: str
    pattern: re.Pattern[str] | None = None  # For the paths below it.

    def covers(self, uri: str) -> bool:
        below = uri[len(self.uri) :].lstrip("/")
        below = below if is_remote(uri) else unquote(below)
        return is_under(uri, self.uri) and not (self.pattern and not self.pattern.fullmatch(below))


class File(NamedTuple):
    uri: str
    path: str  # Below its root, with / between folders.
    folder: str  # From its root's own name down.
    entry: Entry
    sidecar: Entry | None


def roots_of(names: Sequence[str]) -> list[Root]:
    """In a stable order, and without those that lie inside another."""
    roots = sorted({root.uri + repr(root.pattern): root for root in map(_root, names)}.items())

    def is_met_in(outer: Root, inner: Root) -> bool:
        steps = unquote(inner.uri[len(outer.uri) :]).split("/")
        inside = outer is not inner and not outer.pattern and is_under(inner.uri, outer.uri)
        return inside and all(map(_is_visible, steps))

    return [root for _, root in roots if not any(is_met_in(outer, root) for _, outer in roots)]


def walk(
    root: Root, locator: Locator, excluded: Sequence[str], on_error: Callable[[str, CitewellError], None]
) -> Iterator[File]:
    """In a stable order. Hidden files, Office lock files and sidecars inside folders are left out."""
    exclusion = re.compile(
        "|".join(translate(pattern.removeprefix("./").strip("/")) for pattern in excluded) or "(?!)", re.I
    )
    remote, data_dir = is_remote(root.uri), str(locator.data_dir)

    def descend(location: str, uri: str, path: str, folder: str) -> Iterator[File]:
        try:
            entries = listing(location)
        except CitewellError as error:
            on_error(uri, error)
            return
        sidecars = {e.name[: -len(SIDECAR)]: e for e in entries if e.name.lower().endswith(SIDECAR)}
        attached = {sidecars[entry.name] for entry in entries if entry.name in sidecars}
        for entry in entries:
            name, below = entry.name, path + entry.name
            if not _is_visible(name) or entry in attached or entry.location == data_dir:
                continue
            if exclusion.match(name) or exclusion.match(below):
                continue
            own = f"{uri.removesuffix('/')}/{name if remote else quote(os.fsencode(name))}"
            if entry.kind == "folder":
                yield from descend(entry.location, own, f"{below}/", f"{folder}/{_printable(name)}")
            elif not root.pattern or root.pattern.fullmatch(below):
                yield File(own, _printable(below), folder, entry, sidecars.get(name))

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


def _root(name: str) -> Root:
    if "://" not in name or "*" not in name:
        return Root(name, uri_of(name))
    folder = name[: name.index("*")].rpartition("/")[0]
    pattern = name[len(folder) + 1 :]
    parts = (pattern if is_remote(name) else unquote(pattern)).replace("**/", "*").split("*")
    # Atomic groups keep a pattern with many stars from taking exponential time.
    middle = "".join(f"(?>.*?{re.escape(part)})" for part in parts[1:-1])
    return Root(folder, uri_of(folder), re.compile(f"{re.escape(parts[0])}{middle}.*{re.escape(parts[-1])}"))


def _sidecar_of(entry: Entry) -> Entry | None:
    try:
        return describe(entry.location + SIDECAR)
    except CitewellError:
        return None


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$")) and name.lower() not in _LITTER


def _printable(name: str) -> str:
    """A name that is not UTF-8 could not be stored."""
    return name if name.isascii() else os.fsencode(name).decode(errors="replace")
