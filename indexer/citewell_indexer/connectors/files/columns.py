"""Tells the type of each column of a CSV file from its values."""

import json
import re
from collections.abc import Callable, Collection, Iterable, Sequence
from typing import Any

# Not "007" or a 20-digit account number, which a number would change.
_NUMBER = re.compile(r"-?(?:0|[1-9][0-9]{0,14})(?:\.([0-9]{1,15}))?")
_VERSION = re.compile(r"(?<!con)(?:version|release)$", re.IGNORECASE)  # Not a conversion.
_BOOLEANS = {"true": True, "false": False}


class _Column:
    def __init__(self, name: str, *, is_text: bool) -> None:
        self._name = name
        self._numbers = self._booleans = not is_text
        self._fractions: set[str] = set()  # The first three digits after each point.

    def add(self, text: str) -> None:
        self._booleans = self._booleans and text.lower() in _BOOLEANS
        number = _NUMBER.fullmatch(text) if self._numbers else None
        self._numbers = bool(number)
        if number and number[1]:
            self._fractions.add(number[1][:3])

    def reader(self) -> Callable[[str], Any]:
        if self._numbers and not self._holds_versions():
            return json.loads
        return (lambda text: _BOOLEANS[text.lower()]) if self._booleans else str

    def _holds_versions(self) -> bool:
        """Decimals are padded with zeros all alike or not at all, so 1.10 beside 1.9 is no decimal."""
        fractions = self._fractions
        if fractions and _VERSION.search(self._name):
            return True
        has_cents = any(len(digits) > 1 and digits[0] == "0" for digits in fractions)
        return "10" in fractions and any(len(digits) == 1 for digits in fractions) and not has_cents


def column_readers(
    names: Sequence[str], rows: Iterable[Sequence[str]], texts: Collection[str]
) -> list[Callable[[str], Any]]:
    """For each column, what makes a value of a cell. Those named in `texts`, in any case, stay text."""
    folded = {name.casefold() for name in texts}
    columns = [_Column(name, is_text=name.casefold() in folded) for name in names]
    for cells in rows:
        for column, cell in zip(columns, cells, strict=False):
            if text := cell.strip():
                column.add(text)
    return [column.reader() for column in columns]
