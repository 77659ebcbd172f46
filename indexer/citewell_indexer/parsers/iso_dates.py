"""Dates in metadata."""

import re
from datetime import date

# The year comes first in ISO 8601 and in a PDF. Any other order would be a guess.
_DATE = re.compile(r"\s*(?:D:)?(\d{4})(?:[-/.](\d\d?)[-/.](\d\d?)|(\d\d)(\d\d))")


def date_in(text: str) -> date | None:
    """The day that the text starts with, if it does."""
    match = _DATE.match(text)
    try:
        return date(*(int(part) for part in match.groups() if part)) if match else None
    except ValueError:
        return None
