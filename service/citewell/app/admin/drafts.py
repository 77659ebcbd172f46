"""A place for a file that is not whole yet. SQLite cannot write a file with no name and then name it."""

import shutil
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from citewell_indexer.errors import UnavailableError
from citewell_indexer.locks import file_lock

_SUFFIX, _LOCK = ".unfinished-citewell-backup", "in-use"
# Its input ends when this process does, even by SIGKILL.
_REMOVER = "import shutil, sys; sys.stdin.read(); shutil.rmtree(sys.argv[1], ignore_errors=True)"


@contextmanager
def draft_of(path: Path) -> Iterator[Path]:
    """A name like it, in a private folder on the same disk that goes when this process does."""
    remove_abandoned_drafts(path.parent)
    folder = Path(tempfile.mkdtemp(_SUFFIX, f"{path.name[:40]}.", path.parent))
    remover = [sys.executable, "-I", "-S", "-c", _REMOVER, str(folder)]
    with (
        subprocess.Popen(remover, stdin=subprocess.PIPE, start_new_session=True),
        file_lock(folder / _LOCK, 1),
    ):
        yield (folder / path.name).with_suffix(".db")


def remove_abandoned_drafts(parent: Path) -> None:
    """Those that a power cut left, and the hidden ones of version 0.1."""
    hidden = {path.parent for path in parent.glob(".citewell-????????/*.db")}
    for folder in hidden.union(parent.glob(f"*{_SUFFIX}/")):
        with suppress(TimeoutError, UnavailableError), file_lock(folder / _LOCK, 0):
            shutil.rmtree(folder, ignore_errors=True)
