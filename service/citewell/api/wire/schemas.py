"""Schema messages."""

import json

from google.protobuf.json_format import MessageToDict

from citewell.api.wire.names import SCHEMA_ID, Name
from citewell.app.installation import Warn
from citewell_indexer.domain.schema import Schema, checked_schema
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.ingest.checks import checked_fields
from citewell_proto.v1 import schema_service_pb2 as pb

_MAX_DEPTH = 64  # A level of fields takes up to three of a schema.


def read_schema(message: pb.Schema, warn: Warn) -> Schema:
    if not (form := message.WhichOneof("schema")):
        raise InvalidArgumentError("The schema is empty. Set struct_schema or json_schema.")
    try:
        value = (
            json.loads(message.json_schema) if form == "json_schema" else MessageToDict(message.struct_schema)
        )
        schema = checked_schema(checked_fields(value, _MAX_DEPTH))
    except (ValueError, RecursionError) as error:
        raise InvalidArgumentError(f"schema.{form} cannot be used: {error}. Send one JSON object.") from error
    for warning in schema.warnings():
        warn(warning)
    return schema


def schema_message(parent: Name, store: DataStore) -> pb.Schema:
    name = f"{Name(parent.collection, store.id).store}/schemas/{SCHEMA_ID}"
    return pb.Schema(name=name, json_schema=store.schema.text)
