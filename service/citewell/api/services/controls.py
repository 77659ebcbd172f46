"""ControlService."""

from functools import partial

from google.protobuf.empty_pb2 import Empty

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.controls import ACTIONS, control_message, read_rule
from citewell.api.wire.masks import updated
from citewell.api.wire.paging import list_page
from citewell.app.admin import controls
from citewell_indexer.domain.controls import Control, Rule
from citewell_proto.v1 import control_service_pb2 as pb

_MUTABLE = ("display_name", "conditions", "use_cases", *ACTIONS)


def create_control(call: Call, request: pb.CreateControlRequest) -> pb.Control:
    owner = names.owner(request.parent, "parent")
    rule = read_rule(request.control)
    return control_message(
        owner, controls.create_control(call.installation, owner.target, request.control_id, rule, call.warn)
    )


def get_control(call: Call, request: pb.GetControlRequest) -> pb.Control:
    name = names.control(request.name, "name")
    return control_message(name, controls.get_control(call.installation, name.target, name.leaf))


def list_controls(call: Call, request: pb.ListControlsRequest) -> pb.ListControlsResponse:
    owner = names.owner(request.parent, "parent")
    fetch = partial(controls.list_controls, call.installation, owner.target)
    page, token = list_page(request, f"controls/{owner.target}", (50, 1000), fetch, call.warn)
    return pb.ListControlsResponse(
        controls=[control_message(owner, own) for own in page], next_page_token=token
    )


def update_control(call: Call, request: pb.UpdateControlRequest) -> pb.Control:
    name, paths = names.control(request.control.name, "control.name"), request.update_mask.paths

    def change(old: Control) -> Rule:
        if not paths and request.control.WhichOneof("action"):  # A whole control replaces the old one.
            return read_rule(request.control)
        return read_rule(updated(control_message(name, old), request.control, paths, _MUTABLE))

    control = controls.update_control(call.installation, name.target, name.leaf, change, call.warn)
    return control_message(name, control)


def delete_control(call: Call, request: pb.DeleteControlRequest) -> Empty:
    name = names.control(request.name, "name")
    controls.delete_control(call.installation, name.target, name.leaf)
    return Empty()
