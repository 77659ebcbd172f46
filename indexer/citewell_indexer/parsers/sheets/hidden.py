"""The rows and columns that a sheet hides, which calamine does not tell. XLSX has them in `xlsx.py`."""

import struct
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from io import BytesIO

from lxml import etree

from citewell_indexer.parsers.office.package import Package

_TABLE = "{urn:oasis:names:tc:opendocument:xmlns:table:1.0}"
# The types of records in [MS-XLS] 2.3 and [MS-XLSB] 2.3.
_XLS_BEGIN, _XLS_END, _XLS_SHEET, _XLS_ROW, _XLS_COLUMNS = 0x809, 0x0A, 0x85, 0x208, 0x7D
_XLSB_ROW, _XLSB_COLUMNS, _XLSB_SHEET = 0, 60, 156


@dataclass(frozen=True)
class Hidden:
    """By number, from 0. One with no height or no width is hidden too."""

    rows: list[range] = field(default_factory=list)
    columns: list[range] = field(default_factory=list)


def among(runs: list[range], count: int) -> set[int]:
    """Those below `count`. A run may well reach the sheet's millionth row."""
    found, reach = set[int](), 0
    for run in sorted(runs, key=lambda run: run.start):
        found.update(range(max(run.start, reach), min(run.stop, count)))
        reach = max(reach, run.stop)
    return found


def in_ods(package: Package) -> list[Hidden]:
    """For each sheet, in order."""
    xml, sheets = package.read("content.xml"), list[Hidden]()
    if b":visibility" not in xml:
        return sheets
    table, row, column = (f"{_TABLE}table{part}" for part in ("", "-row", "-column"))
    depth, counts = 0, Counter[str]()
    for event, element in etree.iterparse(
        BytesIO(xml), ("start", "end"), tag=(table, row, column), resolve_entities=False, huge_tree=True
    ):
        if element.tag == table:
            depth += 1 if event == "start" else -1
            if event == "start" and depth == 1:
                sheets.append(Hidden())
                counts.clear()
        elif event == "end" and depth == 1:
            kind, runs = ("rows", sheets[-1].rows) if element.tag == row else ("columns", sheets[-1].columns)
            first = counts[kind]
            counts[kind] += int(element.get(f"{_TABLE}number-{kind}-repeated", "1"))
            if element.get(f"{_TABLE}visibility", "visible") != "visible":
                runs.append(range(first, counts[kind]))
            element.clear()
    return sheets


def in_xls(data: bytes) -> list[Hidden]:
    """For each sheet, in order."""
    import olefile

    with olefile.OleFileIO(BytesIO(data)) as container:
        stream = container.openstream("Workbook" if container.exists("Workbook") else "Book").read()
    sheets = []
    for start in [struct.unpack_from("<I", own)[0] for kind, own in _biff(stream, 0) if kind == _XLS_SHEET]:
        sheets.append(hidden := Hidden())
        for kind, record in _biff(stream, start):
            if kind == _XLS_ROW:
                number, flags = struct.unpack_from("<H10xB", record)
                hidden.rows.extend([range(number, number + 1)] if flags & 0x20 else ())
            elif kind == _XLS_COLUMNS:
                first, last, width, flags = struct.unpack_from("<3H2xB", record)
                hidden.columns.extend([range(first, last + 1)] if flags & 1 or not width else ())
    return sheets


def in_xlsb(package: Package) -> list[Hidden]:
    """For each sheet, in order."""
    links, sheets = package.links(package.main), []
    for entry in (own for kind, own in _biff12(package.read(package.main)) if kind == _XLSB_SHEET):
        (length,) = struct.unpack_from("<8xi", entry)
        link = links.get(entry[12 : 12 + 2 * length].decode("utf-16-le"))
        sheets.append(hidden := Hidden())
        for kind, record in _biff12(package.read(link.part) if link else b""):
            if kind == _XLSB_ROW:
                number, flags = struct.unpack_from("<I7xB", record)
                hidden.rows.extend([range(number, number + 1)] if flags & 0x10 else ())
            elif kind == _XLSB_COLUMNS:
                first, last, width, flags = struct.unpack_from("<3I4xB", record)
                hidden.columns.extend([range(first, last + 1)] if flags & 1 or not width else ())
    return sheets


def _biff(stream: bytes, at: int) -> Iterator[tuple[int, bytes]]:
    """The records of the substream that starts there. That of a chart may lie inside it."""
    depth = 0
    while at + 4 <= len(stream):
        kind, size = struct.unpack_from("<2H", stream, at)
        at += 4 + size
        if not (depth := depth + (kind == _XLS_BEGIN) - (kind == _XLS_END)):
            return
        yield kind, stream[at - size : at]


def _biff12(part: bytes) -> Iterator[tuple[int, bytes]]:
    at = 0
    while at < len(part):
        kind, at = _varint(part, at)
        size, at = _varint(part, at)
        at += size
        yield kind, part[at - size : at]


def _varint(data: bytes, at: int) -> tuple[int, int]:
    """Its value, and where it ends."""
    value = 0
    for place in range(4):
        value |= (data[at + place] & 0x7F) << 7 * place
        if data[at + place] < 0x80:
            break
    return value, at + place + 1
