"""Our messages against the descriptors in Google's client."""

from contextlib import suppress

import pytest
from google.cloud import discoveryengine_v1, discoveryengine_v1alpha, discoveryengine_v1beta  # noqa: F401
from google.protobuf import descriptor_pool

from citewell.api.call import OWN_PACKAGE, PACKAGES
from citewell.api.rpcs import RPCS
from citewell.api.wire.unsupported import reserved_names

POOL = descriptor_pool.Default()
SERVICES = {rpc.method.containing_service for rpc in RPCS if len(rpc.services) == len(PACKAGES)}
FILES = {file for s in SERVICES for file in [s.file, *s.file.dependencies] if file.package == OWN_PACKAGE}


def nested(messages):
    for message in messages:
        yield message
        yield from nested(message.nested_types)


MESSAGES = {m.full_name: m for file in FILES for m in nested(file.message_types_by_name.values())}
ENUMS = {e.full_name: e for owner in [*FILES, *MESSAGES.values()] for e in owner.enum_types_by_name.values()}


def counterparts(name, find):
    """The same type in each of Google's versions that has it."""
    found = []
    for package in PACKAGES[1:]:
        with suppress(KeyError):
            found.append(find(name.replace(OWN_PACKAGE, package)))
    assert found, f"{name} is not one of Google's types"
    return found


def shape(field):
    kind = field.message_type or field.enum_type
    package = kind and (OWN_PACKAGE if "discoveryengine" in kind.file.package else kind.file.package)
    oneof = field.containing_oneof and field.containing_oneof.name
    return (
        field.name.rstrip("_"),  # Google's Python client has `type_` for `type`.
        field.type,
        field.is_repeated,
        oneof,
        package,
        kind and kind.full_name[len(kind.file.package) :],
    )


@pytest.mark.parametrize("name", sorted(MESSAGES))
def test_every_field_has_googles_number_and_type(name):
    versions = counterparts(name, POOL.FindMessageTypeByName)
    for field in MESSAGES[name].fields:
        theirs = {
            shape(v.fields_by_number[field.number]) for v in versions if field.number in v.fields_by_number
        }
        assert theirs == {shape(field)}


@pytest.mark.parametrize("name", sorted(ENUMS))
def test_every_enum_value_has_googles_number(name):
    theirs = {
        (v.number, v.name) for version in counterparts(name, POOL.FindEnumTypeByName) for v in version.values
    }
    assert {(value.number, value.name) for value in ENUMS[name].values} <= theirs
    assert set(reserved_names(ENUMS[name]).items()) <= theirs


def test_every_field_that_a_request_could_hold_is_declared_or_reserved_by_name():
    pending = [method.input_type for service in SERVICES for method in service.methods]
    while pending:
        message = pending.pop()
        versions = counterparts(message.full_name, POOL.FindMessageTypeByName)
        theirs = {field.number: field.name.rstrip("_") for version in versions for field in version.fields}
        assert {field.number: field.name for field in message.fields} | reserved_names(message) == theirs
        pending += [f.message_type for f in message.fields if f.message_type in MESSAGES.values()]


def test_every_declared_rpc_is_served():
    services = {
        rpc.method.containing_service
        for rpc in RPCS
        if rpc.method.containing_service.file.package == OWN_PACKAGE
    }
    assert {method for service in services for method in service.methods} <= {rpc.method for rpc in RPCS}
