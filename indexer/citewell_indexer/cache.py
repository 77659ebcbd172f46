"""Keeps what is derived from a model, so that it is worked out once for each machine."""

import hashlib
import logging
import os
import secrets
from collections.abc import Callable
from pathlib import Path

_log = logging.getLogger(__name__)


def cached(kind: str, key: object, make: Callable[[], bytes]) -> bytes:
    """`repr(key)` must name everything that the result depends on."""
    kept = cached_file(kind, key, make)
    return kept if isinstance(kept, bytes) else kept.read_bytes()


def identity(path: Path) -> tuple[str, int, int]:
    """For the key of what is derived from a file."""
    status = path.stat()
    return str(path.resolve()), status.st_size, status.st_mtime_ns


def cached_file(kind: str, key: object, make: Callable[[], bytes]) -> Path | bytes:
    """The file that holds the result, or the result itself if there can be no such file."""
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    try:
        path = _folder(kind) / name
        if path.is_file():
            path.open("rb").close()  # It may be another user's.
            return path
    except OSError:
        return make()
    data = make()
    partial = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        with partial.open("wb") as file:
            file.write(data)
            file.flush()
            os.fsync(file.fileno())  # Nothing checks it later, so a power cut must not leave a part.
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        _log.warning("%s cannot be written (%s), so the next start will be slower.", path, error.strerror)
        return data
    return path


def _folder(kind: str) -> Path:
    """That of the hub's `cached_assets_path`, which takes a tenth of a second to import."""
    from huggingface_hub.constants import HF_ASSETS_CACHE

    folder = Path(HF_ASSETS_CACHE, "citewell", kind, "default")
    folder.mkdir(parents=True, exist_ok=True)
    return folder
