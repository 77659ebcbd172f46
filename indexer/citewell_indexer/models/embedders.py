"""Turns texts into unit vectors, here or on an OpenAI-compatible server."""

import json
from collections.abc import Sequence
from pathlib import Path
from typing import Protocol

import numpy as np

from citewell_indexer.errors import UnavailableError
from citewell_indexer.models.hub import model_file
from citewell_indexer.models.runtime import Encoder, Floats

POOLING_FILE = "1_Pooling/config.json"
_REMOTE_BATCH = 32
_QUERY_SECONDS, _BATCH_SECONDS = 5, 120


class Embedder(Protocol):
    @property
    def revision(self) -> str:
        """Vectors can be compared only if this is the same."""

    def embed_query(self, query: str) -> Floats:
        """Raises UnavailableError, as does `embed`."""

    def embed(self, texts: Sequence[str]) -> Floats: ...


class LocalEmbedder:
    """A sentence-transformers model."""

    def __init__(self, model: str, models_dir: Path | None) -> None:
        pooling = json.loads(model_file(model, POOLING_FILE, models_dir).read_bytes())
        self._first_token = bool(pooling.get("pooling_mode_cls_token"))
        # Quantising whole tensors moves a vector by as much as a change of subject does.
        self._encoder = Encoder(model, models_dir, precise=True)
        self.revision = self._encoder.digest()

    def embed_query(self, query: str) -> Floats:
        tokens = self._encoder.run(self._encoder.encode(query))
        return _unit(tokens[0] if self._first_token else tokens.mean(axis=0))

    def embed(self, texts: Sequence[str]) -> Floats:
        return np.stack(self._encoder.map(self.embed_query, texts))


class RemoteEmbedder:
    def __init__(self, model: str, base_url: str, api_key: str) -> None:
        from openai import OpenAI

        # Given no key, the SDK would send OPENAI_API_KEY to whatever server this is.
        self._client = OpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0)
        self._model = model
        self.revision = f"remote:{model}"

    def embed_query(self, query: str) -> Floats:
        vector: Floats = self._request([query], _QUERY_SECONDS)[0]
        return vector

    def embed(self, texts: Sequence[str]) -> Floats:
        starts = range(0, len(texts), _REMOTE_BATCH)
        return np.concatenate(
            [self._request(texts[at : at + _REMOTE_BATCH], _BATCH_SECONDS) for at in starts]
        )

    def _request(self, texts: Sequence[str], timeout: float) -> Floats:
        from openai import OpenAIError

        try:
            reply = self._client.embeddings.create(
                model=self._model, input=list(texts), encoding_format="float", timeout=timeout
            )
            rows = {item.index: item.embedding for item in reply.data}
            vectors = np.array([rows[index] for index in range(len(texts))], np.float32)
            if vectors.ndim != 2 or not np.isfinite(vectors).all():
                raise ValueError("its vectors are not lists of numbers")
        except (OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            raise UnavailableError(
                f"The embeddings server gave no vectors ({type(error).__name__}: {str(error)[:200]}). "
                "Check CITEWELL_EMBEDDINGS_BASE_URL, CITEWELL_EMBEDDINGS_API_KEY and CITEWELL_EMBEDDER."
            ) from error
        return _unit(vectors)


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
