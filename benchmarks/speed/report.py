"""The results, as a Markdown table and as a chart."""

import math
from dataclasses import dataclass
from html import escape

_ROW, _MIDDLE, _DOUBLING = 26, 520, 55  # In pixels.


@dataclass(frozen=True)
class Row:
    name: str
    own: float
    other: float
    unit: str
    peer: str = "OpenSearch"

    @property
    def ratio(self) -> float:
        return self.own / self.other

    @property
    def lead(self) -> float:
        """Above 1 if Citewell is better."""
        return self.ratio if self.unit.endswith("/s") else 1 / self.ratio

    def __str__(self) -> str:
        cells = (
            self.name,
            f"{_figure(self.own)} {self.unit}",
            self.peer,
            _figure(self.other),
            _figure(self.ratio),
        )
        return f"| {' | '.join(cells)} |"


def table(rows: list[Row]) -> str:
    head = "| | Citewell | Against | Its figure | Ratio |\n|---|--:|---|--:|--:|"
    return "\n".join([head, *map(str, rows)])


def chart(rows: list[Row]) -> str:
    """A bar for each comparison with OpenSearch, on a log scale: to the right if Citewell is better."""
    rows = [row for row in rows if row.peer == "OpenSearch"]
    height = _ROW * (len(rows) + 2)
    parts = [
        f'<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 800 {height}" font-family="sans-serif" '
        f'font-size="14"><rect width="800" height="{height}" fill="white"/>',
        f'<text x="{_MIDDLE - 8}" y="20" text-anchor="end" font-weight="bold">OpenSearch is better</text>',
        f'<text x="{_MIDDLE + 8}" y="20" font-weight="bold">Citewell is better</text>',
    ]
    for place, row in enumerate(rows, 1):
        lead, top = row.lead, _ROW * place + 10
        width = _DOUBLING * abs(math.log2(lead))
        left, colour = (_MIDDLE, "#1f7a5c") if lead >= 1 else (_MIDDLE - width, "#c2571a")
        x, anchor = (left + width + 6, "start") if lead >= 1 else (left - 6, "end")
        parts += [
            f'<text x="10" y="{top + 14}">{escape(row.name)}</text>',
            f'<rect x="{left:.0f}" y="{top}" width="{width:.0f}" height="18" fill="{colour}"/>',
            f'<text x="{x:.0f}" y="{top + 14}" text-anchor="{anchor}">{max(lead, 1 / lead):.2f}×</text>',
        ]
    return "\n".join([*parts, f'<path d="M{_MIDDLE} 6V{height - 10}" stroke="#555"/></svg>\n'])


def _figure(value: float) -> str:
    return f"{value:,.0f}" if value >= 100 else f"{value:.1f}" if value >= 10 else f"{value:#.3g}"
