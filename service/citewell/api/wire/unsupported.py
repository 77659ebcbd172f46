"""Finds what a request sets that Citewell lacks, so that nothing is dropped silently."""

from functools import cache
from typing import Any

from google.protobuf.descriptor import Descriptor, EnumDescriptor
from google.protobuf.descriptor_pb2 import DescriptorProto, EnumDescriptorProto
from google.protobuf.message import Message
from google.protobuf.unknown_fields import UnknownFieldSet

from citewell.api.wire.names import SCHEMA_ID
from citewell.app.installation import Warn
from citewell_indexer.errors import InvalidArgumentError, UnimplementedError

# Hints and output-only fields. Doing without them changes neither which documents come back, nor their
# order, nor what is stored, so they get a warning. Any other field is refused.
HINTS = {
    "app_type",
    "billing_estimation",
    "canonical_filter",
    "configurable_billing_approach",
    "configurable_billing_approach_update_time",
    "create_time",
    "default_parsing_config",
    "disable_analytics",
    "disable_cmek",
    "display_spec",
    "enable_dynamic_position",
    "error_config",
    "field_configs",
    "force_refresh_content",
    "index_status",
    "labels",
    "language_info",
    "max_rephrase_steps",
    "model_spec",
    "multimodal_spec",
    "natural_language_query_understanding_config",
    "natural_language_query_understanding_spec",
    "observability_config",
    "one_box_page_size",
    "page_categories",
    "parsing_config_overrides",
    "personalization_spec",
    "pin_unexpanded_results",
    "precise_location",
    "region_code",
    "related_questions_spec",
    "required_subscription_tier",
    "safety_spec",
    "search_addon_spec",
    "search_as_you_type_spec",
    "session_spec",
    "skip_default_schema_creation",
    "update_time",
    "user_labels",
}
# An event is worth having without any of their reserved fields.
OF_EVENTS = {
    "UserEvent",
    "PageInfo",
    "DocumentInfo",
    "SearchInfo",
    "CustomAttribute",
    "Feedback",
    "ConversationInfo",
}
_OUTPUT_ONLY = {"citewell.v1.Document.derived_struct_data", "citewell.v1.DataStore.default_schema_id"}


def check_supported(message: Message, warn: Warn, path: str = "") -> None:
    descriptor = message.DESCRIPTOR
    assert isinstance(descriptor, Descriptor)
    unknown_fields: Any = UnknownFieldSet(message)  # Its stub omits that it can be iterated.
    for unknown in unknown_fields:
        name = reserved_names(descriptor).get(unknown.field_number)
        if name is None:
            raise UnimplementedError(
                f"Field number {unknown.field_number} of {path.rstrip('.') or descriptor.name} is not "
                f"supported. "
                "Leave it unset."
            )
        refuse_or_warn(descriptor, path, name, warn, is_empty=unknown.data == b"")
    for field, value in message.ListFields():
        if field.full_name in _OUTPUT_ONLY and value != SCHEMA_ID:
            warn(f"{path}{field.name} is set by the server, and was ignored.")
        values = value if field.is_repeated else [value]
        if field.enum_type:
            for number in values:
                _check_enum(field.enum_type, number, path + field.name)
        elif field.message_type and is_ours(field.message_type):
            for index, item in enumerate(values):
                check_supported(
                    item,
                    warn,
                    f"{path}{field.name}[{index}]." if field.is_repeated else f"{path}{field.name}.",
                )


def refuse_or_warn(descriptor: Descriptor, path: str, name: str, warn: Warn, *, is_empty: bool) -> None:
    if descriptor.name in OF_EVENTS:  # Not by its path, since an import has thousands.
        warn(f"{descriptor.name}.{name} is not kept.")
        return
    if name not in HINTS and not is_empty:  # An empty message asks for nothing.
        raise UnimplementedError(f"{path}{name} is not supported. Leave it unset.")
    warn(f"{path}{name} is not supported, and was ignored.")


@cache
def reserved_names(descriptor: Descriptor | EnumDescriptor) -> dict[int, str]:
    """Our .proto files reserve Google's other fields, with numbers and names in the same order."""
    proto: Any = DescriptorProto() if isinstance(descriptor, Descriptor) else EnumDescriptorProto()
    descriptor.CopyToProto(proto)
    return dict(zip((reserved.start for reserved in proto.reserved_range), proto.reserved_name, strict=True))


@cache
def is_ours(descriptor: Descriptor) -> bool:
    return descriptor.full_name.startswith("citewell.") and not descriptor.GetOptions().map_entry


def _check_enum(enum: EnumDescriptor, number: int, path: str) -> None:
    if number not in enum.values_by_number:
        known = ", ".join(value.name for value in enum.values if value.number)
        if name := reserved_names(enum).get(number):
            raise UnimplementedError(f"{path} is {name}, which is not supported. Use one of: {known}.")
        raise InvalidArgumentError(f"{path} is {number}, which has no meaning. Use one of: {known}.")
