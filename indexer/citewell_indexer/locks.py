"""Locks among the processes of one machine."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from filelock import FileLock

from citewell_indexer.errors import UnavailableError
from citewell_indexer.privacy import make_private


@contextmanager
def file_lock(path: Path, timeout: float) -> Iterator[None]:
    """It ends with its holder. Raises TimeoutError."""
    lock = FileLock(path, timeout=timeout)
    try:
        path.parent.mkdir(0o700, parents=True, exist_ok=True)
        lock.acquire()
    except TimeoutError:
        raise
    except OSError as error:
        raise UnavailableError(
            f"The lock file {path.name} cannot be written: {error.strerror}. Check its disk and permissions."
        ) from error
    try:
        make_private(path)
        yield
    finally:
        lock.release()
