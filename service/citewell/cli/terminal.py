"""Prints for people. Results go to standard output, and everything about the run to standard error."""

from functools import cache

from rich.console import Console
from rich.text import Text

from citewell.cli.escapes import one_line

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True, soft_wrap=True)


def text(value: str, style: str = "") -> Text:
    """On one line, whatever it holds."""
    return Text(one_line(value), style)


@cache  # Each warning is said once.
def warn(message: str) -> None:
    err.print(text("Warning: ", "yellow") + text(message))
