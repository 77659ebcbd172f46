"""An OpenAI-compatible /v1/embeddings server on loopback."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

from tests.helpers.loopback import Loopback


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        server.keys.add(self.headers["authorization"])
        wait = server.limits.pop(0) if server.limits else None
        if wait:
            status, reply = 429, {"error": {"message": "Rate limit reached."}}
        elif server.fault:
            status, reply = server.fault
        elif server.too_long and max(map(len, texts)) > 300:
            status, reply = server.too_long[0], {"error": {"message": server.too_long[1]}}
        else:
            server.texts += texts
            server.awake.wait(120)
            vectors = server.embedder.embed(texts)[:, : server.dimensions].tolist()
            rows = [{"object": "embedding", "index": n, "embedding": row} for n, row in enumerate(vectors)]
            rows = rows[::-1] if server.numbers_rows else [{"embedding": row} for row in vectors]
            status, reply = 200, {"object": "list", "data": rows}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        if wait:
            self.send_header("retry-after", wait)
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@contextmanager
def embeddings_server(embedder):
    """`texts` is what it has embedded. `fault` is a status and a body to answer with instead.

    It hangs while `awake` is clear. `limits` has the Retry-After of each 429 that comes first.
    `too_long` is its status and message for a batch with a text of over 300 characters.
    """
    with Loopback(_Handler) as server:
        server.embedder, server.texts, server.keys = embedder, [], set()
        server.fault = server.dimensions = None
        server.limits, server.too_long, server.numbers_rows = [], None, True
        server.awake = threading.Event()
        server.awake.set()
        server.settings = {
            "embedder": "gpu-model",
            "embeddings_base_url": f"{server.url}/v1",
        }
        yield server
