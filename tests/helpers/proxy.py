"""A proxy in front of OpenSearch. It adds TLS and a password, and makes the faults that a test asks for."""

import json
import threading
from contextlib import closing, suppress
from http.client import HTTPConnection
from http.server import BaseHTTPRequestHandler
from typing import NamedTuple
from urllib.parse import urlsplit

from tests.helpers.loopback import Loopback


class Request(NamedTuple):
    method: str
    path: str
    body: bytes = b""


def send(url, method, path, body=b""):
    """Returns the status and the reply."""
    with closing(HTTPConnection(urlsplit(url).netloc, timeout=60)) as connection:
        data = json.dumps(body).encode() if isinstance(body, dict) else body
        connection.request(method, path, data, {"content-type": "application/json"})
        reply = connection.getresponse()
        return reply.status, json.load(reply)


class Proxy(Loopback):
    """Replace `answer` to make a fault. If it returns None, the connection is dropped."""

    def __init__(self, target, *, tls=None, authorization=None):
        super().__init__(_Handler)
        self.target, self.authorization = target, authorization
        self.answer = self.forward
        self.requests = []
        self._ended = threading.Event()
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
            self.url = self.url.replace("http", "https")

    def forward(self, request):
        return send(self.target, *request)

    def hang(self, _request):
        self._ended.wait()

    def __exit__(self, *_):
        self._ended.set()
        super().__exit__()


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        request = Request(self.command, self.path, self.rfile.read(int(self.headers["content-length"] or 0)))
        self.server.requests.append(request)
        if (given := self.headers["authorization"]) != self.server.authorization:
            answer = 401, {"error": f"No entry for {given}"}
        elif not (answer := self.server.answer(request)):
            return
        with suppress(OSError):  # The client may have given up.
            self.send_response(answer[0])
            self.send_header("content-type", "application/json")
            for header in answer[2:]:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(answer[1]).encode())

    do_POST = do_PUT = do_DELETE = do_GET

    def log_message(self, *_):
        pass
