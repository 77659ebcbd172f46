"""SchemaService. A store always has one schema, which starts empty."""

from google.longrunning.operations_pb2 import Operation

from citewell.api.call import Call
from citewell.api.services.operations import operation_message
from citewell.api.wire import names
from citewell.api.wire.schemas import read_schema, schema_message
from citewell.app.admin.data_stores import get_data_store
from citewell.app.admin.schemas import set_schema
from citewell_indexer.domain.operations import OperationKind
from citewell_indexer.domain.schema import Schema
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_proto.v1 import schema_service_pb2 as pb


def create_schema(call: Call, request: pb.CreateSchemaRequest) -> Operation:
    name = names.store(request.parent, "parent")
    if request.schema_id not in ("", names.SCHEMA_ID):
        raise InvalidArgumentError(f"schema_id is {quoted(request.schema_id)}. Use {names.SCHEMA_ID}.")
    return _set(call, name, read_schema(request.schema, call.warn), OperationKind.CREATE_SCHEMA)


def get_schema(call: Call, request: pb.GetSchemaRequest) -> pb.Schema:
    name = names.schema(request.name, "name")
    return schema_message(name, get_data_store(call.installation, name.store_id))


def list_schemas(call: Call, request: pb.ListSchemasRequest) -> pb.ListSchemasResponse:
    name = names.store(request.parent, "parent")
    return pb.ListSchemasResponse(
        schemas=[schema_message(name, get_data_store(call.installation, name.store_id))]
    )


def update_schema(call: Call, request: pb.UpdateSchemaRequest) -> Operation:
    name = names.schema(request.schema.name, "schema.name")
    return _set(call, name, read_schema(request.schema, call.warn), OperationKind.UPDATE_SCHEMA)


def delete_schema(call: Call, request: pb.DeleteSchemaRequest) -> Operation:
    return _set(call, names.schema(request.name, "name"), Schema(), OperationKind.DELETE_SCHEMA)


def _set(call: Call, name: names.Name, schema: Schema, kind: OperationKind) -> Operation:
    return operation_message(
        call, name, set_schema(call.installation, name.store_id, schema, kind, call.package, call.warn)
    )
