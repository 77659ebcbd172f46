"""Our descriptors under each of the package names that the server answers to.

They live in a pool of their own. In the default one, Google's names would clash with Google's client.
"""

from functools import cache
from typing import Any

from google.protobuf.descriptor import FileDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, FileDescriptorProto
from google.protobuf.descriptor_pool import DescriptorPool
from grpc_health.v1 import health_pb2
from grpc_reflection.v1alpha import reflection_pb2

from citewell.api.call import OWN_PACKAGE, PACKAGES
from citewell.api.rpcs import RPCS

_OWN_FOLDER = "citewell_proto/v1/"


@cache
def aliased_pool() -> DescriptorPool:
    files: list[Any] = [health_pb2.DESCRIPTOR, reflection_pb2.DESCRIPTOR]
    files += [rpc.method.containing_service.file for rpc in RPCS]
    pool = DescriptorPool()
    added: set[str] = set()

    def add(file: FileDescriptor) -> None:
        if file.name not in added:
            added.add(file.name)
            for dependency in file.dependencies:
                add(dependency)
            for package in PACKAGES if file.package == OWN_PACKAGE else [OWN_PACKAGE]:
                pool.Add(_renamed(file, package))

    for file in files:
        add(file)
    return pool


def _renamed(file: FileDescriptor, package: str) -> FileDescriptorProto:
    folder = _OWN_FOLDER if package == OWN_PACKAGE else package.replace(".", "/") + "/"

    def retype(name: str) -> str:
        return name.replace(f".{OWN_PACKAGE}.", f".{package}.")

    def rename(message: DescriptorProto) -> None:
        for field in message.field:
            if field.type_name:
                field.type_name = retype(field.type_name)
            # Generated Python code leaves this out, and grpcurl would then print snake_case.
            first, *rest = field.name.split("_")
            field.json_name = field.json_name or first + "".join(map(str.capitalize, rest))
        for nested in message.nested_type:
            rename(nested)

    proto = FileDescriptorProto.FromString(file.serialized_pb)
    proto.name = proto.name.replace(_OWN_FOLDER, folder)
    proto.package = proto.package.replace(OWN_PACKAGE, package)
    proto.dependency[:] = [name.replace(_OWN_FOLDER, folder) for name in proto.dependency]
    for message in proto.message_type:
        rename(message)
    for service in proto.service:
        for method in service.method:
            method.input_type, method.output_type = retype(method.input_type), retype(method.output_type)
    return proto
