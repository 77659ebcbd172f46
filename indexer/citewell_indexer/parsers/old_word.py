"""DOC, RTF and ODT, through LibreOffice. What is named .doc is often a web page, which needs none."""

from citewell_indexer import parsers
from citewell_indexer.parsers import word
from citewell_indexer.parsers.office.libreoffice import convert
from citewell_indexer.parsers.office.package import ZIP_SIGNATURE, Package, damaged, reading
from citewell_indexer.parsers.office.protection import OLE_SIGNATURE, unlocked
from citewell_indexer.parsers.office.sniffing import is_office_xml, is_open_document, web_type
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed

_WHAT = "a Word document"


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    data = unlocked(data, options)
    if data.startswith(OLE_SIGNATURE):
        data = convert(data, "MS Word 97", "docx")
    elif data.startswith(ZIP_SIGNATURE):
        with reading(_WHAT):
            if is_open_document(Package(data, options)):
                data = convert(data, "writer8", "docx")
    elif b"{\\rtf" in data[:16]:
        data = convert(data[data.index(b"{") :], "Rich Text Format", "docx")
    elif is_office_xml(data):
        data = convert(data, "MS Word 2003 XML", "docx")
    elif mime_type := web_type(data):
        return parsers.parse(data, mime_type, options)
    else:
        raise damaged(_WHAT)
    return word.parse(data, options)
