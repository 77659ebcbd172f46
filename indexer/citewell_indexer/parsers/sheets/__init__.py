"""XLSX, XLSB, XLS and ODS: each sheet under its name, with the values that its cells last had."""

from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

from citewell_indexer import parsers
from citewell_indexer.errors import quoted
from citewell_indexer.parsers.grid import add_grid
from citewell_indexer.parsers.office.libreoffice import convert
from citewell_indexer.parsers.office.package import ZIP_SIGNATURE, Package, damaged, reading
from citewell_indexer.parsers.office.properties import Properties, cleaned
from citewell_indexer.parsers.office.protection import OLE_SIGNATURE, unlocked
from citewell_indexer.parsers.office.sniffing import is_office_xml, is_open_document, web_type
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed, TextBuilder
from citewell_indexer.parsers.sheets.cells import rows_of
from citewell_indexer.parsers.sheets.xlsx import Survey, surveyed
from citewell_indexer.text.spans import Kind

_WHAT = "a workbook"


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    data = unlocked(data, options)
    if is_office_xml(data):
        data = convert(data, "MS Excel 2003 XML Orcus", "xlsx")
    elif not data.startswith((ZIP_SIGNATURE, OLE_SIGNATURE)):
        # Exports are named .xls so that Excel opens them, whatever they are.
        return parsers.parse(data, web_type(data) or "text/csv", options)
    with reading(_WHAT):
        surveys: dict[str, Survey] = {}
        import_filter = None
        if data.startswith(ZIP_SIGNATURE):
            package = Package(data, options)
            if is_open_document(package):
                import_filter = "calc8"
            elif package.main.endswith(".bin"):
                import_filter = "Calc MS Excel 2007 Binary"
            else:
                closed_up, surveys = surveyed(package)
                data = closed_up or data
        try:
            return _read(CalamineWorkbook.from_filelike(BytesIO(data)), surveys)
        except CalamineError as error:
            if import_filter is None:
                raise damaged(_WHAT) from error
        except BaseException as error:
            # A panic in Rust is not an Exception, and its class cannot be imported.
            if type(error).__name__ == "PanicException":
                raise damaged(_WHAT) from error
            raise
    # calamine refuses cells that are far apart, and only as XLSX can they be closed up.
    return parse(convert(data, import_filter, "xlsx"), options)


def _read(workbook: CalamineWorkbook, surveys: dict[str, Survey]) -> Parsed:
    builder, notes = TextBuilder(), []
    for name in (one.name for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet):
        sheet, (formats, uncalculated) = workbook.get_sheet_by_name(name), surveys.get(name, Survey({}, 0))
        if sheet.start is not None:
            builder.add(name, Kind.HEADING, level=1)
            add_grid(builder, rows_of(sheet, formats))
        if uncalculated:
            notes.append(
                f"The sheet {quoted(name)} has no saved result for {uncalculated:,} of its formulas. "
                "Open the workbook in a spreadsheet program and save it again."
            )
    title, author, date = _properties(workbook)
    return builder.build(title, notes, author=author, date=date)


def _properties(workbook: CalamineWorkbook) -> Properties:
    try:
        found = workbook.workbook_properties
    except CalamineError:
        return Properties()
    times = (time.isoformat() for time in (found.created, found.modified) if time)
    return cleaned(found.title, found.creator, *times)
