"""Reads a request from a REST call's path, parameters and body, with the checks that its bytes would get."""

import json
import re
from collections.abc import Iterable
from typing import Any, TypeVar

from google.protobuf.descriptor import Descriptor, FieldDescriptor
from google.protobuf.json_format import ParseDict, ParseError
from google.protobuf.message import Message

from citewell.api.wire.routes import Route
from citewell.api.wire.unsupported import is_ours, refuse_or_warn, reserved_names
from citewell.app.installation import Warn
from citewell_indexer.errors import InvalidArgumentError, quoted

# Google's front end takes these on every call. They shape the reply's encoding, or carry the key.
_SYSTEM_PARAMETERS = {"alt", "key", "prettyPrint", ".xgafv"}
_MASK = "google.protobuf.FieldMask"
_INVALID = ParseError, RecursionError, OverflowError, ValueError, TypeError
M = TypeVar("M", bound=Message)


def read_request(
    request: Message, route: Route, name: str, parameters: Iterable[tuple[str, str]], body: bytes, warn: Warn
) -> Message:
    """Fills `request` in."""
    descriptor: Any = request.DESCRIPTOR
    is_raw = (
        route.body in descriptor.fields_by_name and not descriptor.fields_by_name[route.body].message_type
    )
    try:
        if body.strip() and route.body and not is_raw:
            value = _json(body, "The body")
            _merge(value if route.body == "*" else {route.body: value}, request, warn)
        for key, text in [*parameters, (route.field, name)]:
            if key.removeprefix("$") not in _SYSTEM_PARAMETERS:
                part = type(request)()  # Merged as a message, so that a repeated parameter adds up.
                _merge(_parameter(descriptor, key.split("."), text), part, warn)
                request.MergeFrom(part)
    except _INVALID as error:
        raise _invalid("The request", descriptor, error) from error
    if is_raw:
        setattr(request, route.body, body)
    return request


def read_message(message: M, value: Any, warn: Warn) -> M:
    """Fills `message` in from JSON that came in a file or in a string."""
    if not isinstance(value, dict):
        raise InvalidArgumentError(f"A {message.DESCRIPTOR.name} must be a JSON object.")
    try:
        _merge(value, message, warn)
    except _INVALID as error:
        raise _invalid("It", message.DESCRIPTOR, error) from error
    return message


def _invalid(what: str, descriptor: Any, error: Exception) -> InvalidArgumentError:
    cause = str(error).partition("\n")[0][:500].rstrip(".")
    return InvalidArgumentError(f"{what} is not a valid {descriptor.name}: {cause}.")


def _json(text: bytes | str, what: str) -> Any:
    try:
        return json.loads(text)
    except ValueError as error:
        raise InvalidArgumentError(f"{what} is not valid JSON: {error}.") from error


def _merge(value: Any, request: Any, warn: Warn) -> None:
    ParseDict(_declared(value, request.DESCRIPTOR, "", warn), request)


def _declared(value: Any, descriptor: Descriptor, path: str, warn: Warn) -> dict[str, Any]:
    """Without the fields that our messages only reserve."""
    if not isinstance(value, dict):
        raise InvalidArgumentError(f"{path.rstrip('.') or 'The body'} must be a JSON object.")
    kept = {}
    for key, item in value.items():
        name = snake_case(key.encode(errors="replace").decode())
        if field := descriptor.fields_by_name.get(name):
            if field.is_repeated and isinstance(item, list):
                kept[name] = [_value(own, field, f"{path}{name}[{at}]", warn) for at, own in enumerate(item)]
            else:  # Google takes one value in place of a list of one.
                own = _value(item, field, path + name, warn)
                is_list = field.is_repeated and not (
                    field.message_type and field.message_type.GetOptions().map_entry
                )
                kept[name] = [own] if is_list and own is not None else own
        elif name not in reserved_names(descriptor).values():
            raise InvalidArgumentError(f"{descriptor.name} has no field {quoted(key)}. Check its spelling.")
        elif item or item == {}:  # Any other default is the same as leaving it out.
            refuse_or_warn(descriptor, path, name, warn, is_empty=item == {})
    return kept


def _value(item: Any, field: FieldDescriptor, path: str, warn: Warn) -> Any:
    if field.message_type and item is not None and is_ours(field.message_type):
        return _declared(item, field.message_type, f"{path}.", warn)
    if field.message_type and field.message_type.full_name == _MASK and isinstance(item, str):
        return re.sub(r"_([a-z])", lambda letter: letter[1].upper(), item)
    if field.enum_type:
        return next((n for n, name in reserved_names(field.enum_type).items() if name == item), item)
    if field.type == field.TYPE_BOOL and isinstance(item, str):
        return {"true": True, "false": False}.get(item.lower(), item)
    return item


def _parameter(descriptor: Descriptor | None, path: list[str], text: str) -> dict[str, Any]:
    field = descriptor.fields_by_name.get(snake_case(path[0])) if descriptor else None
    inner = field.message_type if field else None
    if path[1:]:
        return {path[0]: _parameter(inner, path[1:], text)}
    if field is None and text == "false":
        return {path[0]: False}
    return {path[0]: _json(text, path[0]) if inner and inner.full_name != _MASK else text}


def snake_case(name: str) -> str:
    return re.sub("[A-Z]", lambda letter: f"_{letter[0].lower()}", name)
