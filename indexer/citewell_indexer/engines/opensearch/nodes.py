"""One listed node: a connection to it, and whether it answers."""

import base64
import json
import logging
import ssl
import threading
from collections.abc import Mapping
from typing import Any
from urllib.parse import urlsplit

import opensearchpy

from citewell_indexer.engines.opensearch.failures import Json, PassingError, SilenceError, refusal
from citewell_indexer.errors import CitewellError, InvalidArgumentError
from citewell_indexer.settings import Settings

_log = logging.getLogger(__name__)
# It would log a traceback for each failed attempt, and at lower levels the words of every query.
logging.getLogger("opensearch").setLevel(logging.ERROR)

_CONNECTIONS_KEPT = 64
_REFUSALS = range(300, 1000)  # Read here, since the client trips over some that proxies send.
_PROBE_EVERY, _PROBE_SECONDS = 0.5, 2.0


class Node:
    def __init__(self, url: str, settings: Settings) -> None:
        self.url = url
        self.is_up = True
        self.id: str | None = None  # In its cluster, once `watch` has learnt it.
        self._seconds = settings.opensearch_seconds
        parts = urlsplit(url)
        secure = parts.scheme == "https"
        self._connection = opensearchpy.Urllib3HttpConnection(
            host=parts.hostname or "",
            port=parts.port,
            url_prefix=parts.path.rstrip("/"),
            use_ssl=secure,
            ssl_context=_trust(settings) if secure else None,
            headers=_credentials(settings),
            pool_maxsize=_CONNECTIONS_KEPT,
        )

    def send(
        self, method: str, path: str, params: Mapping[str, str], body: bytes | None, seconds: float = 0
    ) -> Json:
        seconds = seconds or self._seconds
        lines = {"content-type": "application/x-ndjson"} if body and body.endswith(b"\n") else None
        try:
            status, headers, text = self._connection.perform_request(
                method, path, params, body, seconds, ignore=_REFUSALS, headers=lines
            )
        except opensearchpy.ConnectionError as error:
            raise self._unreachable(error, seconds) from error
        reply = _parsed(text)
        if status in _REFUSALS:
            raise refusal(status, (reply or {}).get("error"), headers)
        if reply is None:
            raise PassingError(
                f"{self.url} does not answer as OpenSearch does. Check CITEWELL_OPENSEARCH_URL."
            )
        return reply

    def watch(self, closed: threading.Event) -> None:
        """Keep `is_up` true to life, so that no search has to find out."""
        seconds = min(_PROBE_SECONDS, self._seconds / 2)
        while not closed.is_set():
            was_up = self.is_up
            try:
                reply = self.send("GET", "/_nodes/_local/os", {"filter_path": "nodes.*.name"}, None, seconds)
                self.id, self.is_up = next(iter(reply.get("nodes", ())), None), True
            except CitewellError as error:
                self.is_up = not isinstance(error, PassingError)
            if self.is_up != was_up and not closed.is_set():
                _log.warning("The OpenSearch node %s is %s.", self.url, "back" if self.is_up else "away")
            closed.wait(_PROBE_EVERY)

    def close(self) -> None:
        self._connection.close()

    def _unreachable(self, error: opensearchpy.ConnectionError, seconds: float) -> PassingError:
        if isinstance(error, opensearchpy.SSLError):
            return PassingError(
                f"TLS with OpenSearch at {self.url} failed: {error.error}. Its certificate must name that "
                "host, and be signed by an authority of this system or of CITEWELL_OPENSEARCH_CA_CERT."
            )
        cause: Any = error.info
        if isinstance(error, opensearchpy.ConnectionTimeout) or isinstance(cause.__cause__, TimeoutError):
            return SilenceError(
                f"OpenSearch at {self.url} did not answer in {seconds:g} s. Check the cluster, or raise "
                "CITEWELL_OPENSEARCH_SECONDS."
            )
        reason = getattr(cause.__cause__, "strerror", None) or "the connection was dropped"
        return PassingError(
            f"OpenSearch at {self.url} cannot be reached: {reason}. Start it, or correct "
            "CITEWELL_OPENSEARCH_URL."
        )


def _parsed(text: str) -> Json | None:
    try:
        value = json.loads(text)
    except ValueError:
        return None
    return value if isinstance(value, dict) else None


def _trust(settings: Settings) -> ssl.SSLContext:
    try:
        return ssl.create_default_context(cafile=settings.opensearch_ca_cert)
    except OSError as error:
        raise InvalidArgumentError(
            f"CITEWELL_OPENSEARCH_CA_CERT cannot be used: {error}. Name a file of PEM certificates."
        ) from error


def _credentials(settings: Settings) -> dict[str, str]:
    """The client's own would be in Latin-1, where OpenSearch reads UTF-8."""
    if not settings.opensearch_user:
        return {}
    pair = f"{settings.opensearch_user}:{settings.opensearch_password.get_secret_value()}"
    return {"authorization": f"Basic {base64.b64encode(pair.encode()).decode()}"}
