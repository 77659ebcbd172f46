"""The HTTP port: probes for load balancers and orchestrators."""

import socket
import threading

import uvicorn
from starlette.applications import Starlette
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.routing import Route

from citewell_indexer.errors import FailedPreconditionError


class HttpServer:
    def __init__(self, host: str, port: int, ready: threading.Event) -> None:
        async def probe(_: Request) -> PlainTextResponse:
            return PlainTextResponse("ok\n") if ready.is_set() else PlainTextResponse("not ready\n", 503)

        try:
            listener = socket.create_server(
                (host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET
            )
        except OSError as error:
            raise FailedPreconditionError(
                f"Cannot listen on port {port} of {host}. Choose another --http-port."
            ) from error
        self.port: int = listener.getsockname()[1]
        app = Starlette(routes=[Route("/healthz", probe), Route("/readyz", probe)])
        self._server = uvicorn.Server(uvicorn.Config(app, log_config=None, access_log=False, lifespan="off"))
        self._thread = threading.Thread(target=self._server.run, args=([listener],), name="http", daemon=True)

    def start(self) -> None:
        self._thread.start()

    def stop(self, grace: float) -> None:
        self._server.should_exit = True
        self._thread.join(grace)
