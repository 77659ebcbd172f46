"""Reads the files that hold many documents each: JSON Lines and CSV."""

import base64
import hashlib
import json
import re
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping
from functools import partial, reduce
from typing import Any

from citewell_indexer.connectors.files.columns import column_readers
from citewell_indexer.domain.acl import EVERYONE, Acl, both
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.domain.schema import Fields, Schema, sorted_json
from citewell_indexer.errors import InvalidArgumentError, UnknownReadersError, UnreadableError, quoted
from citewell_indexer.ingest.checks import checked_fields
from citewell_indexer.parsers.decoding import decode

Row = tuple[
    str, Callable[[], Any]
]  # Its place in the file, and a function that reads it or raises ValueError.

AUTO = "\x01auto"  # As an id field: a hash of the record is its id.
GUESS = "\x01guess"  # And: `_id` or `id` if it has one, and otherwise that hash.

_OUTPUT_ONLY = {"name", "schema_id", "derived_struct_data", "index_time", "index_status"}
_DOCUMENT_FIELDS = {
    "id",
    "struct_data",
    "json_data",
    "content",
    "acl_info",
    "parent_document_id",
} | _OUTPUT_ONLY
_USUAL_IDS = ("_id", "id")


def json_rows(data: bytes) -> Iterator[Row]:
    """One for each line, or for each element if the file is one array."""
    text = decode(data)
    if re.match(r"\s*\[", text):
        try:
            elements = json.loads(text)
        except (ValueError, RecursionError) as error:
            raise UnreadableError(f"It is not valid JSON: {error}. Put one object on each line.") from error
        for number, element in enumerate(elements, 1):
            yield f"element {number}", partial(_same, element)
        return
    if _starts_with_spread_object(text):
        # Not taken as one record: it is often a wrapper, and pruning would then remove all that it wraps.
        raise UnreadableError(
            "It has a JSON object that is spread over several lines. Put each record on one line, as "
            "`jq -c` does, or make the file one array of records."
        )
    for number, line in enumerate(re.finditer(r".*\n?", text), 1):
        if line[0].strip():
            yield f"line {number}", partial(json.loads, line[0])


def csv_rows(data: bytes, id_field: str, schema: Schema, note: Callable[[str], None]) -> Iterator[Row]:
    """A column of numbers, of dates, or of true and false, gets that type. Empty cells are left out."""
    from citewell_indexer.parsers.delimited import read_table

    keys = _USUAL_IDS if id_field in (AUTO, GUESS) else (id_field, *_USUAL_IDS)
    header, rows, above, separator = read_table(data, keys)
    if above:
        lines = f"Line {above[0]} was" if len(above) == 1 else f"Lines {above[0]} to {above[-1]} were"
        note(
            f"{lines} left out, as a title above the header {quoted(', '.join(header))}. If that is not "
            "the header, name every column in the first row."
        )
    names = [name.strip() or f"column_{index}" for index, name in enumerate(header, 1)]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise UnreadableError(f"Two columns are named {quoted(repeated[0])}. Rename one.")
    strings = {name for name, field in schema.fields.items() if field.type == "string" and not field.is_guess}
    readers = column_readers(names, rows, separator, (*keys, "title"), strings, note)

    def record(cells: list[str]) -> Fields:
        if any(map(str.strip, cells[len(names) :])):
            raise ValueError(f"it has {len(cells)} cells, and the header has {len(names)}")
        filled = zip(names, readers, map(str.strip, cells), strict=False)
        return {name: value for name, read, text in filled if text and (value := read(text)) is not None}

    for number, cells in read_table(data, keys).rows:
        yield f"line {number}", partial(record, cells)


def custom_record(value: Any, id_field: str, source: str = "") -> Submission:
    """Without acl_info, it keeps the readers that it has."""
    document_id = _id_of(checked_fields(value), id_field)
    fields, readers = without_acl(value, document_id)
    return Submission(
        document_id, fields=fields, readers=readers, source=source, keep_readers=readers is None
    )


def without_acl(fields: Fields, document_id: str = "") -> tuple[Fields, Acl | None]:
    """The other fields, and the readers that acl_info names."""
    if not (names := [name for name in ("acl_info", "aclInfo") if fields.get(name) is not None]):
        return fields, None
    others = {name: value for name, value in fields.items() if name not in names}
    return others, reduce(both, (_acl_of(fields[name], document_id) for name in names))


def _acl_of(value: Any, document_id: str) -> Acl:
    try:
        return read_acl(json.loads(value) if isinstance(value, str) else value)
    except ValueError as error:
        raise UnknownReadersError(f"Its acl_info cannot be used: {error}.", True, document_id) from error


def _id_of(fields: Fields, id_field: str) -> str:
    if id_field == GUESS:
        id_field = _field_named(_USUAL_IDS, fields) or AUTO
    if id_field == AUTO:
        return hashlib.sha256(sorted_json(fields).encode()).hexdigest()[:32]
    own = fields.get(_field_named([id_field], fields) or id_field)
    if isinstance(own, bool) or not isinstance(own, str | int):
        known = ", ".join(map(quoted, list(fields)[:12]))
        raise InvalidArgumentError(
            f"It has no id in the field {quoted(id_field)}. Name one of its fields as the id field: {known}."
        )
    return str(own)


def document_record(value: Any, source: str = "") -> Submission:
    """A Document of the API as JSON, in camelCase or snake_case. Raises ValueError."""
    document = _message(value, "the line", _DOCUMENT_FIELDS)
    own = document.get("id", str(document.get("name", "")).rpartition("/")[2])
    if isinstance(own, bool) or not isinstance(own, str | int) or own == "":
        raise ValueError("it has no id")
    str(own).encode()  # Half of a surrogate pair raises. No report could name such an id.
    fields_json = _text(document, "json_data") or None
    fields = json.loads(fields_json) if fields_json else document.get("struct_data")
    return Submission(
        str(own),
        _content(document["content"]) if "content" in document else None,
        None if fields is None else checked_fields(fields),
        fields_json,
        _acl_of(document["acl_info"], str(own)) if "acl_info" in document else None,
        source,
        parent_id=str(document.get("parent_document_id", "")),
    )


def read_acl(value: Any) -> Acl:
    """From the JSON form of an AclInfo. Raises ValueError."""
    readers = []
    for entry in _list(_message(value, "acl_info", {"readers"}), "readers"):
        entry = _message(entry, "an entry of readers", {"principals", "idp_wide"})
        principals = [EVERYONE] if entry.get("idp_wide") is True else []
        for principal in _list(entry, "principals"):
            principal = _message(principal, "a principal", {"user_id", "group_id"})
            if len(principal) != 1 or not _text(principal, kind := next(iter(principal))):
                raise ValueError("a principal needs one of user_id and group_id")
            principals.append(f"{kind.removesuffix('_id')}:{principal[kind]}")
        readers.append(tuple(principals))
    return tuple(readers)


def _field_named(names: Collection[str], fields: Fields) -> str | None:
    """The first that it has. One in another case will do if it has none."""
    others = (own for name in names for own in sorted(fields) if own.casefold() == name.casefold())
    return next((name for name in names if name in fields), None) or next(others, None)


def _starts_with_spread_object(text: str) -> bool:
    if re.match(r'\s*\{\s*\n\s*"', text):  # Whether or not the rest is valid.
        return True
    start = re.match(r"\s*(?=\{)", text)
    try:
        return bool(start and "\n" in text[start.end() : json.JSONDecoder().raw_decode(text, start.end())[1]])
    except (ValueError, RecursionError):
        return False


def _content(value: Any) -> Content:
    content = _message(value, "content", {"mime_type", "raw_bytes", "uri"})
    if ("uri" in content) == ("raw_bytes" in content):
        raise ValueError("content needs one of uri and raw_bytes")
    encoded = "".join(_text(content, "raw_bytes").split()).rstrip("=")
    data = base64.b64decode(encoded + "=" * (-len(encoded) % 4), altchars=b"-_", validate=True)
    return Content(_text(content, "mime_type"), data, _text(content, "uri"))


def _message(value: Any, name: str, known: set[str]) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{name} is not an object")
    if value.keys() <= known and None not in value.values():
        return value
    message = {_snake_case(key): item for key, item in value.items()}
    if unknown := message.keys() - known:
        hint = ". For records with fields of their own, use the data schema custom" if "id" in known else ""
        raise ValueError(f"{name} has the unknown field {quoted(min(unknown))}{hint}")
    return {key: item for key, item in message.items() if item is not None}


def _snake_case(key: str) -> str:
    return key if key.islower() else re.sub("(?<=[a-z])([A-Z])", r"_\1", key).lower()


def _text(message: Mapping[str, Any], name: str) -> str:
    if not isinstance(text := message.get(name, ""), str):
        raise ValueError(f"{name} is not a string")
    text.encode()  # Half of a surrogate pair raises.
    return text


def _list(message: Mapping[str, Any], name: str) -> list[Any]:
    if not isinstance(items := message.get(name, []), list):
        raise ValueError(f"{name} is not a list")
    return items


def _same(value: Any) -> Any:
    return value
