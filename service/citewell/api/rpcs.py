"""The table of RPCs. Transports and reflection are all driven by it."""

import logging
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

from google.longrunning import operations_pb2
from google.protobuf.descriptor import FileDescriptor, MethodDescriptor
from google.protobuf.message import Message
from google.protobuf.message_factory import GetMessageClass

from citewell.api.call import OWN_PACKAGE, PACKAGES, Call
from citewell.api.services import data_stores, documents, imports, operations, rank, search
from citewell.api.wire.unsupported import check_supported
from citewell_indexer.errors import CitewellError, InternalError
from citewell_proto.v1 import (
    chunk_service_pb2,
    data_store_service_pb2,
    document_service_pb2,
    rank_service_pb2,
    search_service_pb2,
)

_log = logging.getLogger(__name__)
Handler = Callable[[Call, Any], Message]


@dataclass(frozen=True)
class Rpc:
    method: MethodDescriptor
    handler: Handler

    @property
    def request_type(self) -> type[Message]:
        return GetMessageClass(self.method.input_type)

    @property
    def services(self) -> dict[str, str]:
        """The full name of each service that has this RPC, with the package that its callers speak."""
        service = self.method.containing_service
        if service.file.package != OWN_PACKAGE:
            return {service.full_name: OWN_PACKAGE}
        return {f"{package}.{service.name}": package for package in PACKAGES}

    def invoke(self, call: Call, request: Message) -> Message:
        """Raises nothing but CitewellError."""
        try:
            check_supported(request, call.warn)
            return self.handler(call, request)
        except CitewellError:
            raise
        except Exception as error:
            _log.exception("%s failed", self.method.name)
            raise InternalError("The server failed on this request. Its log has the details.") from error


def _service(file: FileDescriptor, **handlers: Handler) -> list[Rpc]:
    (service,) = file.services_by_name.values()
    return [Rpc(service.methods_by_name[name], handler) for name, handler in handlers.items()]


RPCS = (
    *_service(search_service_pb2.DESCRIPTOR, Search=search.search),
    *_service(rank_service_pb2.DESCRIPTOR, Rank=rank.rank),
    *_service(
        document_service_pb2.DESCRIPTOR,
        CreateDocument=documents.create_document,
        GetDocument=documents.get_document,
        UpdateDocument=documents.update_document,
        DeleteDocument=documents.delete_document,
        ListDocuments=documents.list_documents,
        ImportDocuments=imports.import_documents,
        PurgeDocuments=documents.purge_documents,
    ),
    *_service(chunk_service_pb2.DESCRIPTOR, GetChunk=documents.get_chunk, ListChunks=documents.list_chunks),
    *_service(
        data_store_service_pb2.DESCRIPTOR,
        CreateDataStore=data_stores.create_data_store,
        GetDataStore=data_stores.get_data_store,
        ListDataStores=data_stores.list_data_stores,
        UpdateDataStore=data_stores.update_data_store,
        DeleteDataStore=data_stores.delete_data_store,
    ),
    *_service(
        operations_pb2.DESCRIPTOR,
        GetOperation=operations.get_operation,
        ListOperations=operations.list_operations,
        CancelOperation=operations.cancel_operation,
    ),
)
