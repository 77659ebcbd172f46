"""What a paragraph is, from its own properties and from those of the styles behind it."""

import re
from typing import NamedTuple

from citewell_indexer.parsers.office.package import Element
from citewell_indexer.parsers.word.markup import W, child, integer, setting

# Built-in styles are stored under their English names, whatever the language of Word.
_HEADING = re.compile(r"heading ?([1-9])")
_CONTENTS = re.compile(r"toc ?(?:\d|heading)|contents (?:\d+|heading)|table of figures")
_CODE = re.compile(r"html preformatted|preformatted text|(?:source )?code(?: ?block)?")
_BODY_LEVEL = 9
_DEEPEST = 20  # Styles can be based on each other in a circle.


class Style(NamedTuple):
    id: str = ""
    level: int = 0  # Of a heading, from 1.
    list_id: int | None = None
    list_level: int | None = None
    is_title: bool = False
    is_contents: bool = False
    is_code: bool = False


class Styles:
    def __init__(self, root: Element) -> None:
        self._elements = {style.get(f"{W}styleId", ""): style for style in root.iterchildren(f"{W}style")}
        self._resolved: dict[str, Style] = {"": Style()}

    def of(self, properties: Element | None) -> Style:
        """The style of a paragraph that has these properties."""
        return _overlaid(self._named(setting(properties, "pStyle") or ""), properties)

    def _named(self, id: str, depth: int = 0) -> Style:
        if id not in self._resolved:
            element = self._elements.get(id)
            name = (setting(element, "name") or id).lower()
            base = self._named(setting(element, "basedOn") or "", depth + 1) if depth < _DEEPEST else Style()
            heading = _HEADING.fullmatch(name)
            style = base._replace(
                id=id,
                level=int(heading[1]) if heading else base.level,
                is_title=name == "title" or (base.is_title and not heading and name != "subtitle"),
                is_contents=bool(_CONTENTS.fullmatch(name)),
                is_code=bool(_CODE.fullmatch(name)),
            )
            self._resolved[id] = _overlaid(style, child(element, "pPr"))
        return self._resolved[id]


def _overlaid(style: Style, properties: Element | None) -> Style:
    if (outline := integer(properties, "outlineLvl")) is not None:
        style = style._replace(level=outline + 1 if outline < _BODY_LEVEL else 0)
    if (numbering := child(properties, "numPr")) is not None:
        if (list_id := integer(numbering, "numId")) is not None:
            style = style._replace(list_id=list_id)
        if (list_level := integer(numbering, "ilvl")) is not None:
            style = style._replace(list_level=list_level)
    return style
