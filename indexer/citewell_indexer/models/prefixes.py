"""What an embedder was trained to see before a query and before a passage."""

import json
import re
from collections.abc import Sequence
from pathlib import PurePath
from typing import NamedTuple

from citewell_indexer.models.profiles import roles_of
from citewell_indexer.settings import Settings


class Prefixes(NamedTuple):
    query: str = ""
    passage: str = ""

    def before(self, texts: Sequence[str], are_queries: bool) -> list[str]:
        return [(self.query if are_queries else self.passage) + text for text in texts]

    @property
    def mark(self) -> str:
        """For a revision, so that vectors made with other prefixes are never taken for these."""
        return json.dumps(self) if any(self) else ""


NO_PREFIXES = Prefixes()
# By name, which is all that is known of a server's model. The larger e5 models take an instruction instead.
_FAMILIES = {
    r"(?<![a-z0-9])e5-(?:small|base|large)(?!.*instruct)": Prefixes("query: ", "passage: "),
    r"nomic-embed-text": Prefixes("search_query: ", "search_document: "),
}


def prefixes_of(embedder: str, settings: Settings) -> Prefixes:
    """The settings are about the configured embedder, and not about one that a store has kept."""
    name = PurePath(embedder).name.lower()
    usual = next((own for family, own in _FAMILIES.items() if re.search(family, name)), NO_PREFIXES)
    if embedder != roles_of(settings).embedder:
        return usual
    chosen = settings.embedder_query_prefix, settings.embedder_passage_prefix
    return Prefixes(
        *("" if own == "none" else own or default for own, default in zip(chosen, usual, strict=True))
    )
