"""PDF, which records where each letter is drawn and leaves the structure to be inferred.

`pages` reads runs of text with their positions, `margins` drops running headers and footers, `columns`
puts the rest in reading order, `tables` finds rows, and `blocks` makes paragraphs and headings.
"""

import re
from itertools import groupby

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.parsed import DEFAULTS, Options, Parsed, TextBuilder
from citewell_indexer.parsers.pdf.blocks import blocks_of, heading_levels
from citewell_indexer.parsers.pdf.geometry import body_style
from citewell_indexer.parsers.pdf.hyphens import Joiner
from citewell_indexer.parsers.pdf.margins import without_running_text
from citewell_indexer.parsers.pdf.pages import Fault, Page, read_pages
from citewell_indexer.text.spans import Kind

# What authoring programs put in the title when nobody has: a file name, a path, an id or a default.
_JUNK_TITLE = re.compile(
    r"^Microsoft \w+ - |\.(?:docx?|dvi|html?|indd|od[pst]|pdf|pptx?|ps|qx[dp]|rtf|tex|tmp|txt|xlsx?)$"
    r"|^(?:[a-z]:\\|\\\\|/|\w+://|about:)|^[\W\d_]*$|^[\da-f-]{16,}$"
    r"|^\W*(?:untitled(?: \w+)?|unknown|unspecified|anonymous|none|no title|title|do[ck]ument|book"
    r"|sheet|slide|layout|print|(?:powerpoint )?presentation)[\W\d]*$",
    re.IGNORECASE,
)
_NOTES = {
    Fault.IMAGE: "No text was read from the images on {}. "
    "To search them, add a text layer with a scanning program and index the file again.",
    Fault.GARBLED: "No text was read from {}, where the fonts do not say which letters they draw. "
    "Export the PDF again from its source.",
    Fault.DAMAGED: "No text was read from {}, where the file is damaged. Export or download the PDF again.",
}


def parse(data: bytes, options: Options = DEFAULTS) -> Parsed:
    title, pages = read_pages(data)
    runs = [run for page in pages for run in page.runs]
    if not runs:
        raise _no_text(pages)
    body, joiner = body_style(runs), Joiner(run.text for run in runs)
    drafts = [draft for page in without_running_text(pages, body) for draft in blocks_of(page, body, joiner)]
    levels = heading_levels(drafts)
    builder = TextBuilder()
    for draft in drafts:
        if draft.kind in (Kind.TABLE_ROW, Kind.TABLE_HEADER):
            builder.add_row(draft.texts, header=draft.kind is Kind.TABLE_HEADER, page=draft.page)
        else:
            level = levels[draft.style] if draft.kind is Kind.HEADING else 0
            builder.add(draft.texts[0], draft.kind, page=draft.page, level=level)
    if _JUNK_TITLE.search(title.strip()):
        title = next((draft.texts[0] for draft in drafts if draft.kind is Kind.HEADING), "")
    return builder.build(title, _notes(pages))


def _no_text(pages: list[Page]) -> UnreadableError:
    if any(page.fault in (Fault.GARBLED, Fault.DAMAGED) for page in pages):
        return UnreadableError(" ".join(_notes(pages)))
    cause = "it looks scanned" if any(page.fault for page in pages) else "it looks scanned, or is blank"
    return UnreadableError(
        f"The PDF has no text: {cause}. Add a text layer with a scanning program, "
        "or index the document that it was made from."
    )


def _notes(pages: list[Page]) -> list[str]:
    numbers = {fault: [page.number for page in pages if page.fault is fault] for fault in _NOTES}
    return [_NOTES[fault].format(_page_list(found)) for fault, found in numbers.items() if found]


def _page_list(numbers: list[int]) -> str:
    """For example, "pages 2, 5-9"."""
    ranges = []
    for _, pairs in groupby(enumerate(numbers), lambda pair: pair[1] - pair[0]):
        first, *rest = (number for _, number in pairs)
        ranges.append(f"{first}-{rest[-1]}" if rest else str(first))
    return f"{'page' if len(numbers) == 1 else 'pages'} {', '.join(ranges)}"
