"""Models that tell whether one text follows from another."""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from citewell_indexer.errors import UnavailableError


class Inference(NamedTuple):
    """Log-odds."""

    entailment: float
    contradiction: float  # Minus infinity from a model with two labels.


class Checker:
    """A model trained for natural language inference, with two labels or three."""

    def __init__(self, model: str, models_dir: Path | None) -> None:
        from citewell_indexer.models.runtime import Encoder, model_config  # The keyword profile needs none.

        config = model_config(model, models_dir)
        labels = {label.lower(): int(n) for n, label in config.get("id2label", {}).items()}
        if "entailment" not in labels:
            raise UnavailableError(
                f'{model} has no label "entailment". Set CITEWELL_CHECKER to a model that was trained for '
                "natural language inference."
            )
        self._labels = [labels.get(label) for label in Inference._fields]
        self._encoder = Encoder(model, models_dir, "block")

    def entails(self, texts: Sequence[str], claim: str) -> list[Inference]:
        """What each text makes of the claim."""
        import numpy as np

        def infer(text: str) -> Inference:
            logits = self._encoder.run(self._encoder.encode(text, claim))[0]
            odds = (
                -math.inf if at is None else float(logits[at] - np.logaddexp.reduce(np.delete(logits, at)))
                for at in self._labels
            )
            return Inference(*odds)

        return self._encoder.map(infer, texts)
