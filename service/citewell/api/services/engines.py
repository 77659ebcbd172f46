"""EngineService."""

from functools import partial

from google.longrunning.operations_pb2 import Operation

from citewell.api.call import Call
from citewell.api.services.operations import operation_message
from citewell.api.wire import names
from citewell.api.wire.engines import engine_message, read_engine
from citewell.api.wire.masks import updated
from citewell.api.wire.paging import list_page
from citewell.app.admin import engines
from citewell_indexer.domain.controls import EngineConfig, SearchEngine
from citewell_proto.v1 import engine_service_pb2 as pb

_MUTABLE = ("display_name", "data_store_ids", "solution_type", "search_engine_config", "common_config")


def create_engine(call: Call, request: pb.CreateEngineRequest) -> Operation:
    parent = names.collection(request.parent, "parent")
    operation = engines.create_engine(
        call.installation, request.engine_id, read_engine(request.engine), call.package
    )
    return operation_message(call, parent, operation)


def get_engine(call: Call, request: pb.GetEngineRequest) -> pb.Engine:
    name = names.engine(request.name, "name")
    return engine_message(name, engines.get_engine(call.installation, name.engine_id))


def list_engines(call: Call, request: pb.ListEnginesRequest) -> pb.ListEnginesResponse:
    parent = names.collection(request.parent, "parent")
    fetch = partial(engines.list_engines, call.installation)
    page, token = list_page(request, "engines", (100, 1000), fetch, call.warn)
    return pb.ListEnginesResponse(
        engines=[engine_message(parent, own) for own in page], next_page_token=token
    )


def update_engine(call: Call, request: pb.UpdateEngineRequest) -> pb.Engine:
    name = names.engine(request.engine.name, "engine.name")

    def change(old: SearchEngine) -> EngineConfig:
        return read_engine(
            updated(engine_message(name, old), request.engine, request.update_mask.paths, _MUTABLE)
        )

    return engine_message(name, engines.update_engine(call.installation, name.engine_id, change))


def delete_engine(call: Call, request: pb.DeleteEngineRequest) -> Operation:
    name = names.engine(request.name, "name")
    return operation_message(
        call, name, engines.delete_engine(call.installation, name.engine_id, call.package)
    )
