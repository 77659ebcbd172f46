"""In every format of workbook, what is hidden is left out and reported, unless it is asked for."""

import io
import re
import struct
import zipfile
from pathlib import Path

import pytest
import xlsxwriter

from citewell_indexer.parsers import sheets
from citewell_indexer.parsers.parsed import Options
from tests.helpers.drive import packed

# From B2 on. Row 3 and column C are hidden, as are an empty row and column, and the sheet before this one.
ROWS = [["City", "Cost", "Limit"], ["Bergen", "90", "150"], ["Oslo", "120", "200"]]


def xlsx(state="hide", far=False):
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        pay, sheet = book.add_worksheet("Pay"), book.add_worksheet("Limits")
        pay.write("A1", "Bonus")
        sheet.activate()
        getattr(pay, state)()
        for number, row in enumerate(ROWS, 1):
            sheet.write_row(number, 1, row)
        for row, column in (2, 2), (7, 9):
            sheet.set_row(row, options={"hidden": True})
            sheet.set_column(column, column, 9, options={"hidden": True})
        if far:
            sheet.write("XFD1048576", " ")
    return file.getvalue()


def rewritten(data, pattern, replacement):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        return packed({own: re.sub(pattern, replacement, archive.read(own)) for own in archive.namelist()})


def xls():
    return Path(__file__).with_name("files").joinpath("hidden.xls").read_bytes()  # Written by xlwt.


def ods():
    def row(cells, attributes=""):
        text = '<table:table-cell office:value-type="string"><text:p>{}</text:p></table:table-cell>'
        cells = "".join(map(text.format, cells))
        return f"<table:table-row {attributes}><table:table-cell/>{cells}</table:table-row>"

    hide, names = 'table:visibility="collapse"', ("office", "style", "table", "text")
    spaces = " ".join(f'xmlns:{own}="urn:oasis:names:tc:opendocument:xmlns:{own}:1.0"' for own in names)
    content = f"""<office:document-content {spaces}><office:automatic-styles>
        <style:style style:name="off" style:family="table"><style:table-properties table:display="false"/>
        </style:style></office:automatic-styles><office:body><office:spreadsheet>
        <table:table table:name="Pay" table:style-name="off">{row(["Bonus"])}</table:table>
        <table:table table:name="Limits"><table:table-column table:number-columns-repeated="2"/>
        <table:table-column-group><table:table-column {hide}/></table:table-column-group>
        <table:table-column/><table:table-column {hide} table:number-columns-repeated="16000"/>
        {row([])}{row(ROWS[0])}{row(ROWS[1], 'table:visibility="filter"')}{row(ROWS[2])}
        {row([], f'{hide} table:number-rows-repeated="1048000"')}
        </table:table></office:spreadsheet></office:body></office:document-content>"""
    kind = "application/vnd.oasis.opendocument.spreadsheet"
    return packed({"mimetype": kind, "META-INF/manifest.xml": "<manifest/>", "content.xml": content})


def xlsb():
    def record(kind, data=b""):
        return bytes([kind & 0x7F | 0x80, kind >> 7] if kind > 0x7F else [kind]) + bytes([len(data)]) + data

    def text(value):
        return struct.pack("<I", len(value)) + value.encode("utf-16-le")

    def sheet(rows):
        columns = record(390) + record(60, struct.pack("<4IH", 2, 2, 2000, 0, 1)) + record(391)
        data = record(129) + record(148, struct.pack("<4I", 1, len(rows), 1, 3)) + columns + record(145)
        for number, row in enumerate(rows, 1):
            data += record(0, struct.pack("<2IH3BI", number, 0, 300, 0, 0x10 * (number == 2), 0, 0))
            data += b"".join(record(6, struct.pack("<2I", n, 0) + text(own)) for n, own in enumerate(row, 1))
        return data + record(146) + record(130)

    def links(kind, **targets):
        kind = f"http://schemas.openxmlformats.org/officeDocument/2006/relationships/{kind}"
        own = "".join(f'<Relationship Id="{n}" Type="{kind}" Target="{to}"/>' for n, to in targets.items())
        return f"<Relationships>{own}</Relationships>"

    entries = (
        record(156, struct.pack("<2I", state, 1 + state) + text(link) + text(name))
        for state, link, name in [(1, "a", "Pay"), (0, "b", "Limits")]
    )
    return packed(
        {
            "_rels/.rels": links("officeDocument", a="xl/workbook.bin"),
            "xl/_rels/workbook.bin.rels": links("worksheet", a="worksheets/a.bin", b="worksheets/b.bin"),
            "xl/workbook.bin": record(143) + b"".join(entries) + record(144) + record(132),
            "xl/worksheets/a.bin": sheet([["Bonus"]]),
            "xl/worksheets/b.bin": sheet(ROWS),
        }
    )


WORKBOOKS = {
    "xlsx": xlsx,
    "very hidden": lambda: xlsx("very_hidden"),
    "sparse": lambda: xlsx(far=True),
    "true": lambda: rewritten(xlsx(), rb'hidden="1"', b"hidden='true'"),
    "no size": lambda: rewritten(
        rewritten(xlsx(), rb'(<row [^>]*)hidden="1"', rb'\1ht="0"'),
        rb'width="[\d.]+" hidden="1"',
        b'width="0"',
    ),
    "xls": xls,
    "ods": ods,
    "xlsb": xlsb,
}


@pytest.mark.parametrize("kind", WORKBOOKS)
def test_what_is_hidden_is_left_out_unless_asked_for(kind):
    parsed = sheets.parse(data := WORKBOOKS[kind]())
    assert parsed.text == "Limits\n\nCity | Limit\nOslo | 200"
    assert parsed.notes == (
        "What is hidden was left out: the sheet 'Pay'; 1 row and 1 column of 'Limits'. "
        "To have it indexed, unhide it or use --include-hidden.",
    )
    whole = sheets.parse(data, Options(include_hidden=True))
    assert whole.text == "Pay\n\nBonus\n\nLimits\n\n" + "\n".join(map(" | ".join, ROWS))
    assert whole.notes == ()
