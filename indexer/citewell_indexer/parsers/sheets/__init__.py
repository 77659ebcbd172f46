"""XLSX, XLSB, XLS and ODS: each sheet under its name, with the values that its cells last had."""

from io import BytesIO

from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from citewell_indexer import parsers
from citewell_indexer.errors import quoted
from citewell_indexer.parsers.grid import add_grid
from citewell_indexer.parsers.office.libreoffice import convert
from citewell_indexer.parsers.office.package import ZIP_SIGNATURE, Package, damaged, reading
from citewell_indexer.parsers.office.properties import Properties, cleaned
from citewell_indexer.parsers.office.protection import OLE_SIGNATURE, unlocked
from citewell_indexer.parsers.office.sniffing import is_office_xml, is_open_document, web_type
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed, TextBuilder, hidden_note
from citewell_indexer.parsers.sheets.cells import VisibleRows, rows_of
from citewell_indexer.parsers.sheets.hidden import Hidden, in_ods, in_xls, in_xlsb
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
        import_filter, hidden = None, list[Hidden]()
        if data.startswith(ZIP_SIGNATURE):
            package = Package(data, options)
            if is_open_document(package):
                import_filter, hidden = "calc8", in_ods(package)
            elif package.main.endswith(".bin"):
                import_filter, hidden = "Calc MS Excel 2007 Binary", in_xlsb(package)
            else:
                closed_up, surveys = surveyed(package)
                data = closed_up or data
        else:
            hidden = in_xls(data)
        try:
            workbook = CalamineWorkbook.from_filelike(BytesIO(data))
            surveys |= {
                name: Survey({}, 0, own) for name, own in zip(workbook.sheet_names, hidden, strict=False)
            }
            return _read(workbook, surveys, options)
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


def _read(workbook: CalamineWorkbook, surveys: dict[str, Survey], options: Options) -> Parsed:
    builder, notes, left_out = TextBuilder(), [], list[str]()
    for about in (one for one in workbook.sheets_metadata if one.typ == SheetTypeEnum.WorkSheet):
        name, sheet = about.name, workbook.get_sheet_by_name(about.name)
        if about.visible != SheetVisibleEnum.Visible and not options.include_hidden:
            left_out += [f"the sheet {quoted(name)}"] if sheet.start is not None else []
            continue
        formats, uncalculated, hidden = surveys.get(name, Survey({}, 0, Hidden()))
        if sheet.start is not None:
            visible = VisibleRows(sheet, Hidden() if options.include_hidden else hidden)
            builder.add(name, Kind.HEADING, level=1)
            add_grid(builder, visible.of(rows_of(sheet, formats)))
            left_out += [f"{visible.left_out()} of {quoted(name)}"] if visible.left_out() else []
        if uncalculated:
            notes.append(
                f"The sheet {quoted(name)} has no saved result for {uncalculated:,} of its formulas. "
                "Open the workbook in a spreadsheet program and save it again."
            )
    title, author, date = _properties(workbook)
    return builder.build(title, [*notes, *hidden_note(left_out)], author=author, date=date)


def _properties(workbook: CalamineWorkbook) -> Properties:
    try:
        found = workbook.workbook_properties
    except CalamineError:
        return Properties()
    times = (time.isoformat() for time in (found.created, found.modified) if time)
    return cleaned(found.title, found.creator, *times)
