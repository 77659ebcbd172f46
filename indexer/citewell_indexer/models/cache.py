"""Keeps what is derived from a model, so that it is worked out once for each machine."""

import hashlib
import logging
import secrets
from collections.abc import Callable

from huggingface_hub import cached_assets_path

_log = logging.getLogger(__name__)


def cached(kind: str, key: object, make: Callable[[], bytes]) -> bytes:
    """`repr(key)` must name everything that the result depends on."""
    name = hashlib.sha256(repr(key).encode()).hexdigest()[:32]
    try:
        path = cached_assets_path("citewell", kind) / name
        if path.is_file():
            return path.read_bytes()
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
