"""Turns texts into unit vectors, here or on an OpenAI-compatible server."""

import json
import math
import re
import threading
import time
from collections.abc import Callable, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, Protocol

import numpy as np

from citewell_indexer.errors import OutageError, UnavailableError
from citewell_indexer.models.hub import NoSuchFileError, model_file
from citewell_indexer.models.prefixes import NO_PREFIXES, Prefixes
from citewell_indexer.models.runtime import Encoder, Floats, model_config
from citewell_indexer.patience import Patience

POOLING_FILE = "1_Pooling/config.json"
_POOLINGS: dict[str, Callable[[Floats], Floats]] = {
    "cls": lambda tokens: tokens[0],
    "mean": lambda tokens: tokens.mean(axis=0),
    "mean_sqrt_len_tokens": lambda tokens: tokens.mean(axis=0),  # The same, once it is a unit vector.
    "max": lambda tokens: tokens.max(axis=0),
    "lasttoken": lambda tokens: tokens[-1],
}
_POOLING_FLAGS = {"cls_token": "cls", "mean_tokens": "mean", "max_tokens": "max"}
_REMOTE_BATCH = 32
_QUERY_SECONDS, _BATCH_SECONDS = 5, 120
_SILENT_SECONDS = 1.0  # A shorter wait may say more of a caller's deadline than of the server.
_REMEDY = "Check CITEWELL_EMBEDDINGS_BASE_URL, CITEWELL_EMBEDDER and the server's log."
_KEY_REMEDY = "Check CITEWELL_EMBEDDINGS_API_KEY."
_REMEDIES = {401: _KEY_REMEDY, 403: _KEY_REMEDY, 429: "Try again later, or raise its rate limit or quota."}
# There is no code for a text that is too long. OpenAI and vLLM answer 400, and Text Embeddings Inference 413
# or 422, in words that change between releases. llama.cpp answers 500, so there only the words tell.
_REFUSALS = (400, 413, 422)
_TOO_LARGE = re.compile(r"too (?:large|long|big)|context (?:length|size)|batch size|\d tokens", re.IGNORECASE)
_KEPT_SHARE = 0.75  # Of a text that was too long, for the next attempt.
_LEAST_CHARACTERS = 64  # A server that refuses even this has another fault.


class _TooLargeError(OutageError):
    """A text, or a batch, may be over one of the server's limits."""


class Embedder(Protocol):
    @property
    def revision(self) -> str:
        """Vectors can be compared only if this is the same."""

    def embed_query(self, query: str, seconds: float = math.inf) -> Floats:
        """Raises UnavailableError, as does `embed`. `seconds` bounds the wait for a server."""

    def embed(self, texts: Sequence[str], *, as_queries: bool = False) -> Floats: ...


class LocalEmbedder:
    """A sentence-transformers model."""

    def __init__(self, model: str, models_dir: Path | None, prefixes: Prefixes = NO_PREFIXES) -> None:
        config = json.loads(pooling_file(model, models_dir).read_bytes())
        pooling = _pooling(model, config)
        self._pool, self._prefixes = _POOLINGS[pooling], prefixes
        # Quantising whole tensors moves a vector by as much as a change of subject does.
        self._encoder = Encoder(model, models_dir, "token", first_only=pooling == "cls")
        # A revision that names no pooling stands for this one, in the stores that exist.
        implied = "cls" if config.get("pooling_mode_cls_token") else "mean"
        self.revision = self._encoder.digest() + ("" if pooling == implied else f":{pooling}") + prefixes.mark

    def embed_query(self, query: str, seconds: float = math.inf) -> Floats:
        return self._vector(self._prefixes.query + query)

    def embed(self, texts: Sequence[str], *, as_queries: bool = False) -> Floats:
        return np.stack(self._encoder.map(self._vector, self._prefixes.before(texts, as_queries)))

    def _vector(self, text: str) -> Floats:
        return _unit(self._pool(self._encoder.run(self._encoder.encode(text))))


class RemoteEmbedder:
    """Once its server has gone silent, calls fail at once, and a thread asks until it answers again."""

    def __init__(self, model: str, base_url: str, api_key: str, prefixes: Prefixes = NO_PREFIXES) -> None:
        from openai import OpenAI

        # Given no key, the SDK would send OPENAI_API_KEY to whatever server this is.
        self._client = OpenAI(base_url=base_url, api_key=api_key or "none", max_retries=0)
        self._model, self._key, self._prefixes = model, api_key, prefixes
        self.revision = f"remote:{model}{prefixes.mark}"
        self._silent_since = math.inf
        self._probing = threading.Lock()

    def embed_query(self, query: str, seconds: float = math.inf) -> Floats:
        whole = Patience(min(seconds, _QUERY_SECONDS))
        vector: Floats = self._fitted([self._prefixes.query + query], lambda: whole.seconds_left)[0]
        return vector

    def embed(self, texts: Sequence[str], *, as_queries: bool = False) -> Floats:
        texts = self._prefixes.before(texts, as_queries)
        starts = range(0, len(texts), _REMOTE_BATCH)
        return np.concatenate(
            [self._fitted(texts[at : at + _REMOTE_BATCH], lambda: _BATCH_SECONDS) for at in starts]
        )

    def _fitted(self, texts: Sequence[str], seconds: Callable[[], float]) -> Floats:
        """A refusal names no text, so the batch is halved until it is found. Then its end is cut off."""
        try:
            return self._request(texts, Patience(seconds()))
        except _TooLargeError:
            if len(texts) == 1 and len(texts[0]) <= _LEAST_CHARACTERS:
                raise
        if half := len(texts) // 2:
            return np.concatenate([self._fitted(part, seconds) for part in (texts[:half], texts[half:])])
        return self._fitted([texts[0][: int(_KEPT_SHARE * len(texts[0]))]], seconds)

    def _request(self, texts: Sequence[str], patience: Patience) -> Floats:
        from openai import RateLimitError

        while True:
            try:
                return self._attempt(texts, patience.seconds_left)
            except OutageError as error:
                cause = error.__cause__
                if not isinstance(cause, RateLimitError) or cause.code == "insufficient_quota":
                    raise
                if (pause := patience.next_pause(cause.response.headers)) is None:
                    raise
            time.sleep(pause)

    def _attempt(self, texts: Sequence[str], timeout: float) -> Floats:
        began = time.monotonic()
        if began - self._silent_since >= _SILENT_SECONDS:
            raise OutageError(f"The embeddings server has stopped answering. {_REMEDY}")
        try:
            return self._send(texts, timeout)
        except OutageError as error:
            is_limited = getattr(error.__cause__, "status_code", None) == 429
            is_mendable = is_limited or isinstance(error, _TooLargeError)  # However slowly it was said.
            if not is_mendable and _was_silent(began, timeout) and self._probing.acquire(blocking=False):
                self._silent_since = began
                threading.Thread(target=self._probe, name="embedder-probe", daemon=True).start()
            raise

    def _probe(self) -> None:
        """A quick error ends it too, since that costs a search nothing."""
        try:
            while True:
                began = time.monotonic()
                try:
                    self._send(["ping"], _QUERY_SECONDS)
                    return
                except OutageError:
                    if not _was_silent(began, _QUERY_SECONDS):
                        return
        finally:
            self._silent_since = math.inf
            self._probing.release()

    def _send(self, texts: Sequence[str], timeout: float) -> Floats:
        from openai import OpenAIError

        try:
            reply = self._client.embeddings.create(
                model=self._model, input=list(texts), encoding_format="float", timeout=timeout
            )
            # Gemini leaves out `index`.
            rows = {
                at if own.index is None else own.index: own.embedding for at, own in enumerate(reply.data)
            }
            vectors = np.array([rows[index] for index in range(len(texts))], np.float32)
            if vectors.ndim != 2 or not np.isfinite(vectors).all():
                raise ValueError("its vectors are not lists of numbers")
        except (OpenAIError, AttributeError, LookupError, TypeError, ValueError) as error:
            said = str(error)  # It is logged, and may quote the key or a query.
            for secret in filter(None, [self._key, *texts]):
                said = re.sub(rf"(?<!\w){re.escape(secret)}(?!\w)", "...", said)
            cause = f"{type(error).__name__}: {said[:200]}"
            status = getattr(error, "status_code", 0)
            is_large = status in _REFUSALS or (
                status == 500 and _TOO_LARGE.search(str(getattr(error, "body", "")))
            )
            raise (_TooLargeError if is_large else OutageError)(
                f"The embeddings server gave no vectors ({cause}). {_REMEDIES.get(status, _REMEDY)}"
            ) from error
        return _unit(vectors)


def pooling_file(model: str, models_dir: Path | None) -> Path:
    """An export to ONNX has none of its own, but names the model that it was made from."""
    try:
        return model_file(model, POOLING_FILE, models_dir)
    except NoSuchFileError:
        origin = model_config(model, models_dir).get("_name_or_path") or ""
        if re.fullmatch(r"\w[\w.-]*/\w[\w.-]*", origin):
            with suppress(NoSuchFileError):
                return model_file(origin, POOLING_FILE, models_dir)
        raise


def _pooling(model: str, config: dict[str, Any]) -> str:
    """sentence-transformers saves it by name, and used to save a flag for each."""
    flags = [
        key.removeprefix("pooling_mode_")
        for key, on in config.items()
        if key.startswith("pooling_mode_") and on
    ]
    named = config.get("pooling_mode") or [_POOLING_FLAGS.get(flag, flag) for flag in flags] or "mean"
    pooling = named if isinstance(named, str) else "+".join(named)
    if pooling not in _POOLINGS:
        raise UnavailableError(
            f"{model} pools by {pooling}, which is not supported. Run it on a server, and set "
            "CITEWELL_EMBEDDINGS_BASE_URL."
        )
    return pooling


def _was_silent(began: float, timeout: float) -> bool:
    return time.monotonic() - began >= min(timeout, _SILENT_SECONDS)


def _unit(vectors: Floats) -> Floats:
    scaled: Floats = vectors / np.maximum(np.linalg.norm(vectors, axis=-1, keepdims=True), 1e-12)
    return scaled
