"""What calamine does not tell about an XLSX sheet: formats, missing results, sparseness and hidden cells.

The XML is searched and not parsed, which would take several times as long as calamine's whole reading.
"""

import re
from io import BytesIO
from typing import NamedTuple
from zipfile import ZipFile

from citewell_indexer.parsers.office.numbers import format_spec
from citewell_indexer.parsers.office.package import Package, R
from citewell_indexer.parsers.sheets.hidden import Hidden, among

Formats = dict[int, dict[int, str]]  # By row and column, from 0.

_BUILT_IN_FORMATS = {"9": "0%", "10": "0.00%"}
_PREFIX = re.compile(rb"<(\w+:)worksheet\b")
_ADDRESS = re.compile(rb'<c\b([^>]*?) r="([A-Z]+)(\d+)"')
_ROW = re.compile(rb'<row\b[^>]*? r="(\d+)"')
_NO_RESULT = re.compile(rb"</f>\s*(?:<v ?/>|<v></v>)?\s*</c>")
_HIDING = re.compile(rb"""\s(?:hidden\s*=\s*["'](?:1|true)|(?:ht|width)\s*=\s*["']0(?:\.0*)?)["']""")
_ROW_OR_COLUMNS = re.compile(rb"<(row|col)(\s[^>]*|/)?>")
_NUMBER = re.compile(rb"""\s(r|min|max)\s*=\s*["'](\d+)""")
_SMALL_AREA = 1_000_000  # Cells.


class Survey(NamedTuple):
    formats: Formats
    uncalculated: int  # How many formulas have no result.
    hidden: Hidden


def surveyed(package: Package) -> tuple[bytes | None, dict[str, Survey]]:
    """A copy of the workbook with its sparse sheets closed up, if it has any, and a survey of each sheet."""
    workbook, links, codes = package.xml(package.main), package.links(package.main), _format_codes(package)
    recalculates = any(one.get("fullCalcOnLoad") in ("1", "true") for one in workbook.iter("{*}calcPr"))
    surveys, closed_up = {}, {}
    for sheet in workbook.iter("{*}sheet"):
        if (link := links.get(sheet.get(f"{R}id", ""))) is None:
            continue
        xml = package.read(link.part)
        if prefix := _PREFIX.search(xml, 0, 1000):
            xml = xml.replace(b"<" + prefix[1], b"<").replace(b"</" + prefix[1], b"</")
        hidden = _hidden(xml)
        if _is_sparse(xml):
            xml, hidden = _closed_up(xml, hidden)
            closed_up[link.part.lower()] = xml
        surveys[sheet.get("name", "")] = Survey(
            _formats(xml, codes), _uncalculated(xml, recalculates), hidden
        )
    if not closed_up:
        return None, surveys
    copy = BytesIO()
    with ZipFile(copy, "w") as archive:
        for name in package.zip.namelist():
            archive.writestr(name, closed_up.get(name.lower()) or package.zip.read(name))
    return copy.getvalue(), surveys


def _format_codes(package: Package) -> dict[bytes, str]:
    """The number formats that matter, by the index of the style that has them."""
    styles = package.linked_xml(package.main, "styles")
    custom = styles.iterfind("{*}numFmts/{*}numFmt")
    known = _BUILT_IN_FORMATS | {one.get("numFmtId", ""): one.get("formatCode", "") for one in custom}
    codes = (known.get(one.get("numFmtId", ""), "") for one in styles.iterfind("{*}cellXfs/{*}xf"))
    return {b"%d" % index: code for index, code in enumerate(codes) if format_spec(code)}


def _formats(xml: bytes, codes: dict[bytes, str]) -> Formats:
    formats: Formats = {}
    if codes:
        for style in re.finditer(rb' s="(%b)"[^>]*(?<!/)>' % b"|".join(codes), xml):
            if cell := _ADDRESS.match(xml, xml.rfind(b"<", 0, style.start())):
                formats.setdefault(int(cell[3]) - 1, {})[_column(cell[2])] = codes[style[1]]
    return formats


def _uncalculated(xml: bytes, recalculates: bool) -> int:
    # Some libraries store 0 for every result, and ask Excel to work out the real ones on opening.
    if recalculates and (zeros := xml.count(b"</f><v>0</v>")) and zeros == xml.count(b"</f>"):
        return zeros
    # A result of type "str" is text, which may well be empty.
    ends = (formula.start() for formula in _NO_RESULT.finditer(xml))
    return sum(b't="str"' not in xml[xml.rfind(b"<c", 0, end) : end] for end in ends)


def _hidden(xml: bytes) -> Hidden:
    hidden, row = Hidden(), 0
    may_hide = any(mark in xml for mark in (b"hidden", b'ht="0', b"ht='0", b'width="0', b"width='0"))
    for tag in _ROW_OR_COLUMNS.finditer(xml) if may_hide else ():
        numbers = dict(_NUMBER.findall(tag[0]))
        if tag[1] == b"row":
            row = int(numbers.get(b"r", row + 1))
            hidden.rows.extend([range(row - 1, row)] if _HIDING.search(tag[0]) else ())
        elif _HIDING.search(tag[0]):
            hidden.columns.append(range(int(numbers[b"min"]) - 1, int(numbers.get(b"max", numbers[b"min"]))))
    return hidden


def _is_sparse(xml: bytes) -> bool:
    """Whether the rectangle around the cells, all of which calamine keeps in memory, dwarfs the file."""
    last = _ROW.match(xml, max(xml.rfind(b"<row "), 0))
    widest = max(_SMALL_AREA, 2 * len(xml)) / (int(last[1]) or 1 if last else 1)
    # A column with one letter is among the first 26, with two among 702, and with three among 16,384.
    for columns, address in ((26, rb' r="[A-Z]'), (702, rb' r="[A-Z]{2}'), (16_384, rb' r="[A-Z]{3}')):
        if columns > widest:
            return bool(re.search(address, xml))
    return False


def _closed_up(xml: bytes, hidden: Hidden) -> tuple[bytes, Hidden]:
    """The sheet without its empty columns, and with one empty row for each run of them."""
    xml = re.sub(rb"<c [^>]*/>|<mergeCell [^>]*/>|<dimension [^>]*/>", b"", xml)
    cells = _ADDRESS.findall(xml)
    used = sorted({column for _, column, _ in cells}, key=_column)
    columns = {column: _letters(index) for index, column in enumerate(used)}
    rows, previous, number = {}, 0, 0
    for row in sorted({int(row) for _, _, row in cells}):
        number += min(row - previous, 2)
        rows[row], previous = number, row
    xml = _ADDRESS.sub(lambda cell: b'<c%b r="%b%d"' % (cell[1], columns[cell[2]], rows[int(cell[3])]), xml)
    hidden_rows, hidden_columns = among(hidden.rows, previous), among(hidden.columns, 16_384)
    return xml, Hidden(
        [range(new - 1, new) for old, new in rows.items() if old - 1 in hidden_rows],
        [range(new, new + 1) for new, old in enumerate(used) if _column(old) in hidden_columns],
    )


def _column(letters: bytes) -> int:
    number = 0
    for letter in letters:
        number = number * 26 + letter - ord("A") + 1
    return number - 1


def _letters(column: int) -> bytes:
    return (_letters(column // 26 - 1) if column >= 26 else b"") + bytes([ord("A") + column % 26])
