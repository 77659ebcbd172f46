"""Who may read a document."""

import os
from collections.abc import Mapping
from dataclasses import dataclass
from urllib.parse import unquote

from citewell_indexer.uris import MEMBER, is_remote, local_path

# A user must match one principal of every entry. A principal is "user:ID", "group:ID" or EVERYONE.
Acl = tuple[tuple[str, ...], ...]
Principals = frozenset[str]  # All that one user is.
EVERYONE = "everyone"  # Who is signed in.
NOBODY: Acl = ((),)


def may_read(readers: Acl | None, principals: Principals) -> bool:
    return all(not principals.isdisjoint(entry) for entry in readers or NOBODY)


@dataclass(frozen=True)
class AccessMap:
    """The readers of files, by the longest prefix of whole folder names."""

    rules: Mapping[str, tuple[str, ...]]  # Principals by URI, with no slash at its end.

    def readers_of(self, uri: str) -> Acl:
        own = self._principals(uri)
        if is_remote(uri):
            return (own,)
        # A link in an open folder must not publish a file of a closed one.
        target = local_path(os.path.realpath(local_path(uri.partition(MEMBER)[0]))).as_uri()
        behind_link = (
            self._principals(target) if unquote(target) != unquote(uri.partition(MEMBER)[0]) else own
        )
        return tuple(dict.fromkeys([own, behind_link]))

    def _principals(self, uri: str) -> tuple[str, ...]:
        while uri:
            if (found := self.rules.get(uri, self.rules.get(uri.removesuffix("!")))) is not None:
                return found
            uri = uri.rpartition("/")[0]
        return ()
