"""A running server: both ports, and the upkeep of the indexes."""

import ipaddress
import threading
from typing import Self

from citewell.api.grpc_server import GrpcServer
from citewell.api.http_server import HttpServer
from citewell.app.installation import Installation
from citewell.app.upkeep import Upkeep
from citewell_indexer.errors import FailedPreconditionError

_GRACE_SECONDS = 20.0


class Server:
    """Takes its ports at once, and serves while it is entered. Port 0 means any free one."""

    def __init__(self, installation: Installation, host: str, grpc_port: int, http_port: int) -> None:
        if not _is_loopback(host):
            raise FailedPreconditionError(
                f"--host {host} would let anyone on the network read and change every document, since the "
                "server asks for no key. Use 127.0.0.1, behind a proxy that authenticates."
            )
        self._ready = threading.Event()
        bracketed = f"[{host}]" if ":" in host else host
        self._http = HttpServer(host, http_port, self._ready)
        self._grpc = GrpcServer(installation, f"{bracketed}:{grpc_port}")
        self._upkeep = Upkeep(installation)
        self.grpc_address = f"{bracketed}:{self._grpc.port}"
        self.http_url = f"http://{bracketed}:{self._http.port}"

    def __enter__(self) -> Self:
        self._grpc.start()
        self._http.start()
        self._upkeep.start()
        self._ready.set()
        return self

    def __exit__(self, *_: object) -> None:
        self._ready.clear()
        self._grpc.stop(_GRACE_SECONDS)
        self._http.stop(_GRACE_SECONDS)
        self._upkeep.stop()


def _is_loopback(host: str) -> bool:
    try:
        return ipaddress.ip_address(host).is_loopback
    except ValueError:
        return host == "localhost"
