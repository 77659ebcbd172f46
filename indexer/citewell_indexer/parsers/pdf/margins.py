"""Running headers and footers, page numbers, and stamps that repeat from page to page."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import replace
from itertools import pairwise

from citewell_indexer.parsers.pdf.geometry import Line, Run, Style, lines_of
from citewell_indexer.parsers.pdf.pages import Page

_MARGIN = 0.14  # Of the page's height.
_MOST_LINES = 3
_NUMBER = re.compile(r"\d{1,6}")
_PAGE_NUMBER = re.compile(
    r"[-–—\s]*(?:(?:[Pp]age|PAGE|[Pp]ágina|Seite|p\.|第)\s*)?"
    r"(?:(?!(?:19|20)\d\d)\d{1,4}|(?=[ivx])x{0,3}(?:ix|iv|v?i{0,3}))"
    r"(?:\s*(?:/|of|de|von|sur)\s*\d{1,4})?[-–—\s页頁]*"
)

_Key = tuple[str, int | None]


def without_running_text(pages: list[Page], body: Style) -> list[Page]:
    candidates = [list(_candidates(page, body)) for page in pages]
    seen: defaultdict[_Key, set[int]] = defaultdict(set)
    for page, runs in zip(pages, candidates, strict=True):
        for run in runs:
            for key in _keys(run, page):
                seen[key].add(page.number)
    result = []
    for page, runs in zip(pages, candidates, strict=True):
        running = {
            run.order
            for run in runs
            # Bold text on just two pages may be a heading that happens to recur.
            if any(
                len(seen[key]) >= (3 if run.style.bold and len(pages) > 2 else 2) for key in _keys(run, page)
            )
            or (run.angle == page.angle and _PAGE_NUMBER.fullmatch(run.text))
        }
        result.append(replace(page, runs=[run for run in page.runs if run.order not in running]))
    return result if any(page.runs for page in result) else pages


def _candidates(page: Page, body: Style) -> Iterator[Run]:
    upright = [run for run in page.runs if run.angle == page.angle]
    if not upright:
        return
    lines = lines_of(upright)
    margin = _MARGIN * (page.bottom - page.top)
    for line in _set_apart(lines, body) + _set_apart(lines[::-1], body):
        for run in line:
            in_margin = run.bottom < page.top + margin or run.top > page.bottom - margin
            # A heading can repeat too, but it is larger than the text.
            if in_margin and (run.style.size <= 1.15 * body.size or run.text.isdigit()):
                yield run
    # Watermarks are slanted, and printers' marks are beside the text. Upright labels within it are content.
    yield from (
        run for run in page.runs if run.angle != page.angle and (run.angle % 90 or len(run.text) > 20)
    )


def _set_apart(lines: list[Line], body: Style) -> list[Line]:
    """The first few lines, as far as the last wide gap among them."""
    count = 0
    for index, (line, following) in enumerate(pairwise(lines[: _MOST_LINES + 1]), 1):
        if max(following[0].top - line[0].bottom, line[0].top - following[0].bottom) > 0.9 * body.size:
            count = index
        if len(following) > 3:  # A table, whose header may repeat but is worth keeping.
            break
    if len(lines) == 1 and _PAGE_NUMBER.fullmatch(lines[0][0].text):
        return lines
    return lines[:count]


def _keys(run: Run, page: Page) -> Iterator[_Key]:
    """What must be the same on another page: the text, but for one number that goes up with the pages."""
    yield run.text, None
    if len(run.text) < 200:
        for number in _NUMBER.finditer(run.text):
            yield f"{run.text[: number.start()]}#{run.text[number.end() :]}", int(number[0]) - page.number
