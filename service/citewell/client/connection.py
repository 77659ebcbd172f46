"""The gRPC channel: sends a message with the caller's headers, and turns a failure into our errors."""

from os import PathLike
from pathlib import Path
from typing import TypeVar
from urllib.parse import quote

import grpc
from google.protobuf.message import Message

from citewell_indexer.errors import CitewellError, InvalidArgumentError, UnavailableError, quoted

Reply = TypeVar("Reply", bound=Message)

_ERRORS = {kind.code: kind for kind in CitewellError.__subclasses__()}
_OPTIONS = [
    ("grpc.max_receive_message_length", -1),
    # gRPC would otherwise take up to two minutes to notice that a server is back.
    ("grpc.max_reconnect_backoff_ms", 2000),
    # Or a new client would inherit that wait from an older one.
    ("grpc.use_local_subchannel_pool", 1),
]
_PROBE_SECONDS = 2


class Connection:
    def __init__(
        self, address: str, key: str | None, tls: bool | str | PathLike[str], timeout: float | None
    ) -> None:
        if address.startswith(("http://", "https://")):
            raise InvalidArgumentError(
                f"The address {quoted(address)} is a URL. Give the host and gRPC port, as in 127.0.0.1:50051."
            )
        self._address, self._timeout, self._headers = address, timeout, _key_headers(key)
        self._channel = _open(address, tls)

    def close(self) -> None:
        self._channel.close()

    def call(
        self, method: str, request: Message, reply_type: type[Reply], user: str | None = None
    ) -> tuple[Reply, tuple[str, ...]]:
        """The reply and its warnings."""
        send, headers = self._method(f"citewell.v1.{method}"), (*self._headers, *_user_headers(user))
        try:
            data, call = send.with_call(request.SerializeToString(), timeout=self._timeout, metadata=headers)
        except grpc.RpcError as error:
            raise self._failure(error.code(), error.details() or "") from None
        warnings = [str(value) for key, value in call.trailing_metadata() or () if key == "citewell-warning"]
        # A long one may have been cut in the middle of an escape.
        unescaped = (warning.encode().decode("unicode_escape", "ignore") for warning in warnings)
        return reply_type.FromString(data), tuple(unescaped)

    def _method(self, name: str) -> "grpc.UnaryUnaryMultiCallable[bytes, bytes]":
        return self._channel.unary_unary(f"/{name}")

    def _failure(self, code: grpc.StatusCode, message: str) -> CitewellError:
        if code is grpc.StatusCode.DEADLINE_EXCEEDED:
            return UnavailableError(
                f"Citewell at {self._address} did not answer within {self._timeout} s. Try again, or give "
                "the Client a longer timeout."
            )
        if code is grpc.StatusCode.UNAVAILABLE and not self._is_reachable():
            return UnavailableError(
                f"Cannot reach Citewell at {self._address}. Check that `citewell serve` is running, that "
                f"this is its gRPC port, and that `tls` suits it. gRPC says: {message}"
            )
        return _ERRORS.get(code.name, CitewellError)(message)

    def _is_reachable(self) -> bool:
        """A busy server and a failed connection give the same status."""
        try:
            self._method("grpc.health.v1.Health/Check")(b"", timeout=_PROBE_SECONDS)
        except grpc.RpcError:
            return False
        return True


def _open(address: str, tls: bool | str | PathLike[str]) -> grpc.Channel:
    if tls is False:
        return grpc.insecure_channel(address, _OPTIONS)
    roots = None if tls is True else Path(tls).read_bytes()
    return grpc.secure_channel(address, grpc.ssl_channel_credentials(roots), _OPTIONS)


def _key_headers(key: str | None) -> list[tuple[str, str]]:
    key = (key or "").strip()  # One that was read from a file ends in a newline.
    if not (key.isascii() and key.isprintable()):
        raise InvalidArgumentError("The key has characters that no key has. Copy it again.")
    return [("x-goog-api-key", key)] if key else []


def _user_headers(user: str | None) -> list[tuple[str, str]]:
    if user == "":  # The server would take it for no user, and an admin key then reads everything.
        raise InvalidArgumentError("user is empty. Give a user's id, or None to read as the key does.")
    return [] if user is None else [("x-citewell-user", quote(user, safe=""))]
