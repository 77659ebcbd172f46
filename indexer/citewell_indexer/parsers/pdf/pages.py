"""Opening a PDF and reading its pages. Every call into PDFium is made under this module's lock."""

import ctypes
import threading
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass, field
from enum import Enum, auto
from functools import partial
from typing import TYPE_CHECKING

import pypdfium2 as pdfium

from citewell_indexer.errors import LockedError, UnreadableError
from citewell_indexer.parsers.inline import Struck
from citewell_indexer.parsers.pdf.annotations import Annotations, Remark, annotations_on, files_on
from citewell_indexer.parsers.pdf.characters import Characters
from citewell_indexer.parsers.pdf.drawings import Drawing
from citewell_indexer.parsers.pdf.footnotes import with_marks_named
from citewell_indexer.parsers.pdf.forms import with_entries
from citewell_indexer.parsers.pdf.geometry import Box, Ruling, Run, turned, turned_box
from citewell_indexer.parsers.pdf.ligatures import Ligatures
from citewell_indexer.parsers.pdf.runs import runs_of
from citewell_indexer.parsers.pdf.words import WordReader

if TYPE_CHECKING:
    from PIL.Image import Image

# PDFium is not thread-safe, even across documents. The lock is taken page by page, so that a long file does
# not hold up a short one, and everything is closed under it, so that the garbage collector has nothing to do.
_LOCK = threading.Lock()
_STAMP_LENGTH = 100  # Characters that a scanner or a fax machine may add to a page.
_LARGE_PICTURE = 0.2  # Of the page.
_OUTLINES = 50  # With this many shapes and no text, the letters have been turned into drawings.


class Fault(Enum):
    IMAGE = auto()
    GARBLED = auto()
    ILLEGIBLE = auto()
    DAMAGED = auto()


class Omission(Enum):
    """What is left out of a page that was otherwise read."""

    STRUCK = auto()
    LETTERS = auto()
    MEDIA = auto()
    PICTURE = auto()


@dataclass(frozen=True)
class Page:
    number: int
    runs: list[Run]
    fault: Fault | None = None
    angle: int = 0  # That of most of the text. The edges are measured as it is.
    top: float = 0
    bottom: float = 0
    ruling: Ruling = field(default_factory=lambda: Ruling([], []))
    typed: tuple[str, ...] = ()  # Text that was typed on top of it, outside any of its lines.
    remarks: tuple[Remark, ...] = ()
    omissions: frozenset[Omission] = frozenset()


class Document:
    def __init__(self, data: bytes, passwords: tuple[str, ...]) -> None:
        with _LOCK:
            self._pdf, password = _open(data, passwords)
            self._count = len(self._pdf)
            self.is_xfa = self._pdf.get_formtype() == pdfium.raw.FORMTYPE_XFA_FULL
        self._ligatures = Ligatures(data, password)
        self._files: list[pdfium.PdfAttachment] = []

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
                    pages.append(self._page(index))
                except pdfium.PdfiumError:
                    pages.append(Page(index + 1, [], Fault.DAMAGED))
        return pages

    def files(self, most_bytes: int) -> Iterator[tuple[str, bytes | UnreadableError]]:
        """The name and content of each file that is attached to the document, or to a page that was read."""
        with _LOCK:
            count = self._pdf.count_attachments()
            listed = filter(None, (pdfium.raw.FPDFDoc_GetAttachment(self._pdf, at) for at in range(count)))
            files = [pdfium.PdfAttachment(handle, self._pdf) for handle in listed] + self._files
        for file in files:
            with _LOCK:
                name, content = _name(file), _content(file, most_bytes)
            most_bytes -= len(content) if isinstance(content, bytes) else 0
            yield name, content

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

    def _page(self, index: int) -> Page:
        with closing(self._pdf[index]) as page:
            self._files += (pdfium.PdfAttachment(handle, self._pdf) for handle in files_on(page))
            annotations = annotations_on(page)
            if not annotations.has_appearances:
                return _read_page(page, index, annotations, self._ligatures)
            # This makes the values in form fields part of the page, from when it is next opened.
            page.set_mediabox(*page.get_bbox())  # Flattening takes an inherited size for US Letter.
            pdfium.raw.FPDFPage_Flatten(page, pdfium.raw.FLAT_NORMALDISPLAY)
        with closing(self._pdf[index]) as page:
            return _read_page(page, index, annotations, self._ligatures)


def _open(data: bytes, passwords: tuple[str, ...]) -> tuple[pdfium.PdfDocument, str | None]:
    for password in (None, *passwords):
        try:
            return pdfium.PdfDocument(data, password), password
        except pdfium.PdfiumError as error:
            if b"%PDF-" not in data[:1024]:
                message = "The content is not a PDF. Give it the extension of its real format."
            elif error.err_code == pdfium.raw.FPDF_ERR_PASSWORD:
                continue
            elif error.err_code == pdfium.raw.FPDF_ERR_SECURITY:
                message = "The PDF is under rights management. Save a copy without it, and index that."
            else:
                message = "The PDF is damaged or incomplete. Export or download it again."
            raise UnreadableError(message) from error
    tried = ", and no password given opens it" if passwords else ""
    raise LockedError(f"The PDF is password-protected{tried}. Pass its password with --password.")


def _name(file: pdfium.PdfAttachment) -> str:
    try:
        name: str = file.get_name()
    except UnicodeDecodeError:
        name = ""
    return name.replace("\\", "/").rpartition("/")[2] or "Attachment"


def _content(file: pdfium.PdfAttachment, most_bytes: int) -> bytes | UnreadableError:
    length = ctypes.c_ulong()
    if not pdfium.raw.FPDFAttachment_GetFile(file, None, 0, length) or not length.value:
        return UnreadableError("It is empty, or only linked to. Index the file itself.")
    if length.value > most_bytes:
        return UnreadableError("The PDF's attachments are too large. Save them, and index the files.")
    content = ctypes.create_string_buffer(length.value)
    pdfium.raw.FPDFAttachment_GetFile(file, content, length.value, length)
    return content.raw


def _read_page(page: pdfium.PdfPage, index: int, annotations: Annotations, ligatures: Ligatures) -> Page:
    drawing = Drawing(page.raw)
    with closing(page.get_textpage()) as text_page:
        characters = Characters(text_page.raw, partial(ligatures.letters, index))
        reader = WordReader(characters, drawing, annotations.struck_out)
        lines = [] if characters.is_garbled else list(reader.lines())
        runs = with_marks_named(runs_of(lines, characters, drawing))
    is_struck = any(word.kind is Struck for line in lines for word in line.words)
    is_picture = not is_struck and _is_picture(page, sum(len(run.text) for run in runs))
    angle = _usual_angle(runs)
    typed = [(turned_box(box, angle), text) for box, text in annotations.typed]
    runs, apart = with_entries(runs, typed, drawing.shapes(angle), angle)
    left, bottom, right, top = page.get_bbox()
    top, bottom = sorted((turned(left, top, angle)[1], turned(right, bottom, angle)[1]))
    omitted = {
        Omission.STRUCK: is_struck,
        Omission.LETTERS: characters.lacks_letters,
        Omission.MEDIA: annotations.has_media,
        Omission.PICTURE: not (is_picture or characters.is_garbled)
        and any(_is_unread(turned_box(box, angle), runs, page) for box in drawing.pictures),
    }
    return Page(
        index + 1,
        runs,
        Fault.GARBLED if characters.is_garbled else Fault.IMAGE if is_picture else None,
        angle,
        top,
        bottom,
        drawing.ruling(angle),
        tuple(apart),
        tuple(annotations.remarks),
        frozenset(omission for omission, applies in omitted.items() if applies),
    )


def _usual_angle(runs: Iterable[Run]) -> int:
    lengths: Counter[int] = Counter()
    for run in runs:
        lengths[run.angle] += len(run.text)
    return max(lengths, key=lengths.__getitem__, default=0)


def _is_unread(picture: Box, runs: list[Run], page: pdfium.PdfPage) -> bool:
    """A small picture is a logo or an icon. One with text on it is a background, or has been recognised."""
    left, top, right, bottom = picture
    if (right - left) * (bottom - top) < _LARGE_PICTURE * page.get_width() * page.get_height():
        return False
    return not any(left < run.centre < right and top < run.middle < bottom for run in runs)


def _is_picture(page: pdfium.PdfPage, text_length: int) -> bool:
    if text_length > _STAMP_LENGTH:
        return False
    images = list(page.get_objects([pdfium.raw.FPDF_PAGEOBJ_IMAGE]))
    if not text_length:
        return bool(images) or sum(1 for _ in page.get_objects()) >= _OUTLINES
    bounds = (image.get_bounds() for image in images)
    area = sum((right - left) * (top - bottom) for left, bottom, right, top in bounds)
    return bool(area > 0.5 * page.get_width() * page.get_height())
