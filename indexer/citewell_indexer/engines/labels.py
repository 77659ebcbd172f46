"""A row's attributes and readers as plain terms, so that no engine needs a field for each."""

import hashlib
import struct
from functools import lru_cache

from citewell_indexer.domain.acl import NOBODY
from citewell_indexer.domain.filters import Value
from citewell_indexer.engines.protocol import Entry

FURTHER_ENTRY = "s"  # Before the number of each entry of a document's readers but the first.
_MAGNITUDE = (1 << 63) - 1


def labels_of(entry: Entry) -> list[str]:
    labels = []
    for field, values in entry.attributes.items():
        if values:
            labels.append(column(field))
        for value in values:
            labels.append(label(field, value))
    for slot, principals in enumerate(entry.readers or NOBODY):
        if slot:
            labels.append(entry_label(slot))
        for principal in principals:
            labels.append(reader_label(slot, principal))
    return labels


@lru_cache(maxsize=4096, typed=True)
def label(field: str, value: Value) -> str:
    if isinstance(value, str):
        return value_prefix(field, numeric=False) + value
    return value_prefix(field, numeric=True) + str(sortable(value))


def entry_label(slot: int) -> str:
    return f"{FURTHER_ENTRY}{slot}"


def reader_label(slot: int, principal: str) -> str:
    return f"r{slot} {principal}"


@lru_cache(maxsize=4096)
def column(field: str) -> str:
    """A name of fixed length, which needs no escaping. It also labels the rows that have the field."""
    return "f" + hashlib.sha256(field.encode()).hexdigest()[:16]


def value_prefix(field: str, *, numeric: bool) -> str:
    return column(field) + ("#" if numeric else "=")


@lru_cache(maxsize=4096)
def sortable(number: float) -> int:
    """A signed 64-bit integer in the same order."""
    bits: int = struct.unpack("q", struct.pack("d", number + 0.0))[0]
    return bits if bits >= 0 else bits ^ _MAGNITUDE


def number_of(integer: int) -> float:
    """The inverse of `sortable`."""
    bits = integer if integer >= 0 else integer ^ _MAGNITUDE
    return float(struct.unpack("d", struct.pack("q", bits))[0])
