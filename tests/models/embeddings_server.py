"""An OpenAI-compatible /v1/embeddings server on loopback."""

import json
import threading
import zlib
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler

import numpy as np

from tests.loopback import Loopback


class Words:
    """An embedder that needs no model. It hangs while `awake` is clear."""

    def __init__(self):
        self.awake = threading.Event()
        self.awake.set()

    def embed(self, texts):
        self.awake.wait(120)
        vectors = np.zeros((len(texts), 64), np.float32)
        for vector, text in zip(vectors, texts, strict=True):
            vector[[zlib.crc32(word.encode()) % 64 for word in text.lower().split()]] = 1
        return vectors


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        server = self.server
        texts = json.loads(self.rfile.read(int(self.headers["content-length"])))["input"]
        server.keys.add(self.headers["authorization"])
        if server.fault:
            status, reply = server.fault
        else:
            server.texts += texts
            vectors = server.embedder.embed(texts)[:, : server.dimensions].tolist()
            rows = [{"object": "embedding", "index": n, "embedding": row} for n, row in enumerate(vectors)]
            status, reply = 200, {"object": "list", "data": rows[::-1]}
        self.send_response(status)
        self.send_header("content-type", "application/json")
        self.end_headers()
        self.wfile.write(json.dumps(reply).encode())

    def log_message(self, *_):
        pass


@contextmanager
def embeddings_server(embedder):
    """`texts` is what it has embedded. `fault` is a status and a body to answer with instead."""
    with Loopback(_Handler) as server:
        server.embedder, server.texts, server.keys = embedder, [], set()
        server.fault = server.dimensions = None
        server.settings = {
            "embedder": "gpu-model",
            "embeddings_base_url": f"{server.url}/v1",
        }
        yield server
