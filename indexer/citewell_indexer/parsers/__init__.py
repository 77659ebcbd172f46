"""From a file's bytes to one text with its blocks. Each format has a module with a `parse` function."""

from importlib import import_module
from pathlib import PurePath
from typing import NamedTuple

from citewell_indexer.errors import UnreadableError, quoted
from citewell_indexer.parsers.parsed import Parsed


class _Format(NamedTuple):
    module: str  # Imported on first use, since a search needs none of the parser libraries.
    mime_types: tuple[str, ...]
    extensions: tuple[str, ...]


_FORMATS = (
    _Format("plain", ("text/plain",), (".txt", ".text", ".log", ".rst")),
    _Format("markdown", ("text/markdown", "text/x-markdown"), (".md", ".markdown")),
    _Format("html", ("text/html", "application/xhtml+xml"), (".html", ".htm", ".xhtml")),
    _Format("pdf", ("application/pdf",), (".pdf",)),
)


def mime_type_of(file_name: str) -> str | None:
    """The type that a file's extension stands for, if there is a parser for it."""
    extension = PurePath(file_name).suffix.lower()
    return next((form.mime_types[0] for form in _FORMATS if extension in form.extensions), None)


def parse(data: bytes, mime_type: str) -> Parsed:
    """Raises UnreadableError if the type has no parser, or the data is not of that type."""
    essence = mime_type.partition(";")[0].strip().lower()
    for form in _FORMATS:
        if essence in form.mime_types:
            parsed: Parsed = import_module(f"{__name__}.{form.module}").parse(data)
            return parsed
    known = ", ".join(form.mime_types[0] for form in _FORMATS)
    raise UnreadableError(f"There is no parser for the mime_type {quoted(mime_type)}. Use one of: {known}.")
