"""Reads the two CSV files of access control: who may read which paths, and who is in which groups."""

import os
import re
from collections.abc import Callable, Iterator
from pathlib import Path

from citewell_indexer.errors import InvalidArgumentError, UnreadableError, quoted
from citewell_indexer.ingest import files
from citewell_indexer.parsers.delimited import read_rows
from citewell_indexer.readers import EVERYONE, AccessMap
from citewell_indexer.uris import is_remote, local_path, uri_of

_MAX_BYTES = 100_000_000
_PRINCIPAL = re.compile(r"(user|group)\s*:\s*(\S.{0,900})", re.IGNORECASE)


def read_access_map(path: Path, warn: Callable[[str], None]) -> AccessMap:
    """A relative prefix starts from the file's own folder, so it means the same whatever is indexed."""
    rules: dict[str, set[str]] = {}
    for line, prefix, readers in _entries(path, "path", "readers"):
        if is_remote(prefix):
            uri = uri_of(prefix)
        else:
            own = prefix.replace("\\", "/").removesuffix("/*")
            local = path.parent / os.path.expanduser(local_path(own))  # noqa: PTH111
            if not os.path.lexists(local):
                warn(f"{path}, line {line}: there is no {local}, so this line applies to nothing.")
            uri = local.resolve().as_uri()
        principals = rules.setdefault(uri.removesuffix("/"), set())
        for reader in readers:
            if named := _PRINCIPAL.fullmatch(reader):
                principals.add(f"{named[1].lower()}:{named[2]}")
            elif reader.lower() == EVERYONE:
                principals.add(EVERYONE)
            else:
                raise InvalidArgumentError(
                    f"{path}, line {line}: {quoted(reader)} is no reader. Use user:ID, group:ID or everyone."
                )
    return AccessMap({uri: tuple(sorted(principals)) for uri, principals in rules.items()})


def read_memberships(path: Path) -> dict[str, list[str]]:
    groups: dict[str, list[str]] = {}
    for _, user, own in _entries(path, "user", "groups"):
        groups.setdefault(user, []).extend(own)
    return groups


def _entries(path: Path, subject: str, listed: str) -> Iterator[tuple[int, str, list[str]]]:
    """Each row's line, its subject, and its list: one cell with semicolons, or the cells to the end."""
    try:
        rows = read_rows(files.read(str(path), _MAX_BYTES))
    except UnreadableError as error:
        raise UnreadableError(f"{path}: {error}") from error
    for _, header in rows:
        names = [name.strip().lower() for name in header]
        if {subject, listed} <= set(names):
            break
    else:
        raise InvalidArgumentError(f"{path} has no header. Start it with the line: {subject},{listed}")
    first, second = names.index(subject), names.index(listed)
    for line, cells in rows:
        if not (name := "".join(cells[first : first + 1]).strip()):
            raise InvalidArgumentError(f"{path}, line {line}: the {subject} is empty.")
        lists = [cell for at, cell in enumerate(cells) if at == second or not any(names[at : at + 1])]
        yield (
            line,
            name,
            [item.strip() for cell in lists for item in re.split(r"[;\n]", cell) if item.strip()],
        )
