"""What a document can be filtered by: its own fields, and what Citewell knows of every file."""

from itertools import accumulate
from pathlib import PurePosixPath

from citewell_indexer.filters import Attributes, Value, shortened
from citewell_indexer.parsers import extension_of
from citewell_indexer.records import DataStore, Document
from citewell_indexer.schema import Field
from citewell_indexer.text.times import period

DOCUMENT_ID = "document_id"
_OF_FILES = {
    "title": Field("string"),
    "file_type": Field("string"),
    "folder": Field("string", repeated=True),
    "author": Field("string"),
    "modified_time": Field("datetime"),
}


def fields_of(store: DataStore) -> dict[str, Field]:
    """A field of the schema takes the place of a built-in one."""
    built_in = _OF_FILES if store.config.content_required else {}
    return {DOCUMENT_ID: Field("string"), **built_in, **store.schema.fields}


def attributes_of(document: Document) -> Attributes:
    known: dict[str, list[Value]] = {DOCUMENT_ID: [document.id]}
    if document.mime_type:
        suffix = PurePosixPath(document.origin.name or document.uri).suffix.lower()
        steps = filter(None, document.origin.folder.split("/"))
        texts = {
            "title": [document.title],
            "file_type": [extension_of(document.mime_type, preferred=suffix).removeprefix(".")],
            "folder": list(accumulate(steps, "{}/{}".format)),
            "author": [document.author],
        }
        known |= {name: [shortened(text) for text in found if text] for name, found in texts.items()}
        if modified := period(document.origin.modified or document.date):
            known["modified_time"] = [float(modified[0])]
    schema = document.store.schema
    for name in known.keys() & schema.fields.keys():
        if schema.fields[name].type != _OF_FILES.get(name, Field("string")).type:
            del known[name]
    return known | schema.attributes(document.fields or {})
