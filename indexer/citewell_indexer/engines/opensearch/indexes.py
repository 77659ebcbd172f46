"""A store's two indexes: their names, how they are made and removed, and the cursor that they hold.

Each time that they are made they get a new *life*, and are read and written only through aliases that bear
it. So a request that was meant for indexes since removed fails, and neither spoils their successors nor
takes those, half filled, for the whole.
"""

import re
import secrets
from contextlib import suppress
from dataclasses import dataclass
from typing import Literal, NamedTuple

from citewell_indexer.engines.opensearch.cluster import Cluster
from citewell_indexer.engines.opensearch.failures import ExistsError, Json
from citewell_indexer.engines.protocol import Cursor
from citewell_indexer.errors import IndexGoneError

Part = Literal["documents", "chunks"]
PARTS: tuple[Part, ...] = ("documents", "chunks")
BOOKMARK = "cursor"  # The id of the row that holds it.
_PREFIX = "citewell-"


class Bookmark(NamedTuple):
    life: str
    cursor: Cursor


@dataclass(frozen=True)
class Indexes:
    cluster: Cluster
    name: str

    @property
    def both(self) -> str:
        return ",".join(map(self._index, PARTS))

    def alias(self, part: Part, life: str) -> str:
        return f"{self._index(part)}.{life}"

    def bookmark(self) -> Bookmark | None:
        """None unless both indexes are there, and have been written."""
        try:
            rows = self.cluster.get([(self._index(part), BOOKMARK) for part in PARTS], ["note"])
        except IndexGoneError:
            return None
        notes = [row["note"] for row in rows if row]
        if len(notes) < len(PARTS) or notes[0]["life"] != notes[1]["life"]:
            return None
        return Bookmark(notes[0]["life"], Cursor(*notes[0]["cursor"]))

    def make(self, definition: Json) -> str:
        """In place of whatever is there. Returns their life."""
        self.remove()
        life = secrets.token_hex(6)
        for part in PARTS:
            # An attempt that seemed to fail may have made it. If another writer did, it lacks the alias.
            with suppress(ExistsError):
                aliases: Json = {"aliases": {self.alias(part, life): {}}}
                self.cluster.call("PUT", f"/{self._index(part)}", definition | aliases)
        return life

    def remove(self) -> None:
        self.cluster.call("DELETE", f"/{self.both}", ignore_unavailable="true")

    def _index(self, part: Part) -> str:
        return f"{_PREFIX}{self.name}.{part}"


def names_in(cluster: Cluster) -> set[str]:
    found = cluster.call("GET", f"/{_PREFIX}*/_alias", expand_wildcards="open,closed")
    ours = re.compile(rf"{_PREFIX}([a-z0-9_-]+)\.(?:{'|'.join(PARTS)})")
    return {match[1] for index in found if (match := ours.fullmatch(index))}
