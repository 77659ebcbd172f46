"""PPT and ODP, through LibreOffice."""

from citewell_indexer.parsers import slides
from citewell_indexer.parsers.office.libreoffice import convert
from citewell_indexer.parsers.office.package import Package, reading
from citewell_indexer.parsers.office.protection import OLE_SIGNATURE, unlocked
from citewell_indexer.parsers.office.sniffing import is_open_document
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    data = unlocked(data, options)
    with reading("a presentation"):
        if data.startswith(OLE_SIGNATURE):
            data = convert(data, "MS PowerPoint 97", "pptx")
        elif is_open_document(Package(data, options)):
            data = convert(data, "impress8", "pptx")
    return slides.parse(data, options)
