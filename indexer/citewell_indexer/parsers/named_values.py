"""Lays out the values of JSON and XML so that each keeps its name."""

import re
from collections.abc import Mapping, Sequence

from citewell_indexer.parsers import html
from citewell_indexer.parsers.parsed import TextBuilder
from citewell_indexer.text.spans import Kind

LONGEST_CELL = 200  # Characters. A longer value is prose, which is quoted better from a paragraph.
_DEEPEST_LEVEL = 6
_MARKUP = re.compile(r"</(?:p|div|li|td|h\d|a)>|<br ?/?>")
_BLANK_LINE = re.compile(r"\n\s*\n")


def add_heading(builder: TextBuilder, name: str, depth: int) -> None:
    builder.add(name, Kind.HEADING, level=min(max(depth, 1), _DEEPEST_LEVEL))


def add_value(builder: TextBuilder, name: str, value: str) -> None:
    first, *rest = _BLANK_LINE.split(_readable(value).strip())
    if first:
        is_field = name and not rest and len(first) <= LONGEST_CELL
        builder.add(f"{name}: {first}" if name else first, Kind.LIST_ITEM if is_field else Kind.PARAGRAPH)
    for paragraph in rest:
        builder.add(paragraph)


def is_table(records: Sequence[Mapping[str, str]]) -> bool:
    """Whether there are several records, with short values and mostly the same names."""
    names = {name for record in records for name in record}
    return (
        len(records) > 1
        and len(names) > 1
        and 2 * sum(map(len, records)) > len(names) * len(records)
        and all(len(value) <= LONGEST_CELL for record in records for value in record.values())
    )


def add_table(builder: TextBuilder, records: Sequence[Mapping[str, str]]) -> None:
    names = list(dict.fromkeys(name for record in records for name in record))
    builder.add_row(names, header=True)
    for record in records:
        builder.add_row(_readable(record.get(name, "")) for name in names)


def _readable(value: str) -> str:
    """Feeds and the exports of help desks hold their text as HTML."""
    return html.parse_fragment(value, "").text if "<" in value and _MARKUP.search(value) else value
