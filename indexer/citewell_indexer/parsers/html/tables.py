"""Telling rows of data from page layout, and keeping their cells in the right columns."""

from dataclasses import dataclass, field

from selectolax.lexbor import LexborNode

from citewell_indexer.parsers.html.tree import integer

_LONGEST_CELL = 1000  # Characters. A longer one is a column of the page.
_MAX_SPANNED_COLUMNS = 50
_LONGEST_REPEAT = 100  # Characters.


def cells_of(row: LexborNode) -> list[LexborNode]:
    return [cell for cell in row.iter() if cell.tag in ("td", "th")]


def is_header(row: LexborNode, cells: list[LexborNode]) -> bool:
    if row.parent is not None and row.parent.tag == "thead":
        return True
    # The corner above a column of row headers is often an empty td.
    return cells[-1].tag == "th" and all(cell.tag == "th" or not cell.text().strip() for cell in cells)


@dataclass
class Table:
    """A table that is being read from the top down."""

    is_layout: bool
    has_header: bool
    _spans: dict[int, tuple[str, int]] = field(default_factory=dict)  # By column: text, and rows to go.

    @classmethod
    def of(cls, node: LexborNode) -> "Table":
        rows = [cells_of(row) for group in node.iter() for row in group.iter() if row.tag == "tr"]
        has_header = any(cell.tag == "th" for cells in rows for cell in cells)
        is_grid = has_header or any(len(cells) > 1 for cells in rows)
        return cls(not is_grid or node.attrs.get("role") in ("presentation", "none"), has_header)

    def is_data(self, cells: list[LexborNode], *, holds_sections: bool) -> bool:
        if self.is_layout or not cells or (holds_sections and not self.has_header):
            return False
        return self.has_header or all(len(" ".join(cell.text().split())) <= _LONGEST_CELL for cell in cells)

    def place(self, cells: list[LexborNode], texts: list[str]) -> list[str]:
        """The row's text by column. A cell that spans rows is repeated, so that each row stands alone."""
        above, self._spans = self._spans, {}
        row: list[str] = []

        def put(text: str, rows: int) -> None:
            if rows > 1 and len(row) < _MAX_SPANNED_COLUMNS:
                self._spans[len(row)] = (text if len(text) <= _LONGEST_REPEAT else "", rows - 1)
            row.append(text)

        for cell, text in zip(cells, texts, strict=True):
            while len(row) in above:
                put(*above.pop(len(row)))
            rows = integer(cell, "rowspan", 1)
            put(text, rows)
            for _ in range(min(integer(cell, "colspan", 1) - 1, _MAX_SPANNED_COLUMNS - len(row))):
                put("", rows)
        while len(row) <= max(above, default=-1):
            put(*above.pop(len(row), ("", 1)))
        while row and not row[-1]:
            row.pop()
        return row
