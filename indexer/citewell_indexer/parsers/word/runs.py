"""The text of one paragraph as Word shows it, with every tracked change accepted."""

from dataclasses import dataclass, field

from citewell_indexer.parsers.office.drawings import GRAPHICS
from citewell_indexer.parsers.office.package import MC, Element
from citewell_indexer.parsers.word.markup import VAL, W, is_filler, is_on, setting

TEXT_BOX = f"{W}txbxContent"
NOTES = {f"{W}{kind}Reference": kind for kind in ("footnote", "endnote", "comment")}

_RUN, _TEXT, _FORMAT, _CONTROL = f"{W}r", f"{W}t", f"{W}rPr", f"{W}sdt"
_MATH_TEXT = "{http://schemas.openxmlformats.org/officeDocument/2006/math}t"
_CHARACTERS = {f"{W}tab": "\t", f"{W}ptab": "\t", f"{W}br": "\n", f"{W}cr": "\n", f"{W}noBreakHyphen": "-"}
# A fallback repeats what came before it for older programs, and rt is a pronunciation above a word.
_UNSEEN = {f"{MC}Fallback", *(W + name for name in ("pPr", "rPr", "sdtPr", "del", "moveFrom", "rt"))}
_ANCHORED = {TEXT_BOX, *GRAPHICS, *NOTES}
_NOTABLE_FORMATS = (f"{W}vanish", f"{W}vertAlign")


@dataclass
class Line:
    pieces: list[str] = field(default_factory=list)
    anchored: list[Element] = field(default_factory=list)  # Text boxes, graphics and references to notes.
    # For each page break: how many pieces come before it, and whether the author put it there.
    breaks: list[tuple[int, bool]] = field(default_factory=list)
    in_code: list[bool] = field(default_factory=list)  # For each open field: its result is still to come.

    @property
    def text(self) -> str:
        return "".join(self.pieces)


def line_of(paragraph: Element) -> Line:
    line = Line()
    _read(paragraph, line)
    return line


def is_bold(element: Element) -> bool:
    runs = (run for run in element.iter(_RUN) if run.findtext(_TEXT, "").strip())
    return all(is_on(run, "rPr", "b") for run in runs)


def _read(parent: Element, line: Line) -> None:
    for element in parent:
        tag = element.tag
        if tag in (_TEXT, _MATH_TEXT):
            if element.text and not any(line.in_code):
                line.pieces.append(element.text)
        elif tag == _RUN:
            _read(element, line)
        elif tag == _FORMAT:
            if next(element.iterchildren(*_NOTABLE_FORMATS), None) is not None:
                if is_on(element, "vanish") and parent.find(f"{W}fldChar") is None:
                    return
                _mark_exponent(parent, line)
        elif tag in _ANCHORED:
            line.anchored.append(element)
        elif tag in _CHARACTERS:
            if element.get(f"{W}type") == "page":
                line.breaks.append((len(line.pieces), True))
            line.pieces.append(_CHARACTERS[tag])
        elif tag == f"{W}lastRenderedPageBreak":
            line.breaks.append((len(line.pieces), False))
        elif tag == f"{W}fldChar":
            _read_field_mark(element, line)
        elif tag not in _UNSEEN and not (tag == _CONTROL and is_filler(element)):
            _read(element, line)


def _mark_exponent(run: Element, line: Line) -> None:
    """Ten to the sixth is not 106."""
    after_digit = line.pieces and line.pieces[-1][-1].isdigit()
    is_raised = setting(run, "rPr", "vertAlign") == "superscript"
    if after_digit and is_raised and run.findtext(_TEXT, "").lstrip("-−")[:1].isdigit():
        line.pieces.append("^")


def _read_field_mark(mark: Element, line: Line) -> None:
    kind = mark.get(f"{W}fldCharType")
    if kind == "begin":
        line.in_code.append(True)
        # A form's drop-down list has no result, only the position of the entry that was chosen.
        for choices in mark.iter(f"{W}ddList"):
            entries = {str(index): entry for index, entry in enumerate(choices.iter(f"{W}listEntry"))}
            if (chosen := entries.get(setting(choices, "result") or "0")) is not None:
                line.pieces.append(chosen.get(VAL) or " ")
    elif line.in_code and kind == "separate":
        line.in_code[-1] = False
    elif line.in_code:
        line.in_code.pop()
