"""Taking a port, alone or with the other processes of one server."""

import socket

from citewell_indexer.errors import FailedPreconditionError


def listen(host: str, port: int, flag: str, *, shared: bool = False) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    try:
        return socket.create_server((host, port), family=family, reuse_port=shared)
    except OSError as error:
        raise FailedPreconditionError(
            f"Cannot listen on port {port} of {host}. Choose another {flag}."
        ) from error


def free_ports(host: str, grpc_port: int, http_port: int) -> tuple[int, int]:
    """Ask before sharing them, or another server there would quietly take half the calls."""
    with listen(host, grpc_port, "--grpc-port") as first, listen(host, http_port, "--http-port") as second:
        return first.getsockname()[1], second.getsockname()[1]
