"""Opening a PDF and reading its pages. Every call into PDFium is made under this module's lock."""

import threading
from contextlib import closing
from dataclasses import dataclass
from enum import Enum, auto
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from citewell_indexer.errors import LockedError, UnreadableError
from citewell_indexer.parsers.pdf.geometry import Run
from citewell_indexer.parsers.pdf.runs import TextLayer, turned

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium is not thread-safe, even across documents. The lock is taken page by page, so that a long file does
# not hold up a short one, and everything is closed under it, so that the garbage collector has nothing to do.
_LOCK = threading.Lock()
_STAMP_LENGTH = 100  # Characters that a scanner or a fax machine may add to a page.
_OUTLINES = 50  # With this many shapes and no text, the letters have been turned into drawings.


class Fault(Enum):
    IMAGE = auto()
    GARBLED = auto()
    ILLEGIBLE = auto()
    DAMAGED = auto()


@dataclass(frozen=True)
class Page:
    number: int
    runs: list[Run]
    fault: Fault | None = None
    angle: int = 0  # That of most of the text. The edges are measured as it is.
    top: float = 0
    bottom: float = 0


class Document:
    def __init__(self, data: bytes, passwords: tuple[str, ...]) -> None:
        with _LOCK:
            self._pdf = _open(data, passwords)
            self._count = len(self._pdf)
            self._is_form = self._pdf.get_formtype() != pdfium.raw.FORMTYPE_NONE

    def close(self) -> None:
        with _LOCK:
            self._pdf.close()

    def metadata(self, key: str) -> str:
        try:
            with _LOCK:
                return " ".join(self._pdf.get_metadata_value(key).replace("\0", "").split())
        except UnicodeDecodeError:
            return ""

    def pages(self) -> list[Page]:
        pages = []
        for index in range(self._count):
            with _LOCK:
                try:
                    if self._is_form:
                        _flatten(self._pdf, index)
                    pages.append(_read_page(self._pdf, index))
                except pdfium.PdfiumError:
                    pages.append(Page(index + 1, [], Fault.DAMAGED))
        return pages

    def picture(self, number: int, longest_side: int, *, with_text: bool) -> "Image | None":
        """The page as it is shown, unless it is too damaged."""
        try:
            with _LOCK, closing(self._pdf[number - 1]) as page:
                for text in () if with_text else page.get_objects([pdfium.raw.FPDF_PAGEOBJ_TEXT]):
                    pdfium.raw.FPDFTextObj_SetTextRenderMode(text, pdfium.raw.FPDF_TEXTRENDERMODE_INVISIBLE)
                with closing(page.render(scale=longest_side / max(*page.get_size(), 1))) as bitmap:
                    picture: Image = bitmap.to_pil().copy()  # The bitmap's memory is about to be freed.
                    return picture
        except (pdfium.PdfiumError, ValueError):
            return None


def _open(data: bytes, passwords: tuple[str, ...]) -> pdfium.PdfDocument:
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(data, password)
        except pdfium.PdfiumError as error:
            if b"%PDF-" not in data[:1024]:
                message = "The content is not a PDF. Give it the extension or mime_type of its real format."
            elif error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                continue
            elif error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
                message = "The PDF is under rights management. Save a copy without it, and index that."
            else:
                message = "The PDF is damaged or incomplete. Export or download it again."
            raise UnreadableError(message) from error
    tried = ", and no password given opens it" if passwords else ""
    raise LockedError(f"The PDF is password-protected{tried}. Pass its password with --password.")


def _flatten(document: pdfium.PdfDocument, index: int) -> None:
    """Makes the values in form fields part of the page, beside their labels, from when it is next opened."""
    with closing(document[index]) as page:
        page.set_mediabox(*page.get_bbox())  # Flattening takes an inherited size for US Letter.
        pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)


def _read_page(document: pdfium.PdfDocument, index: int) -> Page:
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


def _is_picture(page: pdfium.PdfPage, text_length: int) -> bool:
    if text_length > _STAMP_LENGTH:
        return False
    images = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if not text_length:
        return bool(images) or sum(1 for _ in page.get_objects()) >= _OUTLINES
    bounds = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > 0.5 * page.get_width() * page.get_height())
