"""An RPC: its route, who may call it, and what is done around its handler."""

from collections.abc import Callable, Generator
from dataclasses import dataclass
from enum import Enum, auto
from functools import reduce
from typing import Any

from google.protobuf.descriptor import MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from citewell.api.call import OWN_PACKAGE, PACKAGES, Call
from citewell.api.gate import for_named_user, only_known_errors
from citewell.api.shares import queue_as
from citewell.api.wire.routes import Route
from citewell.api.wire.unsupported import check_supported
from citewell.traffic.admission import Admission
from citewell.traffic.queues import Queue
from citewell.traffic.trace import proceed
from citewell_indexer.errors import CitewellError
from citewell_proto.v1.search_service_pb2 import SearchRequest

Replies = Generator[Message, None, None]
Handler = Callable[[Call, Any], Message | Replies]
_OWN_SERVICES = {
    "FrontendService",
    "InsightsService",
    "PinnedAnswerService",
}  # Google has nothing like these.
_FOR_MODELS = {
    "AnswerQuery",
    "StreamAnswerQuery",
    "StreamAnswerWithEvidence",
    "ConverseConversation",
    "CheckGrounding",
    "Rank",
}
_READERS_WRITES = {"WriteUserEvent", "CollectUserEvent"}  # They wait for the disk, and no search should.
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

    def queue(self, admission: Admission) -> Queue:
        """As far as can be told before the request is read."""
        if self.kind is Kind.CHANGE or self.name in _READERS_WRITES:
            return admission.writes
        return admission.models if self.name in _FOR_MODELS else admission.reads

    def invoke(self, call: Call, request: Message) -> Replies:
        """One reply, unless the RPC streams. Raises nothing but CitewellError."""
        outcome, results = "CANCELLED", None
        try:
            with only_known_errors(self.name):
                call = for_named_user(
                    call, getattr(getattr(request, "user_info", None), "user_id", ""), "user_info.user_id"
                )
                admission = call.admission
                queue_as(
                    call.caller, admission.models if _asks_for_answers(request) else self.queue(admission)
                )
                proceed()
                check_supported(request, call.warn)
                reply = self.handler(call, request)
                if not isinstance(reply, Message):
                    yield from reply
            outcome, results = "OK", _result_count(getattr(reply, "response", reply))
        except CitewellError as error:
            outcome = error.code
            raise
        finally:
            self._audit(call, request, outcome, results)
        if isinstance(reply, Message):
            yield reply

    def _audit(self, call: Call, request: Message, outcome: str, results: int | None) -> None:
        if self.kind in (Kind.READ, Kind.CHANGE):
            resource: Any = reduce(getattr, self.route.field.split("."), request)
            named = [f"{name}={value}" for name in _AUDITED_FIELDS if (value := getattr(request, name, ""))]
            detail = " ".join([*call.details, *named])
            call.installation.audit.record(call.caller, self.name, resource, detail, outcome, results)
            if self.kind is Kind.CHANGE:
                call.installation.audit.flush()


def _result_count(response: object) -> int | None:
    """A search that was redirected did not fail to find something."""
    return None if getattr(response, "redirect_uri", "") else getattr(response, "total_size", None)


def _asks_for_answers(request: Message) -> bool:
    if not isinstance(request, SearchRequest):
        return False
    spec = request.content_search_spec
    return spec.HasField("summary_spec") or spec.extractive_content_spec.max_extractive_answer_count > 0
