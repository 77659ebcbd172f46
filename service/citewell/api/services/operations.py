"""google.longrunning.Operations. Only an import is ever unfinished."""

from collections.abc import Callable
from functools import partial

from google.longrunning import operations_pb2 as pb
from google.protobuf.any_pb2 import Any
from google.protobuf.empty_pb2 import Empty
from google.protobuf.message import Message
from google.rpc.code_pb2 import Code
from google.rpc.status_pb2 import Status

from citewell.api.call import OWN_PACKAGE, Call
from citewell.api.wire import names
from citewell.api.wire.data_stores import data_store_message
from citewell.api.wire.engines import engine_message
from citewell.api.wire.paging import list_page
from citewell.api.wire.schemas import schema_message
from citewell.app.admin import data_stores, engines, operations
from citewell_indexer.domain.operations import Operation, OperationKind
from citewell_indexer.errors import NotFoundError, UnimplementedError
from citewell_proto.v1.data_store_service_pb2 import CreateDataStoreMetadata, DeleteDataStoreMetadata
from citewell_proto.v1.document_service_pb2 import (
    ImportDocumentsMetadata,
    ImportDocumentsResponse,
    PurgeDocumentsMetadata,
    PurgeDocumentsResponse,
)
from citewell_proto.v1.engine_service_pb2 import CreateEngineMetadata, DeleteEngineMetadata
from citewell_proto.v1.schema_service_pb2 import (
    CreateSchemaMetadata,
    DeleteSchemaMetadata,
    UpdateSchemaMetadata,
)

_METADATA: dict[OperationKind, Callable[..., Message]] = {
    OperationKind.CREATE_DATA_STORE: CreateDataStoreMetadata,
    OperationKind.DELETE_DATA_STORE: DeleteDataStoreMetadata,
    OperationKind.CREATE_SCHEMA: CreateSchemaMetadata,
    OperationKind.UPDATE_SCHEMA: UpdateSchemaMetadata,
    OperationKind.DELETE_SCHEMA: DeleteSchemaMetadata,
    OperationKind.CREATE_ENGINE: CreateEngineMetadata,
    OperationKind.DELETE_ENGINE: DeleteEngineMetadata,
}


def get_operation(call: Call, request: pb.GetOperationRequest) -> pb.Operation:
    name = names.operation(request.name, "name")
    return operation_message(call, name, operations.get_operation(call.installation, name.leaf))


def list_operations(call: Call, request: pb.ListOperationsRequest) -> pb.ListOperationsResponse:
    if request.filter:
        raise UnimplementedError("filter is not supported. Leave it unset.")
    name = names.operation_parent(request.name, "name")
    fetch = partial(operations.list_operations, call.installation, name.store_id or None)
    page, token = list_page(request, f"operations/{name.store_id}", (50, 1000), fetch, call.warn)
    messages = [operation_message(call, name, operation) for operation in page]
    return pb.ListOperationsResponse(operations=messages, next_page_token=token)


def cancel_operation(call: Call, request: pb.CancelOperationRequest) -> Empty:
    if not operations.cancel_operation(call.installation, names.operation(request.name, "name").leaf):
        call.warn("Nothing was cancelled: the operation has made all its changes.")
    return Empty()


def operation_message(call: Call, parent: names.Name, operation: Operation) -> pb.Operation:
    name = names.Name(parent.collection, operation.store_id)
    pack = partial(_pack, operation.api_version or OWN_PACKAGE)
    created, updated = operation.create_time, operation.update_time
    message = pb.Operation(name=f"{name.collection}/operations/{operation.id}", done=True)
    match operation.kind:
        case OperationKind.IMPORT_DOCUMENTS:
            message.name = f"{name.branch}/operations/{operation.id}"
            progress = ImportDocumentsMetadata(
                create_time=created,
                update_time=updated,
                success_count=operation.success_count,
                failure_count=operation.failure_count,
                total_count=operation.success_count + operation.failure_count,
            )
            samples = [
                Status(code=Code.Value(code), message=text) for code, text in operation.failure_samples
            ]
            pack(message.metadata, progress)
            message.done = operations.is_done(call.installation, operation)
            if operation.error:
                message.error.CopyFrom(
                    Status(code=Code.Value(operation.error.code), message=operation.error.message)
                )
            elif message.done:
                pack(message.response, ImportDocumentsResponse(error_samples=samples))
        case OperationKind.PURGE_DOCUMENTS:
            message.name = f"{name.branch}/operations/{operation.id}"
            counts = PurgeDocumentsMetadata(
                create_time=created,
                update_time=updated,
                success_count=operation.success_count,
                ignored_count=operation.failure_count,
            )
            purged = map(name.document, operation.id_samples)
            pack(message.metadata, counts)
            pack(
                message.response,
                PurgeDocumentsResponse(purge_count=operation.success_count, purge_sample=purged),
            )
        case kind:
            pack(message.metadata, _METADATA[kind](create_time=created, update_time=updated))
            try:
                pack(message.response, _resource(call, name, kind))
            except NotFoundError:
                message.error.CopyFrom(Status(code=Code.NOT_FOUND, message="It has since been deleted."))
    return message


def _resource(call: Call, name: names.Name, kind: OperationKind) -> Message:
    match kind:
        case OperationKind.CREATE_DATA_STORE:
            return data_store_message(name, data_stores.get_data_store(call.installation, name.store_id))
        case OperationKind.CREATE_SCHEMA | OperationKind.UPDATE_SCHEMA:
            return schema_message(name, data_stores.get_data_store(call.installation, name.store_id))
        case OperationKind.CREATE_ENGINE:
            return engine_message(name, engines.get_engine(call.installation, name.store_id))
    return Empty()


def _pack(package: str, target: Any, message: Message) -> None:
    """A client unpacks only the types of the API version that it speaks."""
    target.Pack(message)
    target.type_url = target.type_url.replace(f"/{OWN_PACKAGE}.", f"/{package}.")
