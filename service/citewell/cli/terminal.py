"""Prints for people. Results go to standard output, and everything about the run to standard error."""

import re
from functools import cache

from rich.console import Console
from rich.text import Text

# Without these, a document or a file name could send commands to the terminal.
_CONTROLS = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f]")

out = Console(highlight=False, markup=False, emoji=False)
err = Console(highlight=False, markup=False, emoji=False, stderr=True, soft_wrap=True)


def text(value: str, style: str = "") -> Text:
    return Text(_CONTROLS.sub("\ufffd", value), style)


@cache  # Each warning is said once.
def warn(message: str) -> None:
    err.print(text("Warning: ", "yellow") + text(message))
