"""PDF, which records where each letter is drawn and leaves the structure to be inferred.

`pages` reads runs of text with their positions, `margins` drops running headers and footers, `columns`
puts the rest in reading order, `tables` finds rows, and `blocks` makes paragraphs and headings.
`scans` gives runs for the pages that are pictures, and `layout` takes all pages through those steps.
"""

import re
from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

from citewell_indexer.errors import MissingToolError, UnreadableError
from citewell_indexer.parsers import ocr
from citewell_indexer.parsers.iso_dates import date_in
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed
from citewell_indexer.parsers.pdf.geometry import body_style
from citewell_indexer.parsers.pdf.layout import lay_out
from citewell_indexer.parsers.pdf.pages import Document, Fault, Page
from citewell_indexer.parsers.pdf.scans import scanned_page

# What authoring programs put in the title when nobody has: a file name, a path, an id or a default.
_JUNK_TITLE = re.compile(
    r"^Microsoft \w+ - |\.(?:docx?|dvi|html?|indd|od[pst]|pdf|pptx?|ps|qx[dp]|rtf|tex|tmp|txt|xlsx?)$"
    r"|^(?:[a-z]:\\|\\\\|/|\w+://|about:)|^[\W\d_]*$|^[\da-f-]{16,}$"
    r"|^\W*(?:untitled(?: \w+)?|unknown|unspecified|anonymous|none|no title|title|do[ck]ument|book"
    r"|sheet|slide|layout|print|(?:powerpoint )?presentation)[\W\d]*$",
    re.IGNORECASE,
)
_JUNK_AUTHOR = re.compile(r"\W*(?:unknown|anonymous|admin(?:istrator)?|owner|(?:[\w ]+ )?user)?\W*", re.I)
_NEED_OCR = (Fault.IMAGE, Fault.GARBLED)


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    with closing(Document(data, options.passwords)) as document:
        pages = document.pages()
        if any(page.fault in _NEED_OCR for page in pages) and ocr.is_installed():
            pages = list(_with_scans_read(document, pages))
        title, author, created = map(document.metadata, ("Title", "Author", "CreationDate"))
    parsed = lay_out(pages)
    if not parsed.blocks:
        raise _no_text({page.fault for page in pages}, " ".join(parsed.notes))
    return replace(
        parsed,
        title=parsed.title if _JUNK_TITLE.search(title) else title,
        author="" if _JUNK_AUTHOR.fullmatch(author) else author,
        date=date_in(created),
    )


def _with_scans_read(document: Document, pages: list[Page]) -> Iterator[Page]:
    runs = [run for page in pages for run in page.runs]
    size = body_style(runs).size if runs else 10
    for page in pages:
        if page.fault not in _NEED_OCR:
            yield page
            continue
        picture = document.picture(page.number, ocr.LONGEST_SIDE, with_text=page.fault is Fault.GARBLED)
        if picture is None:
            yield replace(page, fault=Fault.DAMAGED)
            continue
        # What little text the page has is exact, so it stays. A scanner may have read it from the picture.
        yield replace(page, fault=None)
        known = "".join(word for run in page.runs for word in run.text.split())
        reading = ocr.read(picture)
        lines = [
            line for line in reading.lines if len(line.text) < 4 or line.text.replace(" ", "") not in known
        ]
        yield scanned_page(reading._replace(lines=lines), page.number, size)


def _no_text(faults: set[Fault | None], notes: str) -> UnreadableError:
    if Fault.IMAGE in faults:
        return MissingToolError(f"The PDF has no text: it looks scanned. {ocr.REMEDY}")
    if Fault.GARBLED in faults:
        return MissingToolError(notes)
    return UnreadableError(
        notes
        or "The PDF has no text: its pages are blank or only pictures. Leave it out, or export it again."
    )
