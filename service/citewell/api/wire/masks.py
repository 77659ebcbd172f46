"""Update masks."""

from collections.abc import Collection, Sequence
from typing import Any, TypeVar

from google.protobuf.field_mask_pb2 import FieldMask
from google.protobuf.message import Message

from citewell_indexer.errors import InvalidArgumentError, quoted

M = TypeVar("M", bound=Message)


def updated(old: M, new: M, paths: Sequence[str], mutable: Collection[str]) -> M:
    """`old`, changed in place. With no paths, the fields that `new` sets are taken."""
    if list(paths) == ["*"]:
        paths = list(mutable)
    descriptor: Any = old.DESCRIPTOR
    for path in paths:
        if path.partition(".")[0] not in mutable or not FieldMask(paths=[path]).IsValidForDescriptor(
            descriptor
        ):
            raise InvalidArgumentError(f"update_mask names {quoted(path)}. Use: {', '.join(mutable)}.")
    mask = FieldMask(paths=paths or [field.name for field, _ in new.ListFields() if field.name in mutable])
    mask.MergeMessage(new, old, replace_message_field=True, replace_repeated_field=True)
    return old
