"""A real OpenAI-compatible server: llama.cpp with a small chat model."""

import socket
import subprocess
import tempfile
import time
from contextlib import closing, contextmanager
from http.client import HTTPConnection

from tests.helpers.gguf_model import MODEL, gguf_model

_HOST = "127.0.0.1"


@contextmanager
def llama_server(timeout=120):
    """Yields the base URL, which ends in /v1. Needs `llama-server` on the PATH."""
    model = gguf_model()
    with socket.create_server((_HOST, 0)) as probe:
        port = probe.getsockname()[1]
    command = ["llama-server", "--model", model, "--alias", MODEL, "--host", _HOST, "--port", str(port)]
    command += ["--ctx-size", "4096", "--parallel", "1", "--no-ui", "--offline"]
    command += ["--threads", "1"]  # A second is no faster on a busy two-core machine.
    with (
        tempfile.TemporaryFile("w+", errors="replace") as log,
        subprocess.Popen(command, stdin=subprocess.DEVNULL, stdout=log, stderr=log) as process,
    ):
        try:
            deadline = time.monotonic() + timeout
            while not _healthy(port):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"llama-server did not become healthy:\n{log.read()}")
                time.sleep(0.1)
            yield f"http://{_HOST}:{port}/v1"
        finally:
            process.kill()  # It has nothing to save.


def _healthy(port):
    try:
        with closing(HTTPConnection(_HOST, port, timeout=5)) as connection:
            connection.request("GET", "/health")
            return connection.getresponse().status == 200
    except OSError:
        return False
