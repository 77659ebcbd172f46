"""Gives a structured record a text, so that it is searched and quoted like any other document."""

from citewell_indexer.parsers.parsed import Parsed, TextBuilder
from citewell_indexer.records import Fields, field_texts
from citewell_indexer.text.spans import Kind

_LINKS = ("uri", "url", "link")


def parse_record(fields: Fields) -> Parsed:
    builder = TextBuilder()
    title = fields.get("title")
    if isinstance(title, str):
        builder.add(title, Kind.HEADING, level=1)
    # A protobuf Struct has no order, and the same record must always give the same text.
    for name in sorted(fields):
        if name not in _LINKS and not (name == "title" and isinstance(title, str)):
            for text in field_texts(fields[name]):
                builder.add(text)
    return builder.build()
