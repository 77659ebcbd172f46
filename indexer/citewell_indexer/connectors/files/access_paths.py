"""Finds what each line of an access map names, and refuses lines that would open more than they seem to."""

import os
import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from fnmatch import fnmatchcase
from functools import cache
from pathlib import Path
from unicodedata import normalize

from citewell_indexer.connectors.files.roots import root_of
from citewell_indexer.domain.acl import AccessMap, folded
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.uris import is_remote, local_path, uri_of

_ALL_BELOW = re.compile(r"(?<![^/])(\*\*/\*|\*\*?)/?$")
_NO_WILDCARDS = "a * may stand only at the end, as in hr/**. Give each folder or file a line of its own."


@dataclass(frozen=True)
class Line:
    number: int
    prefix: str
    principals: frozenset[str]


@dataclass(frozen=True)
class _Place:
    line: Line
    found: Path  # As much of its path as exists, spelt as the disk spells it.
    missing: tuple[str, ...] = ()  # The rest.
    links: tuple[Path, ...] = ()  # Those that were followed on the way.

    @property
    def path(self) -> Path:
        return self.found.joinpath(*self.missing)


_Places = Mapping[Path, _Place]


def map_of(file: Path, lines: Sequence[Line], roots: Sequence[str], warn: Callable[[str], None]) -> AccessMap:
    """`roots` are the paths being indexed. Only a link on the way to one of them stands for its target."""
    disk = _Disk(roots)
    places = [disk.place(file, line) for line in lines if not is_remote(line.prefix)]
    # Of several lines for one path, one that opens it speaks for them all.
    by_path = {place.path: place for place in sorted(places, key=lambda own: bool(own.line.principals))}
    for place in places:
        _check_overlap(file, place, by_path)
    for place in places:
        _check_links(file, place, disk)
        if place.missing:
            _check_missing(file, place, by_path, disk)
            warn(f"{_at(file, place.line)}: there is no {place.path}, so this line applies to nothing.")
        elif os.path.islink(place.path):  # noqa: PTH114 (it never raises)
            warn(f"{_at(file, place.line)}: {place.path} is a link, so its target needs a line of its own.")
    named = [(place.line, uri) for place in places for uri in _local_uris(place)]
    named += [(line, uri) for line in lines if is_remote(line.prefix) for uri in _remote_uris(file, line)]
    rules: dict[str, set[str]] = {}
    for line, uri in named:
        rules.setdefault(uri.removesuffix("/"), set()).update(line.principals)
    return AccessMap({uri: tuple(sorted(principals)) for uri, principals in rules.items()})


class _Disk:
    """Names come from listings, since a disk that ignores case would find HR where the files are in hr."""

    def __init__(self, roots: Sequence[str]) -> None:
        given = [local_path(root_of(name).given) for name in roots if not is_remote(name)]
        # The roots and the folders above them, each with the links before its own name followed.
        self.ways_in = {_real(step.parent) / step.name for root in given for step in (root, *root.parents)}
        self._listing = cache(_listing)

    def place(self, file: Path, line: Line) -> _Place:
        own = local_path(_ALL_BELOW.sub("", line.prefix.replace("\\", "/")))
        anchor, *names = (_real(file.parent) / os.path.expanduser(own)).parts  # noqa: PTH111
        place = _Place(line, _real(Path(anchor)))
        for name in names:
            place = self._step(place, name)
        return place

    def lookalikes(self, folder: Path, names: Sequence[str]) -> Iterator[Path]:
        """What exists and differs from those names only in case, Unicode form or wildcards."""
        if not names or os.path.isfile(folder):  # noqa: PTH113 (a line may reach into an archive)
            yield folder
            return
        wanted, listing = folded(names[0]), self._listing(folder)
        alike = [own for own in listing if fnmatchcase(own, wanted)] if {"?", "["} & set(wanted) else []
        for name in (name for own in (wanted, *alike) for name in listing.get(own, ())):
            yield from self.lookalikes(_real(folder) / name, names[1:])

    def _step(self, place: _Place, name: str) -> _Place:
        if name == "..":
            if place.missing:
                return replace(place, missing=place.missing[:-1])
            return replace(place, found=place.found.parent)
        if place.missing or not (path := self._child(place.found, name)):
            return replace(place, missing=(*place.missing, name))
        # A link to a file is indexed under its own name.
        if _real(path) != path and (path in self.ways_in or os.path.isdir(path)):  # noqa: PTH112
            return replace(place, found=_real(path), links=(*place.links, path))
        return replace(place, found=path)

    def _child(self, folder: Path, name: str) -> Path | None:
        alike = self._listing(folder).get(folded(name), [])
        # A folder may let us through without letting us list it.
        if name in alike or ((not alike or folder / name in self.ways_in) and os.path.lexists(folder / name)):
            return folder / name
        same = [own for own in alike if normalize("NFC", own) == normalize("NFC", name)]
        return folder / same[0] if len(same) == 1 else None


def _listing(folder: Path) -> dict[str, list[str]]:
    """Its names, by their folded form."""
    listing: dict[str, list[str]] = {}
    with suppress(OSError, ValueError):
        for name in sorted(os.listdir(folder)):  # noqa: PTH208
            listing.setdefault(folded(name), []).append(name)
    return listing


def _check_overlap(file: Path, place: _Place, places: _Places) -> None:
    around = [places[path] for path in (place.path, *place.path.parents) if path in places]
    if other := next((own for own in around if own.links != place.links), None):
        first, second = sorted([place.line, other.line], key=lambda line: line.number)
        raise InvalidArgumentError(
            f"{file}, lines {first.number} and {second.number}: {first.prefix} and {second.prefix} both "
            f"cover {place.path}, one of them through a link. Spell both paths without the link, or "
            "remove one line."
        )


def _check_links(file: Path, place: _Place, disk: _Disk) -> None:
    if stray := next((link for link in place.links if link not in disk.ways_in), None):
        raise InvalidArgumentError(
            f"{_at(file, place.line)}: {stray} is a link, and not one that is being indexed. To set the "
            f"readers of its target, write {place.path} instead."
        )


def _check_missing(file: Path, place: _Place, places: _Places, disk: _Disk) -> None:
    """A line that was meant to close a folder must not leave it open for a slip in its spelling."""
    if any("*" in name for name in place.missing):
        raise InvalidArgumentError(f"{_at(file, place.line)}: {_NO_WILDCARDS}")
    for alike in disk.lookalikes(place.found, place.missing):
        for path in (alike, _real(alike)):
            wider = next((places[own] for own in (path, *path.parents) if own in places), None)
            if wider and wider.path != path and wider.line.principals:
                raise InvalidArgumentError(
                    f"{_at(file, place.line)}: there is no {place.path}, but there is {alike}, which "
                    f"line {wider.line.number} would open. Write its name exactly."
                )


def _local_uris(place: _Place) -> set[str]:
    # What is not there yet may come in either Unicode form.
    paths = [place.found / rest for rest in _forms("/".join(place.missing))]
    if place.links and not place.missing and os.path.isfile(place.links[-1]):  # noqa: PTH113
        paths.append(place.links[-1])  # A root that is a link to a file keeps its own name.
    return {path.as_uri() for path in paths}


def _remote_uris(file: Path, line: Line) -> set[str]:
    if "*" in (uri := uri_of(_ALL_BELOW.sub("", line.prefix))):
        raise InvalidArgumentError(f"{_at(file, line)}: {_NO_WILDCARDS}")
    return _forms(uri)


def _forms(text: str) -> set[str]:
    return {text, normalize("NFC", text), normalize("NFD", text)}


def _real(path: Path) -> Path:
    return Path(os.path.realpath(path))  # Path.resolve raises on a loop.


def _at(file: Path, line: Line) -> str:
    return f"{file}, line {line.number}"
