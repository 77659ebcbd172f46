"""ServingConfigService. A store or an engine has one serving config, under any id."""

from dataclasses import replace

from citewell.api.call import Call
from citewell.api.wire import names
from citewell.api.wire.controls import SERVING_CONFIG_ID
from citewell.api.wire.masks import updated
from citewell.app.admin import controls
from citewell_indexer.domain.controls import listed
from citewell_proto.v1 import serving_config_service_pb2 as pb

_KINDS = {f"{kind}_control_ids": kind for kind in ("filter", "boost", "synonyms", "redirect", "promote")}


def get_serving_config(call: Call, request: pb.GetServingConfigRequest) -> pb.ServingConfig:
    return _message(call, names.serving_config(request.name, "name"))


def list_serving_configs(call: Call, request: pb.ListServingConfigsRequest) -> pb.ListServingConfigsResponse:
    name = replace(names.owner(request.parent, "parent"), leaf=SERVING_CONFIG_ID)
    return pb.ListServingConfigsResponse(serving_configs=[_message(call, name)])


def update_serving_config(call: Call, request: pb.UpdateServingConfigRequest) -> pb.ServingConfig:
    name = names.serving_config(request.serving_config.name, "serving_config.name")
    old = _message(call, name)
    new = updated(_message(call, name), request.serving_config, request.update_mask.paths or ["*"], _KINDS)
    if request.serving_config.display_name not in ("", old.display_name):
        call.warn("serving_config.display_name cannot be changed, and was ignored.")
    changed = {
        kind: getattr(new, field)
        for field, kind in _KINDS.items()
        if getattr(new, field) != getattr(old, field)
    }
    call.details.extend(f"{kind}={','.join(ids)}" for kind, ids in changed.items())
    controls.activate_controls(call.installation, name.target, changed)
    return _message(call, name)


def _message(call: Call, name: names.Name) -> pb.ServingConfig:
    message = pb.ServingConfig(
        name=f"{name.owner}/servingConfigs/{name.leaf}",
        display_name="Default",
        solution_type="SOLUTION_TYPE_SEARCH",
    )
    for control in listed(controls.list_controls(call.installation, name.target)):
        getattr(message, f"{control.rule.kind}_control_ids").append(control.id)
    return message
