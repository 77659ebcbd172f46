"""google.longrunning.Operations. Only an import is ever unfinished."""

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
from citewell.api.wire.paging import list_page
from citewell.app import data_stores, operations
from citewell_indexer.errors import NotFoundError, UnimplementedError
from citewell_indexer.records import Operation, OperationKind
from citewell_proto.v1.data_store_service_pb2 import CreateDataStoreMetadata, DeleteDataStoreMetadata
from citewell_proto.v1.document_service_pb2 import (
    ImportDocumentsMetadata,
    ImportDocumentsResponse,
    PurgeDocumentsMetadata,
    PurgeDocumentsResponse,
)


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
        case OperationKind.CREATE_DATA_STORE:
            pack(message.metadata, CreateDataStoreMetadata(create_time=created, update_time=updated))
            try:
                pack(
                    message.response,
                    data_store_message(name, data_stores.get_data_store(call.installation, name.store_id)),
                )
            except NotFoundError:
                message.error.CopyFrom(
                    Status(code=Code.NOT_FOUND, message="The data store has since been deleted.")
                )
        case OperationKind.DELETE_DATA_STORE:
            pack(message.metadata, DeleteDataStoreMetadata(create_time=created, update_time=updated))
            pack(message.response, Empty())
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
    return message


def _pack(package: str, target: Any, message: Message) -> None:
    """A client unpacks only the types of the API version that it speaks."""
    target.Pack(message)
    target.type_url = target.type_url.replace(f"/{OWN_PACKAGE}.", f"/{package}.")
