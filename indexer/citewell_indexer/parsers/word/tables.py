"""Telling a table of data from page layout, and finding its header."""

from collections.abc import Iterator

from citewell_indexer.parsers.grid import is_header, names_figures
from citewell_indexer.parsers.office.package import Element
from citewell_indexer.parsers.word.markup import W, child, contents, is_on
from citewell_indexer.parsers.word.runs import is_bold

_LONGEST_CELL = 2000  # Characters. A longer one is a column of the page.


def is_layout(rows: list[Element]) -> bool:
    """Whether a table only arranges the page: it is a frame, or its cells hold whole sections."""
    if any(is_on(row, "trPr", "tblHeader") for row in rows[:1]):
        return False
    if all(len(list(cells_of(row))) < 2 for row in rows):
        return True
    return len(rows) < 4 and any(
        sum(len(text.text or "") for text in cell.iter(f"{W}t")) > _LONGEST_CELL
        for row in rows
        for cell in cells_of(row)
    )


def header_positions(rows: list[tuple[Element, list[str]]]) -> range:
    """The rows that Word repeats on each page, or else the first under any title, if it looks the part."""
    marked = next((n for n, (row, _) in enumerate(rows) if not is_on(row, "trPr", "tblHeader")), 1)
    if marked:
        return range(marked)
    first = next((n for n, (_, cells) in enumerate(rows[:3]) if len(cells) > 1), 0)
    if first + 1 >= len(rows):
        return range(0)
    (row, cells), (next_row, below) = rows[first : first + 2]
    # Two columns of plain words are as likely to be labels with their values.
    stands_out = len(cells) > 2 or (is_bold(row) and not is_bold(next_row)) or names_figures(cells, below)
    return range(first, first + (stands_out and is_header(cells, below)))


def rows_of(table: Element) -> Iterator[Element]:
    return (row for row in contents(table) if row.tag == f"{W}tr" and child(row, "trPr", "del") is None)


def cells_of(row: Element) -> Iterator[Element]:
    return (cell for cell in contents(row) if cell.tag == f"{W}tc")
