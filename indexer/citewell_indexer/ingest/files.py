"""Finds the files under the paths that a user names."""

import hashlib
import os
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from citewell_indexer.errors import UnreadableError

MAX_FILE_BYTES = 200_000_000


def walk(paths: Iterable[Path], on_error: Callable[[OSError], None]) -> Iterator[Path]:
    """Each file once, in a stable order. Hidden files and Office lock files inside folders are left out."""
    # A link to a file keeps its own name, as it does when it is met inside a folder.
    roots = {path.resolve() if path.is_dir() else path.parent.resolve() / path.name for path in paths}
    for root in sorted(roots):
        if any(folder in roots and _is_met_in(folder, root) for folder in root.parents):
            continue
        if not root.is_dir():
            yield root
            continue
        for folder, folders, files in os.walk(root, onerror=on_error):
            folders[:] = sorted(filter(_is_visible, folders))
            # Links to folders are not followed. They are passed on, to be reported as skipped.
            linked = [name for name in folders if Path(folder, name).is_symlink()]
            yield from (Path(folder, name) for name in sorted(filter(_is_visible, files + linked)))


def document_id(uri: str) -> str:
    """The id that Vertex AI Search gives a file."""
    return hashlib.sha256(uri.encode()).hexdigest()[:32]


def read(path: Path) -> bytes:
    try:
        if path.stat().st_size > MAX_FILE_BYTES:
            raise UnreadableError(
                f"It is larger than {MAX_FILE_BYTES // 10**6} MB. Split it into smaller files."
            )
        if not path.is_file():
            raise UnreadableError("It is not a regular file.")
        return path.read_bytes()
    except OSError as error:
        raise UnreadableError(f"It cannot be read: {error.strerror}.") from error


def _is_visible(name: str) -> bool:
    return not name.startswith((".", "~$"))


def _is_met_in(folder: Path, path: Path) -> bool:
    return all(map(_is_visible, path.relative_to(folder).parts))
