"""Models that tell whether one text follows from another."""

from collections.abc import Sequence
from pathlib import Path

import numpy as np

from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.runtime import Encoder, model_config


class Checker:
    """A model trained for natural language inference, with two labels or three."""

    def __init__(self, model: str, models_dir: Path | None) -> None:
        config = model_config(model, models_dir)
        labels = {label.lower(): int(n) for n, label in config.get("id2label", {}).items()}
        if "entailment" not in labels:
            raise UnavailableError(
                f'{model} has no label "entailment". Set CITEWELL_CHECKER to a model that was trained for '
                "natural language inference."
            )
        self._entailment = labels["entailment"]
        self._encoder = Encoder(model, models_dir, precise=True)

    def entails(self, texts: Sequence[str], claim: str) -> list[float]:
        """For each text, the log-odds that the claim follows from it."""

        def odds(text: str) -> float:
            logits = self._encoder.run(self._encoder.encode(text, claim))[0]
            return float(logits[self._entailment] - np.logaddexp.reduce(np.delete(logits, self._entailment)))

        return self._encoder.map(odds, texts)
