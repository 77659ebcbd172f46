"""Opening a PDF and reading its pages. Every call into PDFium is made under this module's lock."""

import threading
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto

import pypdfium2 as pdfium

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.pdf.geometry import Run
from citewell_indexer.parsers.pdf.runs import TextLayer, turned

# PDFium is not thread-safe, even across documents. The lock is taken page by page, so that a long file does
# not hold up a short one, and everything is closed under it, so that the garbage collector has nothing to do.
_LOCK = threading.Lock()
_STAMP_LENGTH = 100  # Characters that a scanner or a fax machine may add to a page.
_OUTLINES = 50  # With this many shapes and no text, the letters have been turned into drawings.


class Fault(Enum):
    IMAGE = auto()
    GARBLED = auto()
    DAMAGED = auto()


@dataclass(frozen=True)
class Page:
    number: int
    runs: list[Run]
    fault: Fault | None = None
    angle: int = 0  # That of most of the text. The edges are measured as it is.
    top: float = 0
    bottom: float = 0


def read_pages(data: bytes) -> tuple[str, list[Page]]:
    """The title in the metadata, and the pages."""
    with _LOCK:
        document = _open(data)
        count = len(document)
    try:
        pages = []
        for index in range(count):
            with _LOCK:
                pages.append(_read_page(document, index))
        with _LOCK:
            return _title(document), pages
    finally:
        with _LOCK:
            document.close()


def _open(data: bytes) -> pdfium.PdfDocument:
    try:
        return pdfium.PdfDocument(data)
    except pdfium.PdfiumError as error:
        if b"%PDF-" not in data[:1024]:
            message = "The content is not a PDF. Give it the extension or mime_type of its real format."
        elif error.err_code in (pdfium.raw.FPDF_ERR_PASSWORD, pdfium.raw.FPDF_ERR_SECURITY):
            message = "The PDF is password-protected. Save a copy without the protection, and index that."
        else:
            message = "The PDF is damaged or incomplete. Export or download it again."
        raise UnreadableError(message) from error


def _title(document: pdfium.PdfDocument) -> str:
    try:
        return str(document.get_metadata_value("Title"))
    except UnicodeDecodeError:
        return ""


def _read_page(document: pdfium.PdfDocument, index: int) -> Page:
    try:
        with closing(document[index]) as page, closing(page.get_textpage()) as text_page:
            layer = TextLayer(text_page.raw)
            if layer.is_garbled():
                return Page(index + 1, [], Fault.GARBLED)
            runs = layer.runs()
            lengths = dict.fromkeys((run.angle for run in runs), 0)
            for run in runs:
                lengths[run.angle] += len(run.text)
            angle = max(lengths, key=lengths.__getitem__, default=0)
            left, bottom, right, top = page.get_bbox()
            edges = sorted((turned(left, top, angle)[1], turned(right, bottom, angle)[1]))
            fault = Fault.IMAGE if _is_picture(page, sum(lengths.values())) else None
            return Page(index + 1, runs, fault, angle, *edges)
    except pdfium.PdfiumError:
        return Page(index + 1, [], Fault.DAMAGED)


def _is_picture(page: pdfium.PdfPage, text_length: int) -> bool:
    if text_length > _STAMP_LENGTH:
        return False
    images = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if not text_length:
        return bool(images) or sum(1 for _ in page.get_objects()) >= _OUTLINES
    bounds = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > 0.5 * page.get_width() * page.get_height())
