"""Prints for people. Results go to standard output, and everything about the run to standard error."""

from collections.abc import Sequence
from functools import cache

from rich.cells import cell_len
from rich.console import Console
from rich.text import Text

from citewell.cli.escapes import one_line

_MAX_PADDED = 60  # One long cell must not push every row aside.

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True, soft_wrap=True)


def text(value: str, style: str = "") -> Text:
    """On one line, whatever it holds."""
    return Text(one_line(value), style)


def print_table(headers: Sequence[str], rows: Sequence[Sequence[str]]) -> None:
    """Without its empty columns. No cell is cut or folded, so any can be copied, and a long list is quick."""
    columns = [list(map(one_line, column)) for column in zip(headers, *rows, strict=True) if any(column[1:])]
    widths = [min(max(map(cell_len, column)), _MAX_PADDED) for column in columns]
    padded = (
        [cell + " " * (width - cell_len(cell)) for cell in column]
        for column, width in zip(columns, widths, strict=True)
    )
    header, *lines = ("  ".join(cells).rstrip() for cells in zip(*padded, strict=True))
    out.print(text(header, "bold"), soft_wrap=True)
    print(*lines, sep="\n", file=out.file)


def print_fields(*fields: tuple[str, str]) -> None:
    """Those that have a value."""
    for label, value in fields:
        if value:
            out.print(text(f"{label:<16} ", "dim") + text(value), soft_wrap=True)


@cache  # Each warning is said once.
def warn(message: str) -> None:
    err.print(text("Warning: ", "yellow") + text(message))
