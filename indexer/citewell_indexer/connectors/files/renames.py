"""Keeps a local file or folder that was excluded by name out, when it gets another name.

Nothing of it may be read, so it is known by its inode. One that is free is soon used again, so its time or
one of its entries must agree too.
"""

import glob
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import islice
from pathlib import Path
from typing import NamedTuple

from citewell_indexer.connectors.files.exclusion import Exclusion
from citewell_indexer.connectors.files.options import TYPE, FileOptions
from citewell_indexer.domain.sources import Source
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store import sources
from citewell_indexer.store.database import Database
from citewell_indexer.uris import is_remote, is_under, local_path

_WILDCARD = re.compile(r"(?<!\[)[*?]")  # A file that stops matching `*.part` is meant to be read.
_ENTRIES = 20


class _Mark(NamedTuple):
    inode: int
    modified: int
    entries: list[str]  # Some of a folder's, each with its inode.

    def is_like(self, other: "_Mark") -> bool:
        shares_entry = not set(self.entries).isdisjoint(other.entries)
        return self.inode == other.inode and (self.modified == other.modified or shares_entry)


class Rename(NamedTuple):
    source: str
    old: Path
    new: Path

    @property
    def pattern(self) -> str:
        return _pattern(str(self.new))


def follow(
    database: Database, store: DataStore, saved: Iterable[Source], met: Sequence[str] = ()
) -> list[Rename]:
    """Excludes what was renamed since the last call. `met` has the URIs that a run has just passed over."""
    local = (own for own in saved if own.type == TYPE and not is_remote(own.uri) and own.options["excluded"])
    return [rename for source in local for rename in _follow(database, store, source, met)]


def _follow(database: Database, store: DataStore, source: Source, met: Sequence[str]) -> list[Rename]:
    top, excluded = local_path(source.uri), FileOptions(**source.options).excluded
    literal = {pattern: paths for pattern, paths in excluded.items() if not _WILDCARD.search(pattern)}
    by_name = Exclusion(literal)
    with database.read() as connection:
        stored = {path: _Mark(*mark) for path, mark in sources.marks_of(connection, source).items()}
    before = {path: mark for path, mark in stored.items() if by_name.covers(path)}
    named = (os.path.normpath(path) for pattern, paths in literal.items() for path in paths or [pattern])
    below = (local_path(uri).relative_to(top).as_posix() for uri in met if is_under(uri, source.uri))
    paths = {
        path
        for path in (*before, *named, *below)
        if not path.startswith(("/", "..")) and by_name.covers(path)
    }
    marks = {path: mark for path in paths if (mark := _mark(top / path))}
    gone = {path: old for path, old in before.items() if path not in marks or marks[path].inode != old.inode}
    found = list(_search(top, gone, Exclusion(excluded))) if gone else []
    marks |= {new: mark for _, new, mark in found}
    renames = [Rename(source.name, top / old, top / new) for old, new, _ in found]
    if marks != stored:
        with database.write(store.id) as connection:
            sources.set_marks(connection, source, marks)
            if renames and (current := sources.find(connection, source.name)):
                added = {own.pattern: [_pattern(own.new.relative_to(top).as_posix())] for own in renames}
                options = {**current[1].options, "excluded": current[1].options["excluded"] | added}
                sources.put(connection, store, replace(current[1], options=options))
    return renames


def _search(top: Path, gone: Mapping[str, _Mark], exclusion: Exclusion) -> Iterator[tuple[str, str, _Mark]]:
    """The old path, the new one and the mark of each that is now where a run would read it."""
    by_inode, folders = {mark.inode: path for path, mark in gone.items()}, [""]
    while folders:
        folder = folders.pop()
        with suppress(OSError), os.scandir(top / folder) as entries:
            for entry in entries:
                if exclusion.covers(path := folder + entry.name):
                    continue
                old = by_inode.get(entry.inode())
                if old and (mark := _mark(top / path)) and mark.is_like(gone[old]):
                    yield old, path, mark
                elif entry.is_dir(follow_symlinks=False):
                    folders.append(f"{path}/")


def _pattern(path: str) -> str:
    """It matches that path. A byte that is not UTF-8 could not be stored, so a class stands for it."""
    return re.sub("[\udc80-\udcff]", "[! -~]", glob.escape(path))


def _mark(path: Path) -> _Mark | None:
    try:
        status = path.lstat()
    except (OSError, ValueError):
        return None
    entries = []
    with suppress(OSError), os.scandir(path) as listed:
        entries = [f"{entry.inode()} {entry.name!a}" for entry in islice(listed, _ENTRIES)]
    return _Mark(status.st_ino, status.st_mtime_ns, entries) if status.st_ino else None
