"""Keeps what is derived from a model, so that it is worked out once for each machine."""

import hashlib
import logging
import secrets
from collections.abc import Callable
from pathlib import Path

from huggingface_hub import cached_assets_path

_log = logging.getLogger(__name__)


def cached(kind: str, key: object, make: Callable[[], bytes]) -> bytes:
    """`repr(key)` must name everything that the result depends on."""
    kept = cached_file(kind, key, make)
    return kept if isinstance(kept, bytes) else kept.read_bytes()


def cached_file(kind: str, key: object, make: Callable[[], bytes]) -> Path | bytes:
    """The file that holds the result, or the result itself if there can be no such file."""
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    try:
        path = cached_assets_path("citewell", kind) / name
        if path.is_file():
            path.open("rb").close()  # It may be another user's.
            return path
    except OSError:
        return make()
    data = make()
    partial = path.with_suffix(f".{secrets.token_hex(4)}")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    except OSError as error:
        partial.unlink(missing_ok=True)
        _log.warning("%s cannot be written (%s), so the next start will be slower.", path, error.strerror)
        return data
    return path
