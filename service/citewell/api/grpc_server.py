"""The gRPC transport, with health and reflection."""

import time
from collections import defaultdict
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from typing import Any

import grpc
from google.protobuf.message import DecodeError
from grpc_health.v1 import health, health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha import reflection

from citewell.answers.llm import Waiter
from citewell.api.call import MAX_MESSAGE_BYTES, Call
from citewell.api.descriptors import aliased_pool
from citewell.api.gate import MAX_REQUEST_BYTES, admit, check_size
from citewell.api.rpc import Rpc
from citewell.api.rpcs import RPCS
from citewell.app.installation import Installation
from citewell_indexer.errors import CitewellError, FailedPreconditionError, InvalidArgumentError
from citewell_indexer.settings import Settings

_THREADS = 64  # Most of them only ever wait for an LLM.
_WRITERS_SHARE = 0.8  # Of a call's time.


class GrpcServer:
    def __init__(self, installation: Installation, address: str, http_url: str) -> None:
        options = [
            ("grpc.max_receive_message_length", MAX_REQUEST_BYTES),
            ("grpc.so_reuseport", 0),  # Or a second server on the port would quietly take half the calls.
        ]
        self._server = grpc.server(ThreadPoolExecutor(_THREADS, "grpc"), options=options)
        services: defaultdict[str, dict[str, grpc.RpcMethodHandler[Any, Any]]] = defaultdict(dict)
        for rpc in RPCS:
            for service, package in rpc.services.items():
                # The same on the wire as one request, but it is not read until it is asked for.
                replies = partial(_replies, installation, package, http_url, rpc)
                services[service][rpc.name] = (
                    grpc.stream_stream_rpc_method_handler(replies)
                    if rpc.method.server_streaming
                    else grpc.stream_unary_rpc_method_handler(partial(_only_reply, replies))
                )
        self._server.add_generic_rpc_handlers(
            [grpc.method_handlers_generic_handler(name, methods) for name, methods in services.items()]
        )

        self._health = health.HealthServicer()
        health_pb2_grpc.add_HealthServicer_to_server(self._health, self._server)
        for service in services:
            self._health.set(service, health_pb2.HealthCheckResponse.SERVING)

        listed = [*services, health.SERVICE_NAME, reflection.SERVICE_NAME]
        reflection.enable_server_reflection(listed, self._server, pool=aliased_pool())
        try:
            self.port = self._listen(address, installation.settings)
        except RuntimeError as error:
            raise FailedPreconditionError(
                f"Cannot listen on {address}. Choose another --grpc-port."
            ) from error

    def _listen(self, address: str, settings: Settings) -> int:
        if not (settings.tls_key and settings.tls_cert):
            return self._server.add_insecure_port(address)
        pair = settings.tls_key.read_bytes(), settings.tls_cert.read_bytes()
        return self._server.add_secure_port(address, grpc.ssl_server_credentials([pair]))

    def start(self) -> None:
        self._server.start()

    def stop(self, grace: float) -> None:
        """Refuse new calls, and give those under way `grace` seconds to finish."""
        self._health.enter_graceful_shutdown()
        self._server.stop(grace).wait()


def _only_reply(replies: Callable[..., Iterator[bytes]], *arguments: Any) -> bytes:
    (reply,) = replies(*arguments)
    return reply


def _replies(
    installation: Installation,
    package: str,
    http_url: str,
    rpc: Rpc,
    messages: Iterator[bytes],
    context: grpc.ServicerContext,
) -> Iterator[bytes]:
    headers = {key: value for key, value in context.invocation_metadata() if isinstance(value, str)}
    try:
        caller = admit(installation, headers, rpc.name, admin=rpc.needs_admin)
        call = Call(installation, caller, package, http_url, _waiter(context))
        try:
            check_size(caller, len(data := next(messages)))
            request = rpc.request_type.FromString(data)
        except (DecodeError, StopIteration) as error:
            raise InvalidArgumentError(f"The request is not a valid {rpc.method.input_type.name}.") from error
        with closing(rpc.invoke(call, request)) as replies:
            yield from (reply.SerializeToString() for reply in replies)
    except CitewellError as error:
        context.abort(
            grpc.StatusCode[error.code], str(error).encode()[:MAX_MESSAGE_BYTES].decode(errors="ignore")
        )
    if call.warnings:
        context.set_trailing_metadata(tuple(call.warning_headers()))


def _waiter(context: grpc.ServicerContext) -> Waiter:
    """A slow writer gives up early enough for the reply to be made without it."""
    return Waiter(
        lambda: not context.is_active(), time.monotonic() + _WRITERS_SHARE * context.time_remaining()
    )
