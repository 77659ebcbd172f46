"""From pages to one text, with notes on the pages that gave none."""

from itertools import groupby

from citewell_indexer.parsers import ocr
from citewell_indexer.parsers.parsed import Parsed, TextBuilder
from citewell_indexer.parsers.pdf.blocks import blocks_of, heading_levels
from citewell_indexer.parsers.pdf.geometry import body_style
from citewell_indexer.parsers.pdf.hyphens import Joiner
from citewell_indexer.parsers.pdf.margins import without_running_text
from citewell_indexer.parsers.pdf.pages import Fault, Page
from citewell_indexer.text.spans import Kind

_NOTES = {
    Fault.IMAGE: f"No text was read from the images on {{}}. {ocr.REMEDY}",
    Fault.GARBLED: "No text was read from {}, where the fonts do not say which letters they draw. "
    + ocr.REMEDY,
    Fault.ILLEGIBLE: "Little or no text was recognised on {}. If there is more, it is blurred, handwritten "
    "or in an unsupported script: add a text layer with a scanning program, and index the file again.",
    Fault.DAMAGED: "No text was read from {}, where the file is damaged. Export or download the PDF again.",
}


def lay_out(pages: list[Page]) -> Parsed:
    """The title is the first heading."""
    builder, notes = TextBuilder(), _notes(pages)
    runs = [run for page in pages for run in page.runs]
    if not runs:
        return builder.build(notes=notes)
    body, joiner = body_style(runs), Joiner(run.text for run in runs)
    drafts = [draft for page in without_running_text(pages, body) for draft in blocks_of(page, body, joiner)]
    levels = heading_levels(drafts)
    for draft in drafts:
        if draft.kind in (Kind.TABLE_ROW, Kind.TABLE_HEADER):
            builder.add_row(draft.texts, header=draft.kind is Kind.TABLE_HEADER, page=draft.page)
        else:
            level = levels[draft.style] if draft.kind is Kind.HEADING else 0
            builder.add(draft.texts[0], draft.kind, page=draft.page, level=level)
    return builder.build(next((draft.texts[0] for draft in drafts if draft.kind is Kind.HEADING), ""), notes)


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
