"""Makes a page of what is recognised in a picture, so that it is laid out like any other."""

import statistics
from dataclasses import replace

from citewell_indexer.parsers.ocr import Line, Reading
from citewell_indexer.parsers.pdf.geometry import Run, Style, lines_of
from citewell_indexer.parsers.pdf.pages import Fault, Page

_BOX_HEIGHT = 1.25  # In ems: the box around a line has a margin.
_LARGER = 1.4  # Boxes of one size of type differ by nearly this much, as their letters rise and descend.


def scanned_page(reading: Reading, number: int, size: float = 10) -> Page:
    """The page is scaled so that its usual type has the size given, which is that of the other pages."""
    fault = Fault.ILLEGIBLE if reading.is_partial else None
    if not reading.lines:
        return Page(number, [], fault)
    usual = statistics.median(line.height for line in reading.lines for _ in line.text)
    scale = size * _BOX_HEIGHT / usual

    def run(line: Line) -> Run:
        ratio = line.height / usual
        own = size * (round(2 * ratio) / 2 if ratio > _LARGER else 1)
        middle, margin = line.middle * scale, 0.1 * own
        left, right = line.left * scale + margin, line.right * scale - margin
        return Run(line.text, left, max(left, right), middle - own / 2, middle + own / 2, Style(own), 0)

    across = (found for line in lines_of(map(run, reading.lines)) for found in line)
    runs = [replace(found, order=order) for order, found in enumerate(across)]
    return Page(number, runs, fault, bottom=reading.height * scale)
