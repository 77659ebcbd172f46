"""google.longrunning.Operations. Only an import or a recrawl is ever unfinished."""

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
from citewell.api.wire.site_search import (
    recrawl_metadata,
    recrawl_response,
    sitemap_message,
    target_site_message,
)
from citewell.app.admin import data_stores, engines, operations
from citewell.app.documents import site_search
from citewell.app.events.user_events import unjoined_count
from citewell_indexer.domain.operations import Operation, OperationKind
from citewell_indexer.errors import FailedPreconditionError, NotFoundError, UnimplementedError
from citewell_proto.v1 import site_search_engine_service_pb2 as sites_pb
from citewell_proto.v1 import user_event_service_pb2 as events_pb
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
    OperationKind.CREATE_TARGET_SITE: sites_pb.CreateTargetSiteMetadata,
    OperationKind.BATCH_CREATE_TARGET_SITES: sites_pb.BatchCreateTargetSiteMetadata,
    OperationKind.UPDATE_TARGET_SITE: sites_pb.UpdateTargetSiteMetadata,
    OperationKind.DELETE_TARGET_SITE: sites_pb.DeleteTargetSiteMetadata,
    OperationKind.CREATE_SITEMAP: sites_pb.CreateSitemapMetadata,
    OperationKind.DELETE_SITEMAP: sites_pb.DeleteSitemapMetadata,
    OperationKind.ENABLE_ADVANCED_SITE_SEARCH: sites_pb.EnableAdvancedSiteSearchMetadata,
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

    def conclude(response: Message) -> None:
        message.done = operations.is_done(call.installation, operation)
        if error := operation.error:
            message.error.CopyFrom(Status(code=Code.Value(error.code), message=error.message))
        elif message.done:
            pack(message.response, response)

    # Not a list, since the samples of a recrawl have codes of their own.
    samples = (Status(code=Code.Value(code), message=text) for code, text in operation.failure_samples)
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
            pack(message.metadata, progress)
            conclude(ImportDocumentsResponse(error_samples=samples))
        case OperationKind.RECRAWL_URIS:
            message.name = f"{name.store}/operations/{operation.id}"
            pack(message.metadata, recrawl_metadata(operation))
            conclude(recrawl_response(operation))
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
        case OperationKind.IMPORT_USER_EVENTS:
            stored, unjoined = operation.success_count, unjoined_count(operation)
            imported = events_pb.ImportUserEventsMetadata(
                create_time=created,
                update_time=updated,
                success_count=stored,
                failure_count=operation.failure_count,
            )
            pack(message.metadata, imported)
            conclude(
                events_pb.ImportUserEventsResponse(
                    error_samples=samples,
                    joined_events_count=stored - unjoined,
                    unjoined_events_count=unjoined,
                )
            )
        case OperationKind.PURGE_USER_EVENTS:
            removed = operation.success_count
            pack(
                message.metadata,
                events_pb.PurgeUserEventsMetadata(
                    create_time=created, update_time=updated, success_count=removed
                ),
            )
            conclude(events_pb.PurgeUserEventsResponse(purge_count=removed))
        case kind:
            pack(message.metadata, _METADATA[kind](create_time=created, update_time=updated))
            try:
                pack(message.response, _resource(call, name, operation))
            except (NotFoundError, FailedPreconditionError):  # The store may have been made again.
                message.error.CopyFrom(Status(code=Code.NOT_FOUND, message="It has since been deleted."))
    return message


def _resource(call: Call, name: names.Name, operation: Operation) -> Message:
    match operation.kind:
        case OperationKind.CREATE_DATA_STORE:
            return data_store_message(name, data_stores.get_data_store(call.installation, name.store_id))
        case OperationKind.CREATE_SCHEMA | OperationKind.UPDATE_SCHEMA:
            return schema_message(name, data_stores.get_data_store(call.installation, name.store_id))
        case OperationKind.CREATE_ENGINE:
            return engine_message(name, engines.get_engine(call.installation, name.store_id))
        case OperationKind.CREATE_TARGET_SITE | OperationKind.UPDATE_TARGET_SITE:
            return _target_sites(call, name, operation)[0]
        case OperationKind.BATCH_CREATE_TARGET_SITES:
            return sites_pb.BatchCreateTargetSitesResponse(target_sites=_target_sites(call, name, operation))
        case OperationKind.CREATE_SITEMAP:
            search = site_search.get_site_search(call.installation, name.store_id)
            return sitemap_message(name, search.sitemap(operation.id_samples[0]))
        case OperationKind.ENABLE_ADVANCED_SITE_SEARCH:
            return sites_pb.EnableAdvancedSiteSearchResponse()
    return Empty()


def _target_sites(call: Call, name: names.Name, operation: Operation) -> list[sites_pb.TargetSite]:
    search = site_search.get_site_search(call.installation, name.store_id)
    statuses = site_search.statuses(call.installation, search)
    return [target_site_message(name, search.site(own), statuses[own]) for own in operation.id_samples]


def _pack(package: str, target: Any, message: Message) -> None:
    """A client unpacks only the types of the API version that it speaks."""
    target.Pack(message)
    target.type_url = target.type_url.replace(f"/{OWN_PACKAGE}.", f"/{package}.")
