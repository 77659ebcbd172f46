"""JSON and JSON Lines, read as a document."""

import json
import re
from typing import TypeAlias

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.decoding import decode
from citewell_indexer.parsers.named_values import LONGEST_CELL, add_heading, add_table, add_value, is_table
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed, TextBuilder

_Value: TypeAlias = "str | bool | list[_Value] | dict[str, _Value] | None"

# Numbers stay as they were written: 1.10 is a version, and an id may be too long for a float.
_DECODER = json.JSONDecoder(parse_float=str, parse_int=str, parse_constant=str, strict=False)
_SURROGATE = re.compile("[\ud800-\udfff]")  # An escape can stand for half a character.


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    builder = TextBuilder()
    try:
        value, notes = _load(decode(data))
        _add(builder, "", value, 0)
    except RecursionError as error:
        raise UnreadableError(
            "The JSON is nested too deeply to read. Export it in a flatter form."
        ) from error
    title = value.get("title") if isinstance(value, dict) else None
    return builder.build(_whole(title) if isinstance(title, str) else "", notes)


def _load(text: str) -> tuple[_Value, list[str]]:
    """One value, or else one on each line."""
    try:
        return _DECODER.decode(text) if text.strip() else None, []
    except json.JSONDecodeError as error:
        fault = f"{error.msg.removesuffix(' at')} at line {error.lineno}, column {error.colno}"
    values: list[_Value] = []
    bad = []
    for number, line in enumerate(text.split("\n"), 1):
        if line.strip():
            try:
                values.append(_DECODER.decode(line))
            except json.JSONDecodeError:
                bad.append(number)
    # A broken array with an object on each line is not JSON Lines, though its last line would pass.
    if text.lstrip().startswith("[\n") or sum(isinstance(value, dict | list) for value in values) < max(
        len(bad), 1
    ):
        raise UnreadableError(f"The content is not valid JSON: {fault}. Correct it, or export it again.")
    if not bad:
        return values, []
    others = f", nor were {len(bad) - 1} later lines" if len(bad) > 1 else ""
    return values, [f"Line {bad[0]} is not valid JSON and was not read{others}. Correct or export it again."]


def _add(builder: TextBuilder, name: str, value: _Value, depth: int) -> None:
    if (text := _flat(value)) is not None:
        add_value(builder, name, text)
        return
    if isinstance(value, dict):
        add_heading(builder, name, depth)
        # Plain values go first, or they would seem to belong under the heading of a nested one.
        for key, item in sorted(value.items(), key=lambda pair: _flat(pair[1]) is None):
            _add(builder, _whole(key), item, depth + 1)
    elif isinstance(value, list):
        _add_list(builder, name, value, depth)


def _add_list(builder: TextBuilder, name: str, items: list[_Value], depth: int) -> None:
    records = [record for item in items if (record := _record(item)) is not None]
    if len(records) == len(items) and is_table(records):
        add_heading(builder, name, depth)
        add_table(builder, records)
    elif any(isinstance(item, dict) for item in items) and len(items) > 1:
        for number, item in enumerate(items, 1):
            _add(builder, f"{name or 'Item'} {number}", item, max(depth, 1))
    elif len(items) == 1:
        _add(builder, name, items[0], depth)
    else:
        add_heading(builder, name, depth)
        for item in items:
            _add(builder, "", item, depth + 1)


def _record(value: _Value) -> dict[str, str] | None:
    """An object with nothing nested in it."""
    if not isinstance(value, dict):
        return None
    record = {_whole(key): text for key, item in value.items() if (text := _flat(item)) is not None}
    return record if len(record) == len(value) else None


def _flat(value: _Value) -> str | None:
    """The text of a plain value, or of a short list of them."""
    if isinstance(value, dict):
        return None if value else ""
    if isinstance(value, list):
        if any(isinstance(item, dict | list) for item in value):
            return None
        text = ", ".join(filter(None, map(_flat, value)))
        return text if len(text) <= LONGEST_CELL else None
    return _whole(value) if isinstance(value, str) else "" if value is None else str(value).lower()


def _whole(text: str) -> str:
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)
