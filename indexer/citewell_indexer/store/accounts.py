"""API keys, users, and the installation's own secrets."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from datetime import UTC, datetime
from enum import StrEnum
from secrets import token_bytes
from typing import Any

from sqlalchemy import Connection, Row, bindparam, delete, insert, select, update

from citewell_indexer.store.tables import api_keys, secrets, users

_BY_HASH = select(api_keys).where(api_keys.c.hash == bindparam("hash"))
_ANY_KEY = select(api_keys.c.id).limit(1)
_USER = select(users).where(users.c.id == bindparam("id"))


class Role(StrEnum):
    ADMIN = "admin"
    SEARCH = "search"
    FRONTEND = "frontend"


@dataclass(frozen=True)
class ApiKey:
    id: str  # The start of the key. It is no secret.
    hash: str
    role: Role
    user_id: str
    rate: int | None  # Calls a minute, in place of the setting.
    create_time: datetime
    revoke_time: datetime | None = None


@dataclass(frozen=True)
class User:
    id: str
    groups: Sequence[str] = ()
    daily_searches: int | None = None  # Of the web, in place of the setting.


def add_key(connection: Connection, key: ApiKey) -> None:
    connection.execute(insert(api_keys), vars(key))


def key_by_hash(connection: Connection, digest: str) -> ApiKey | None:
    row = connection.execute(_BY_HASH, {"hash": digest}).first()
    return _key(row) if row else None


def key_by_id(connection: Connection, key_id: str) -> ApiKey | None:
    row = connection.execute(select(api_keys).where(api_keys.c.id == key_id)).first()
    return _key(row) if row else None


def all_keys(connection: Connection) -> list[ApiKey]:
    return list(map(_key, connection.execute(select(api_keys).order_by(api_keys.c.create_time))))


def has_keys(connection: Connection) -> bool:
    """Revoked ones count, or revoking the last key would open the server to all."""
    return connection.scalar(_ANY_KEY) is not None


def revoke_key(connection: Connection, key_id: str) -> None:
    live = update(api_keys).where(api_keys.c.id == key_id, api_keys.c.revoke_time.is_(None))
    connection.execute(live.values(revoke_time=datetime.now(UTC)))


def find_user(connection: Connection, user_id: str) -> User | None:
    row = connection.execute(_USER, {"id": user_id}).first()
    return User(*row) if row else None


def all_users(connection: Connection) -> list[User]:
    return [User(*row) for row in connection.execute(select(users).order_by(users.c.id))]


def put_users(connection: Connection, batch: Collection[User]) -> None:
    if batch:
        remove_users(connection, [user.id for user in batch])
        connection.execute(insert(users), list(map(vars, batch)))


def remove_users(connection: Connection, ids: Collection[str]) -> None:
    if ids:
        connection.execute(
            delete(users).where(users.c.id == bindparam("gone")), [{"gone": own} for own in ids]
        )


def find_secret(connection: Connection, name: str) -> bytes | None:
    value: bytes | None = connection.scalar(select(secrets.c.value).where(secrets.c.name == name))
    return value


def ensure_secret(connection: Connection, name: str) -> bytes:
    if not (value := find_secret(connection, name)):
        connection.execute(insert(secrets).values(name=name, value=(value := token_bytes(32))))
    return value


def _key(row: Row[Any]) -> ApiKey:
    values: dict[str, Any] = row._asdict() | {"role": Role(row.role)}
    return ApiKey(**values)
