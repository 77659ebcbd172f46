"""PinnedAnswerService."""

from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.masks import updated
from citewell.api.wire.paging import list_page
from citewell.api.wire.pins import pin_message, read_draft
from citewell.app.conversation import pins
from citewell_proto.v1 import pinned_answer_service_pb2 as pb

_MUTABLE = ("questions", "written_answer", "sources", "readers")


def create_pinned_answer(call: Call, request: pb.CreatePinnedAnswerRequest) -> pb.PinnedAnswer:
    return _save(call, names.store(request.parent, "parent"), request.pinned_answer)


def get_pinned_answer(call: Call, request: pb.GetPinnedAnswerRequest) -> pb.PinnedAnswer:
    name = names.pinned_answer(request.name, "name")
    return _get(call, name)


def list_pinned_answers(call: Call, request: pb.ListPinnedAnswersRequest) -> pb.ListPinnedAnswersResponse:
    name = names.store(request.parent, "parent")

    def fetch(after: str, limit: int) -> list[pins.PinStatus]:
        return [own for own in pins.list_pins(call.installation, name.store_id) if own.id > after][:limit]

    page, token = list_page(request, f"pins/{name.store_id}", (100, 1000), fetch, call.warn)
    return pb.ListPinnedAnswersResponse(
        pinned_answers=[pin_message(name, status.as_seen_by(call.caller)) for status in page],
        next_page_token=token,
    )


def update_pinned_answer(call: Call, request: pb.UpdatePinnedAnswerRequest) -> pb.PinnedAnswer:
    name = names.pinned_answer(request.pinned_answer.name, "pinned_answer.name")
    old = _get(call, name)
    return _save(call, name, updated(old, request.pinned_answer, request.update_mask.paths, _MUTABLE))


def delete_pinned_answer(call: Call, request: pb.DeletePinnedAnswerRequest) -> Empty:
    name = names.pinned_answer(request.name, "name")
    pins.delete_pin(call.installation, name.store_id, name.leaf)
    return Empty()


def _get(call: Call, name: names.Name) -> pb.PinnedAnswer:
    return pin_message(
        name, pins.get_pin(call.installation, name.store_id, name.leaf).as_seen_by(call.caller)
    )


def _save(call: Call, name: names.Name, message: pb.PinnedAnswer) -> pb.PinnedAnswer:
    call.details.extend(message.questions[:1])
    saved = pins.save_pin(
        call.installation, call.caller, name.store_id, name.leaf, read_draft(message), call.warn
    )
    return pin_message(name, saved)
