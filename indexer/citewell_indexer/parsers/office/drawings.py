"""The text of shapes, charts and SmartArt, which documents and slides store in the same way (DrawingML)."""

from contextlib import suppress

from citewell_indexer.parsers.office.numbers import number_text
from citewell_indexer.parsers.office.package import Element, Package, R
from citewell_indexer.parsers.parsed import TextBuilder
from citewell_indexer.text.spans import Kind

A = "{http://schemas.openxmlformats.org/drawingml/2006/main}"
_C = "{http://schemas.openxmlformats.org/drawingml/2006/chart}"
_D = "{http://schemas.openxmlformats.org/drawingml/2006/diagram}"
GRAPHICS = (f"{_C}chart", f"{_D}relIds")

_BREAKS = (f"{A}br", f"{A}p")
_MOST_POINTS = 100  # More than that are a curve, which nobody looks up by its figures.


def text_of(element: Element) -> str:
    pieces = element.iter("{*}t", *_BREAKS)
    return "".join(" " if piece.tag in _BREAKS else piece.text or "" for piece in pieces).strip()


def add_graphic(
    builder: TextBuilder, package: Package, part: str, graphic: Element, page: int | None
) -> None:
    """Append the chart or the SmartArt that an element of `part` stands for."""
    link = package.links(part).get(graphic.get(f"{R}id") or graphic.get(f"{R}dm", ""))
    if link is None:
        return
    root = package.xml(link.part)
    for point in root.iter(f"{_D}t"):
        builder.add(" ".join(map(text_of, point.iter(f"{A}p"))), Kind.LIST_ITEM, page=page)
    for title in root.iter(f"{_C}title"):
        builder.add(text_of(title) or title.findtext(f".//{_C}v", ""), page=page)
    _add_series(builder, list(root.iter(f"{_C}ser")), page)


def _add_series(builder: TextBuilder, series: list[Element], page: int | None) -> None:
    """A chart's data, as a table with a row for each category."""
    if not series:
        return
    names = [one.findtext(f"{_C}tx//{_C}v", "") for one in series]
    categories = _points(series[0].find(f"{_C}cat"))
    if not 0 < len(categories) <= _MOST_POINTS:
        builder.add(", ".join(filter(None, names)), page=page)
        return
    columns = [_points(one.find(f"{_C}val")) for one in series]
    builder.add_row(["", *names], header=True, page=page)
    for index, category in categories.items():
        builder.add_row([category, *(column.get(index, "") for column in columns)], page=page)


def _points(data: Element | None) -> dict[str, str]:
    if data is None:
        return {}
    points: dict[str, str] = {}
    code = data.findtext(f".//{_C}formatCode")  # Only numbers have one.
    for point in data.iter(f"{_C}pt"):
        text = point.findtext(f"{_C}v", "")
        if code is not None:
            with suppress(ValueError, OverflowError):
                text = number_text(float(text), code)
        # Of categories in several levels, the innermost comes first.
        points.setdefault(point.get("idx", ""), text)
    return points
