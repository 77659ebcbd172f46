"""Orders a caller's own texts by how well they serve a query."""

import math
from collections.abc import Sequence

from citewell.app.installation import Installation, Warn
from citewell.search.unindexed import keyword_scores
from citewell.traffic.trace import fall_back, stage
from citewell_indexer.errors import UnavailableError

_BATCH = 16  # Texts between two looks at whether the caller still waits.


def score_texts(installation: Installation, query: str, texts: Sequence[str], warn: Warn) -> list[float]:
    """From 0 to 1."""
    if name := installation.models.roles.ranker:
        from citewell_indexer.models.readers import CrossEncoder

        try:
            ranker = installation.models.reader(name)
            if not isinstance(ranker, CrossEncoder):
                raise UnavailableError(f"CITEWELL_RANKER is {name}. Name a cross-encoder.")
            logits: list[float] = []
            for start in range(0, len(texts), _BATCH):
                with stage("rank"):
                    logits += ranker.score(query, texts[start : start + _BATCH])
            # Scores are rounded, so a plain sigmoid would make ties of all the good ones and all the bad.
            return [1 / (1 + math.exp(-logit / 3)) for logit in logits]
        except UnavailableError as error:
            fall_back("rank", warn, f"Records are ranked by keyword alone. {error}")
    with stage("rank"):
        return keyword_scores(query, texts)
