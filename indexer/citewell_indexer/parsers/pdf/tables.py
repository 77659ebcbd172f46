"""Table rows, found from the gaps in lines and from the order in which their text is drawn."""

from collections.abc import Iterator
from itertools import groupby, pairwise

from citewell_indexer.parsers.clauses import CLAUSE_NUMBER
from citewell_indexer.parsers.pdf.geometry import (
    WIDEST_SPACE,
    Line,
    Run,
    are_level,
    lines_of,
    merged,
    overlap_across,
)
from citewell_indexer.parsers.pdf.hyphens import Joiner
from citewell_indexer.parsers.typography import LIST_MARKER

_MOST_LINES_IN_CELL = 15


def rows_and_lines(runs: list[Run], joiner: Joiner) -> list[Line]:
    """A region from the top down. A row has several runs, one for each column, and a line of text has one."""
    lines = [_cells(line) for line in lines_of(runs)]
    if all(len(line) == 1 for line in lines):
        return lines
    cells = _with_wrapped_cells([cell for line in lines for cell in line], joiner)
    result: list[Line] = []
    for has_gaps, group in groupby(lines_of(cells), lambda line: len(line) > 1):
        rows = list(group)
        if has_gaps and (len(rows) > 1 or len(rows[0]) > 2):
            result.extend(_in_columns(rows))
        else:
            result.extend([merged(row)] for row in rows)
    return result


def _cells(line: Line) -> Line:
    """Joins runs that are apart only because they were drawn apart, and bullets to their text."""
    groups = [[line[0]]]
    for before, run in pairwise(line):
        is_close = run.left - before.right < WIDEST_SPACE * min(run.style.size, before.style.size)
        # Text that overflows its cell comes close to the next one.
        is_next_cell = len(line) > 3 and before.style.size == run.style.size and len(before.text) > 3
        is_bullet = before is line[0] and len(line) == 2 and _is_label(before.text, run.text)
        if (is_close and not is_next_cell) or is_bullet:
            groups[-1].append(run)
        else:
            groups.append([run])
    return [merged(group) for group in groups]


def _is_label(text: str, following: str) -> bool:
    is_clause = CLAUSE_NUMBER.fullmatch(text) and following[0].isalpha() and following.count(" ") > 2
    return bool(is_clause or LIST_MARKER.fullmatch(f"{text} "))


def _with_wrapped_cells(runs: list[Run], joiner: Joiner) -> Iterator[Run]:
    """Makes one run of lines that were drawn one below the other, just before or after a cell beside them."""
    stacks: list[list[Run]] = []
    for run in sorted(runs, key=lambda run: run.order):
        if stacks and _is_below(run, stacks[-1][-1]):
            stacks[-1].append(run)
        else:
            stacks.append([run])
    boxes = [merged(stack, "") for stack in stacks]
    for index, (stack, box) in enumerate(zip(stacks, boxes, strict=True)):
        neighbours = boxes[max(index - 1, 0) : index] + boxes[index + 1 : index + 2]
        if _is_wrapped(stack) and any(are_level(box, n) and overlap_across(box, n) < 0 for n in neighbours):
            yield merged(stack, joiner.join([run.text for run in stack]))
        else:
            yield from stack


def _is_below(run: Run, above: Run) -> bool:
    size = run.style.size
    left, right = run.left - above.left, run.right - above.right
    is_aligned = min(abs(left), abs(right), abs(left + right) / 2) < 0.5 * size
    return (
        is_aligned and run.style[:2] == above.style[:2] and -0.3 * size < run.top - above.bottom < 1.05 * size
    )


def _is_wrapped(stack: list[Run]) -> bool:
    """A table that is drawn column by column makes stacks too, but their lines do not run on."""
    if not 1 < len(stack) <= _MOST_LINES_IN_CELL:
        return False
    return len(stack) == 2 or any(run.text[0].isalpha() and not run.text[0].isupper() for run in stack[1:])


def _in_columns(rows: list[Line]) -> Iterator[Line]:
    """Fills in empty cells, so that a value stays under its header."""
    columns = max(rows, key=len)
    for row in rows:
        if len(row) == len(columns):
            yield row
            continue
        places = [max((overlap_across(cell, c), at) for at, c in enumerate(columns))[1] for cell in row]
        if len(set(places)) < len(places):
            yield row
            continue
        cells, model = dict(zip(places, row, strict=True)), row[0]
        yield [
            cells.get(at) or Run("", c.left, c.right, model.top, model.bottom, model.style, model.order)
            for at, c in enumerate(columns)
        ]
