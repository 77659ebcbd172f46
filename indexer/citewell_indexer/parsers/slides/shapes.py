"""The shapes on a slide in reading order. The file lists them from back to front, which says little."""

from collections.abc import Iterator
from typing import NamedTuple

from citewell_indexer.parsers.office.drawings import A, text_of
from citewell_indexer.parsers.office.package import MC, Element

P = "{http://schemas.openxmlformats.org/presentationml/2006/main}"

_BOILERPLATE = ("sldNum", "dt", "ftr", "hdr", "sldImg")
_DEEPEST_CUT = 50


class Box(NamedTuple):
    left: float
    top: float
    right: float
    bottom: float


Places = dict[str, Box]  # Where a layout puts its placeholders, by index and by type.
_Placed = tuple[Box, Element]


def role_of(shape: Element) -> str:
    """The type of a placeholder, such as "title". Nothing for any other shape."""
    placeholder = _placeholder(shape)
    return "" if placeholder is None else placeholder.get("type", "body")


def places_of(layout: Element) -> Places:
    places = {}
    for shape in layout.iter(f"{P}sp"):
        if (placeholder := _placeholder(shape)) is not None and (box := _box(shape)):
            places[placeholder.get("idx", "0")] = places[role_of(shape)] = box
    return places


def shapes_of(group: Element, places: Places) -> Iterator[Element]:
    """The shapes that have something to read. Those in a group stay together."""
    placed = [(_box(shape) or _inherited(shape, places), shape) for shape in _members(group)]
    for _, shape in _ordered(placed):
        if shape.tag == f"{P}grpSp":
            yield from shapes_of(shape, places)
        else:
            yield shape


def remove_hidden(slide: Element) -> bool:
    """Those that the selection pane hides. Returns whether any had something to read."""
    hidden = [
        shape
        for shape in slide.iter(f"{P}sp", f"{P}grpSp", f"{P}graphicFrame")
        if len(shape)
        and any(own.get("hidden") in ("1", "true") for own in shape[0].iterfind(f"{P}cNvPr"))
        and (
            shape.tag == f"{P}graphicFrame" or text_of(shape) or shape.find(f".//{P}graphicFrame") is not None
        )
    ]
    for shape in hidden:
        if (parent := shape.getparent()) is not None:
            parent.remove(shape)
    return bool(hidden)


def _members(group: Element) -> Iterator[Element]:
    for shape in group:
        if shape.tag in (f"{P}grpSp", f"{P}graphicFrame"):
            yield shape
        elif shape.tag == f"{P}sp":
            if role_of(shape) not in _BOILERPLATE and _has_own_text(shape):
                yield shape
        elif shape.tag in (f"{MC}AlternateContent", f"{MC}Choice"):
            yield from _members(shape)


def _has_own_text(shape: Element) -> bool:
    """A slide number is not always in a placeholder, but it is always a field."""
    numbers = [text_of(field) for field in shape.iter(f"{A}fld") if field.get("type") == "slidenum"]
    return text_of(shape) not in ("", *numbers)


def _ordered(placed: list[_Placed], depth: int = 0) -> list[_Placed]:
    """Cuts the slide along its widest empty strip, and each side likewise (Nagy and Seth's XY-cut, 1984)."""
    cuts = [cut for axis in (1, 0) for cut in _cuts(placed, axis)] if depth < _DEEPEST_CUT else []
    if not cuts:
        return sorted(placed, key=lambda item: (item[0].top, item[0].left))
    _, position, in_order = max(cuts, key=lambda cut: cut[0])
    return _ordered(in_order[:position], depth + 1) + _ordered(in_order[position:], depth + 1)


def _cuts(placed: list[_Placed], axis: int) -> Iterator[tuple[float, int, list[_Placed]]]:
    """Each empty strip across an axis: its width, and how many of the sorted shapes come before it."""
    in_order = sorted(placed, key=lambda item: item[0][axis])
    reach = float("-inf")
    for position, (box, _) in enumerate(in_order):
        if position and box[axis] >= reach:
            yield box[axis] - reach, position, in_order
        reach = max(reach, box[axis + 2])


def _placeholder(shape: Element) -> Element | None:
    return next(shape[0].iter(f"{P}ph"), None) if len(shape) else None


def _inherited(shape: Element, places: Places) -> Box:
    placeholder = _placeholder(shape)
    by_index = None if placeholder is None else places.get(placeholder.get("idx", "0"))
    return by_index or places.get(role_of(shape)) or Box(0, 0, 0, 0)


def _box(shape: Element) -> Box | None:
    frame = next(shape.iter(f"{A}xfrm", f"{P}xfrm"), None)
    if frame is None or len(frame) < 2:
        return None
    left, top = (float(frame[0].get(name, "0")) for name in ("x", "y"))
    width, height = (float(frame[1].get(name, "0")) for name in ("cx", "cy"))
    return Box(left, top, left + width, top + height)
