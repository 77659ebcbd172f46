"""Models that read a question and a text together."""

from collections.abc import Sequence
from itertools import accumulate
from pathlib import Path
from typing import NamedTuple, Protocol

import numpy as np

from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.runtime import Encoder, model_config

_MAX_ANSWER_TOKENS = 30


class Window(NamedTuple):
    question: str
    topic: str  # The title and heading. They help in reading, but are no answer.
    sentences: Sequence[str]


class Reader(Protocol):
    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        """The log-odds for each query and text."""

    def read(self, windows: Sequence[Window]) -> list[list[float]]:
        """For each sentence, the log-odds that it answers the question."""


class SpanReader:
    """A model trained on SQuAD 2: it points at an answer, or at its first token if there is none."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        return [score for (score,) in self.read([Window(query, "", [text]) for query, text in pairs])]

    def read(self, windows: Sequence[Window]) -> list[list[float]]:
        return self._encoder.map(self._read, windows)

    def _read(self, window: Window) -> list[float]:
        question = window.question.removesuffix("?") + "?"  # As in all that it was trained on.
        pieces = [f"{window.topic}." if window.topic else "", *window.sentences]
        encoding = self._encoder.encode(question, " ".join(pieces))
        starts, ends = self._encoder.run(encoding).T
        inside = np.flatnonzero([sequence == 1 for sequence in encoding.sequence_ids])
        reach = np.concatenate([ends[inside], np.full(_MAX_ANSWER_TOKENS - 1, -np.inf)])
        best_ends = np.lib.stride_tricks.sliding_window_view(reach, _MAX_ANSWER_TOKENS).max(axis=1)
        margins = starts[inside] + best_ends - starts[0] - ends[0]
        limits = list(accumulate(len(piece) + 1 for piece in pieces))
        owners = np.searchsorted(limits, np.array(encoding.offsets)[inside, 1])
        return [float(margins[owners == index].max(initial=-20.0)) for index in range(1, len(pieces))]


class CrossEncoder:
    """A model trained to tell how well a passage serves a query."""

    def __init__(self, encoder: Encoder) -> None:
        self._encoder = encoder

    def score(self, pairs: Sequence[tuple[str, str]]) -> list[float]:
        encoder = self._encoder
        return encoder.map(
            lambda pair: float(encoder.run(encoder.encode(pair[0], pair[1] or " "))[0, -1]), pairs
        )

    def read(self, windows: Sequence[Window]) -> list[list[float]]:
        pairs = [
            (window.question, f"{window.topic}: {text}".removeprefix(": "))
            for window in windows
            for text in window.sentences
        ]
        scores = iter(self.score(pairs))
        return [[next(scores) for _ in window.sentences] for window in windows]


def load_reader(model: str, models_dir: Path | None) -> SpanReader | CrossEncoder:
    task = "".join(model_config(model, models_dir).get("architectures", ()))
    if task.endswith("ForQuestionAnswering"):
        return SpanReader(Encoder(model, models_dir))
    if task.endswith("ForSequenceClassification"):
        return CrossEncoder(Encoder(model, models_dir))
    raise UnavailableError(
        f"{model} is neither a question-answering model nor a cross-encoder. Name one that is."
    )
