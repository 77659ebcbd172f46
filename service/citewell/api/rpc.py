"""An RPC: its route, who may call it, and what is done around its handler."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from enum import Enum, auto
from functools import reduce
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from citewell.api.call import OWN_PACKAGE, PACKAGES, Call
from citewell.api.gate import only_known_errors
from citewell.api.wire.routes import Route
from citewell.api.wire.unsupported import check_supported
from citewell.app.access import acting_for
from citewell_indexer.errors import CitewellError, InvalidArgumentError
from citewell_indexer.store.accounts import Role

Handler = Callable[[Call, Any], Message]
_OWN_SERVICES = {"FrontendService"}  # Google has nothing like these.
_AUDITED_FIELDS = ("filter", "document_id", "data_store_id", "engine_id", "control_id", "file_name", "force")


class Kind(Enum):
    READ = auto()  # For every caller, and audited.
    BROWSE = auto()  # For every caller.
    CHANGE = auto()  # For admins, and audited before it returns.
    INSPECT = auto()  # For admins.


@dataclass(frozen=True)
class Rpc:
    method: MethodDescriptor
    handler: Handler
    kind: Kind
    route: Route

    @property
    def name(self) -> str:
        return self.method.name

    @property
    def needs_admin(self) -> bool:
        return self.kind in (Kind.CHANGE, Kind.INSPECT)

    @property
    def request_type(self) -> type[Message]:
        return GetMessageClass(self.method.input_type)

    @property
    def packages(self) -> tuple[str, ...]:
        return (OWN_PACKAGE,) if self.method.containing_service.name in _OWN_SERVICES else PACKAGES

    @property
    def services(self) -> dict[str, str]:
        """The full name of each gRPC service that has this RPC, with the package that its callers speak."""
        service = self.method.containing_service
        if service.file.package != OWN_PACKAGE:
            return {service.full_name: OWN_PACKAGE}
        return {f"{package}.{service.name}": package for package in self.packages}

    def invoke(self, call: Call, request: Message) -> Message:
        """Raises nothing but CitewellError."""
        try:
            with only_known_errors(self.name):
                call = _for_named_user(call, request)
                check_supported(request, call.warn)
                reply = self.handler(call, request)
        except CitewellError as error:
            self._audit(call, request, error.code, None)
            raise
        self._audit(call, request, "OK", getattr(getattr(reply, "response", reply), "total_size", None))
        return reply

    def _audit(self, call: Call, request: Message, outcome: str, results: int | None) -> None:
        if self.kind in (Kind.READ, Kind.CHANGE):
            resource: Any = reduce(getattr, self.route.field.split("."), request)
            named = [f"{name}={value}" for name in _AUDITED_FIELDS if (value := getattr(request, name, ""))]
            detail = " ".join([*call.details, *named])
            call.installation.audit.record(call.caller, self.name, resource, detail, outcome, results)
            if self.kind is Kind.CHANGE:
                call.installation.audit.flush()


def _for_named_user(call: Call, request: Any) -> Call:
    user_id = request.user_info.user_id if hasattr(request, "user_info") else ""
    if user_id in ("", call.caller.user_id):
        return call
    if call.caller.role is Role.SEARCH:  # Google's clients send it for analytics, so it is no error.
        call.warn("user_info.user_id was ignored: only a frontend or an admin key may name the user.")
        return call
    if call.caller.is_named:
        raise InvalidArgumentError("user_info.user_id and x-citewell-user differ. Name one user.")
    return replace(call, caller=acting_for(call.installation, call.caller, user_id))
