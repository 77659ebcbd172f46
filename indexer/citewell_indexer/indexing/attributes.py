"""What a document can be filtered by: its own fields, and what Citewell knows of every file."""

from itertools import accumulate
from pathlib import PurePosixPath

from citewell_indexer.domain.documents import Document
from citewell_indexer.domain.filters import Attributes, Filter, OneOf, Value, shortened
from citewell_indexer.domain.schema import Field
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.parsers import extension_of
from citewell_indexer.text.times import period

DOCUMENT_ID = "document_id"
_NAMES = "\0names"  # An attribute that lists the fields which a document has, indexable or not.
_OF_FILES = {
    "title": Field("string"),
    "file_type": Field("string"),
    "folder": Field("string", repeated=True),
    "author": Field("string"),
    "modified_time": Field("datetime"),
}


def fields_of(store: DataStore) -> dict[str, Field]:
    """A field of the schema takes the place of a built-in one, but never of the id."""
    built_in = _OF_FILES if store.config.content_required else {}
    return {**built_in, **store.schema.coordinates, **store.schema.fields, DOCUMENT_ID: Field("string")}


def attributes_of(document: Document) -> Attributes:
    known: dict[str, list[Value]] = {}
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
    for name in list(known):
        if name in schema.fields and schema.fields[name].type != _OF_FILES[name].type:
            del known[name]
    return known | schema.attributes(document.all_fields or {}) | {DOCUMENT_ID: [document.id]}


def indexed_attributes(document: Document) -> Attributes:
    """With what `having` looks for."""
    attributes = attributes_of(document)
    names = {name for name, values in attributes.items() if values.count("") < len(values)}
    names |= document.store.schema.names_in(document.all_fields or {})
    return {**attributes, _NAMES: sorted(map(shortened, names))}


def having(name: str) -> Filter:
    """The documents with a value in this field, even if it is one that cannot be tested."""
    return OneOf(_NAMES, frozenset([shortened(name)]))
