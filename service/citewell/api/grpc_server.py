"""The gRPC transport, with health and reflection."""

from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection, reflection_pb2

from citewell.api.call import Call
from citewell.api.descriptors import aliased_pool
from citewell.api.rpcs import RPCS, Rpc
from citewell.app.installation import Installation
from citewell_indexer.errors import CitewellError, FailedPreconditionError, InvalidArgumentError

WARNING_KEY = "citewell-warning"
MAX_REQUEST_BYTES = 128 << 20  # An import of a hundred documents of the largest inline size.
_THREADS = 16
# Clients drop a reply with more than 8 KB of metadata, and a status message travels there too.
_MAX_WARNING_BYTES = 4000
_MAX_MESSAGE_BYTES = 1000


class GrpcServer:
    def __init__(self, installation: Installation, address: str) -> None:
        options = [
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ("grpc.so_reuseport", 0),  # Or a second server on the port would quietly take half the calls.
        ]
        self._server = grpc.server(ThreadPoolExecutor(_THREADS, "grpc"), options=options)
        services: defaultdict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = defaultdict(dict)
        for rpc in RPCS:
            for service, package in rpc.services.items():
                handle = partial(_handle, installation, package, rpc)
                services[service][rpc.method.name] = grpc.unary_unary_rpc_method_handler(handle)
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(name, methods) for name, methods in services.items()]
        )

        self._health = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        for service in services:
            self._health.set(service, health_pb2.HealthCheckResponse.SERVING)

        files: list[Any] = [health_pb2.DESCRIPTOR, reflection_pb2.DESCRIPTOR]
        pool = aliased_pool(files + [rpc.method.containing_service.file for rpc in RPCS])
        listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(listed, self._server, pool=pool)
        try:
            self.port = self._server.add_insecure_port(address)
        except RuntimeError as error:
            raise FailedPreconditionError(
                f"Cannot listen on {address}. Choose another --grpc-port."
            ) from error

    def start(self) -> None:
        self._server.start()

    def stop(self, grace: float) -> None:
        """Refuse new calls, and give those under way `grace` seconds to finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()


def _handle(
    installation: Installation, package: str, rpc: Rpc, data: bytes, context: grpc.ServicerContext
) -> bytes:
    call = Call(installation, package)
    try:
        try:
            request = rpc.request_type.FromString(data)
        except DecodeError as error:
            raise InvalidArgumentError(f"The request is not a valid {rpc.method.input_type.name}.") from error
        reply = rpc.invoke(call, request)
    except CitewellError as error:
        context.abort(
            grpc.StatusCode[error.code], str(error).encode()[:_MAX_MESSAGE_BYTES].decode(errors="ignore")
        )
    if call.warnings:
        context.set_trailing_metadata(tuple((WARNING_KEY, text) for text in _header_values(call.warnings)))
    return reply.SerializeToString()


def _header_values(warnings: list[str]) -> list[str]:
    """Printable ASCII, and no more of it than a client takes."""
    values: list[str] = []
    room = _MAX_WARNING_BYTES
    for index, warning in enumerate(warnings):
        value = warning.encode("unicode_escape").decode()[:_MAX_MESSAGE_BYTES]
        room -= len(value) + len(WARNING_KEY) + 32  # HTTP/2 charges 32 bytes for each entry.
        if room < 0:
            return [*values, f"There are {len(warnings) - index} more warnings."]
        values.append(value)
    return values
