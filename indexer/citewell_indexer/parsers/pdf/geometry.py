"""Text with a place on the page. Lengths are in points, and y grows downwards."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from operator import attrgetter
from typing import NamedTuple

from citewell_indexer.parsers.pdf.bidi import is_right_to_left

LEADER = " …"  # Stands for a row of dots, as in a table of contents.
WIDEST_SPACE = 0.7  # In ems. A wider gap may separate cells or columns.


class Style(NamedTuple):
    size: float
    bold: bool = False
    monospaced: bool = False


@dataclass(slots=True)  # Never changed, but a frozen one takes three times as long to make.
class Run:
    """Words that follow each other on a line, with no wide gap."""

    text: str
    left: float
    right: float
    top: float
    bottom: float
    style: Style
    order: int  # Its place in the order of drawing.
    angle: int = 0  # In degrees. The position is measured with the page turned to make the text level.

    @property
    def width(self) -> float:
        return self.right - self.left


Line = list[Run]  # From left to right.


def body_style(runs: Iterable[Run]) -> Style:
    """The style that most of the text has."""
    lengths: Counter[Style] = Counter()
    for run in runs:
        lengths[run.style] += len(run.text)
    return max(lengths, key=lengths.__getitem__)


def overlap_across(a: Run, b: Run) -> float:
    return min(a.right, b.right) - max(a.left, b.left)


def are_level(a: Run, b: Run) -> bool:
    # No call is made more often, so it does without `min` and `max`.
    shared = (a.bottom if a.bottom < b.bottom else b.bottom) - (a.top if a.top > b.top else b.top)
    return shared > 0.45 * (a.bottom - a.top) or shared > 0.45 * (b.bottom - b.top)


def lines_of(runs: Iterable[Run]) -> list[Line]:
    """Runs that are side by side, from the top down."""
    lines: list[Line] = []
    tallest = None
    for run in sorted(runs, key=attrgetter("top")):
        # In a table, most runs are exactly as high as their neighbours.
        if tallest and run.top == lines[-1][0].top == tallest.top and run.bottom == tallest.bottom:
            lines[-1].append(run)
        elif tallest and are_level(tallest, run) and not _is_under(run, lines[-1]):
            lines[-1].append(run)
            if run.bottom - run.top > tallest.bottom - tallest.top:
                tallest = run
        else:
            lines.append([run])
            tallest = run
    return [sorted(line, key=attrgetter("left")) if len(line) > 1 else line for line in lines]


def _is_under(run: Run, line: Line) -> bool:
    # The line is still in order of height, so its first run tells whether any is above this one.
    return not are_level(line[0], run) and any(
        overlap_across(other, run) > 0 and not are_level(other, run) for other in line
    )


def in_reading_order(line: Sequence[Run]) -> Sequence[Run]:
    return line[::-1] if len(line) > 1 and is_right_to_left("".join(run.text for run in line)) else line


def merged(runs: Sequence[Run], text: str | None = None) -> Run:
    """One run in place of several, which are taken to be on one line unless their text is given."""
    if len(runs) == 1:
        return runs[0]
    return Run(
        " ".join(run.text for run in in_reading_order(runs)) if text is None else text,
        min(run.left for run in runs),
        max(run.right for run in runs),
        min(run.top for run in runs),
        max(run.bottom for run in runs),
        body_style(runs),
        min(run.order for run in runs),
        runs[0].angle,
    )
