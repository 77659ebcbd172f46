"""API keys. Only a hash is stored; a key is random, so a fast hash is enough."""

import hashlib
import re
import secrets

PREFIX = "cw_"
_KEY = re.compile(r"cw_([0-9a-f]{12})_[0-9a-f]{8,}")


def new_key() -> tuple[str, str]:
    """Its id, and the key."""
    key_id = secrets.token_hex(6)
    return key_id, f"{PREFIX}{key_id}_{secrets.token_hex(24)}"


def digest(key: str) -> str:
    return hashlib.sha256(key.encode(errors="replace")).hexdigest()


def id_of(key_or_id: str) -> str:
    return match[1] if (match := _KEY.fullmatch(key_or_id)) else key_or_id


def without_secrets(text: str) -> str:
    """People paste keys and tokens into search boxes, and a URL may hold a password."""
    text = re.sub(r"://[^/\s]*@", "://", text)
    return re.sub(r"\beyJ[\w-]{8,}\.[\w-]{8,}\.[\w-]*", "[token]", _KEY.sub(r"[key \1]", text))
