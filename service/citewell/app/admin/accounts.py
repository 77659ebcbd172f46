"""Managing keys and users, which is done from the command line."""

import getpass
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from datetime import UTC, datetime

from citewell.access import keys
from citewell.access.callers import OPERATOR, Caller
from citewell.app.access import check_user_id
from citewell.app.installation import Installation
from citewell_indexer.errors import InvalidArgumentError, NotFoundError, quoted
from citewell_indexer.store import accounts, audit, events
from citewell_indexer.store.accounts import ApiKey, Role, User


def create_key(installation: Installation, role: Role, user_id: str = "", rate: int | None = None) -> str:
    """The key, which cannot be had again."""
    if user_id:
        check_user_id(user_id)
    key_id, key = keys.new_key()
    with installation.database.write() as connection:
        accounts.add_key(connection, ApiKey(key_id, keys.digest(key), role, user_id, rate, datetime.now(UTC)))
    record_command(installation, "CreateKey", f"keys/{key_id}", f"{role} {user_id}".strip())
    return key


def list_keys(installation: Installation) -> list[ApiKey]:
    with installation.database.read() as connection:
        return accounts.all_keys(connection)


def revoke_key(installation: Installation, key_or_id: str) -> str:
    """Returns its id."""
    key_id = keys.id_of(key_or_id)
    with installation.database.write() as connection:
        if not accounts.key_by_id(connection, key_id):
            raise NotFoundError(
                f"There is no key {quoted(key_id, 16)}. `citewell keys list` shows their ids."
            )
        accounts.revoke_key(connection, key_id)
    record_command(installation, "RevokeKey", f"keys/{key_id}")
    return key_id


def set_users(
    installation: Installation,
    groups: Mapping[str, Sequence[str] | None],
    daily_searches: int | None = None,
    *,
    prune: bool = False,
) -> None:
    """All or none. What is None stays as it is. With `prune`, every other user is removed."""
    for user_id in groups:
        check_user_id(user_id)
    if any("" in (own or ()) for own in groups.values()):
        raise InvalidArgumentError("A group's name is empty. Name it, or leave it out.")
    if prune and not groups:
        raise InvalidArgumentError("The file names no users, so nobody was removed. Check the export.")
    changed = []
    installation.audit.flush()  # The last searches of those who are removed go too.
    with installation.database.write() as connection:
        for user_id, own in groups.items():
            old = accounts.find_user(connection, user_id)
            user = old or User(user_id)
            user = user if own is None else replace(user, groups=sorted(set(own)))
            user = user if daily_searches is None else replace(user, daily_searches=daily_searches)
            changed += [user] * (user != old)
        accounts.put_users(connection, changed)
        gone = [user.id for user in accounts.all_users(connection) if user.id not in groups] if prune else []
        accounts.remove_users(connection, gone)
        events.remove_of_users(connection, gone)
    for user in changed:
        record_command(installation, "SetUser", f"users/{user.id}", "; ".join(user.groups))
    for user_id in gone:
        record_command(installation, "RemoveUser", f"users/{user_id}")


def list_users(installation: Installation) -> list[User]:
    with installation.database.read() as connection:
        return accounts.all_users(connection)


def command_caller() -> Caller:
    with suppress(OSError, KeyError):  # A container's user may have no name.
        return replace(OPERATOR, actor=f"{OPERATOR.actor}:{getpass.getuser()}")
    return OPERATOR


def record_command(installation: Installation, action: str, resource: str, detail: str = "") -> None:
    installation.audit.record(command_caller(), action, resource, detail)


def read_audit_log(
    installation: Installation, who: str | None = None, since: datetime | None = None, limit: int = 100
) -> list[audit.Event]:
    installation.audit.flush()
    with installation.database.read() as connection:
        return audit.latest(connection, who, since, limit)
