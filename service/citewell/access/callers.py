"""Who is calling."""

from dataclasses import dataclass
from functools import cached_property

from citewell_indexer.domain.acl import EVERYONE, Principals
from citewell_indexer.store.accounts import Role

MAX_USER_ID = 128


@dataclass(frozen=True)
class Caller:
    role: Role
    actor: str  # For the audit log.
    user_id: str = ""
    groups: frozenset[str] = frozenset()
    key_id: str = ""
    rate: int | None = None
    is_named: bool = False  # Whether the call named its user, and not the credential.

    @property
    def is_admin(self) -> bool:
        return self.role is Role.ADMIN

    @property
    def identity(self) -> str:
        """What owns sessions and an allowance: the user, whichever key they use, or else the key."""
        return f"user:{self.user_id}" if self.user_id else self.actor

    @cached_property
    def principals(self) -> Principals | None:
        """None for an admin who reads as no user, and so may read everything."""
        if not self.user_id:
            return None if self.is_admin else frozenset()
        return frozenset([EVERYONE, f"user:{self.user_id}", *(f"group:{group}" for group in self.groups)])


# Whoever reaches a server that has no keys, or runs a command on the data directory.
OPERATOR = Caller(Role.ADMIN, "local")
ANONYMOUS = Caller(Role.SEARCH, "anonymous")  # For the audit log: one whose credential was refused.
