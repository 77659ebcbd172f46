"""A sheet's values as rows of text."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, time, timedelta

from python_calamine import CalamineSheet

from citewell_indexer.parsers.grid import Row
from citewell_indexer.parsers.office.numbers import number_text
from citewell_indexer.parsers.office.tables import LONGEST_REPEAT
from citewell_indexer.parsers.sheets.hidden import Hidden, among
from citewell_indexer.parsers.sheets.xlsx import Formats


def rows_of(sheet: CalamineSheet, formats: Formats) -> Iterator[Row]:
    """A cell that is merged over several rows is repeated, so that each row stands alone."""
    if sheet.start is None:
        return
    left = sheet.start[1]  # calamine leaves out the empty columns before it, but not the rows above.
    merges: defaultdict[int, list[tuple[int, int]]] = defaultdict(list)
    for (top, column), (bottom, _) in sheet.merged_cell_ranges or ():
        if bottom > top and 0 <= column - left < sheet.width:
            merges[top].append((column - left, bottom))
    repeats: dict[int, tuple[str, int]] = {}  # By column: the text, and the last row that it covers.
    for number, values in enumerate(sheet.iter_rows()):
        if values.count("") == len(values):
            yield ()
            continue
        row = [
            value.strip()
            if type(value) is str
            else number_text(value)
            if type(value) is float
            else _text(value)
            for value in values
        ]
        for column, code in formats.get(number, {}).items():
            if 0 <= column - left < len(row) and type(value := values[column - left]) is float:
                row[column - left] = number_text(value, code)
        for column, (text, bottom) in repeats.items():
            if number <= bottom:
                row[column] = row[column] or text
        for column, bottom in merges.get(number, ()):
            if len(row[column]) <= LONGEST_REPEAT:
                repeats[column] = row[column], bottom
        yield row


class VisibleRows:
    """Once they have been read, it knows which of the hidden rows and columns held anything."""

    def __init__(self, sheet: CalamineSheet, hidden: Hidden) -> None:
        (_, left), (bottom, right) = sheet.start or (0, 0), sheet.end or (0, 0)
        self._rows = among(hidden.rows, bottom + 1)
        self._columns = {column - left for column in among(hidden.columns, right + 1) if column >= left}
        self._left_out = {"row": set[int](), "column": set[int]()}

    def of(self, rows: Iterable[Row]) -> Iterator[Row]:
        for number, row in enumerate(rows):
            if number in self._rows:
                self._left_out["row"].update([number] if any(row) else ())
            elif row and self._columns:
                self._left_out["column"].update(column for column in self._columns if row[column])
                yield [cell for column, cell in enumerate(row) if column not in self._columns]
            else:
                yield row

    def left_out(self) -> str:
        counts = {kind: len(own) for kind, own in self._left_out.items() if own}
        return " and ".join(f"{count:,} {kind}{'s' * (count > 1)}" for kind, count in counts.items())


def _text(value: object) -> str:
    match value:
        case bool():
            return str(value).upper()
        case datetime():
            moment = value + timedelta(milliseconds=500)  # Times are fractions of a day, so never exact.
            return f"{moment.date()} {_text(moment.time())}".removesuffix(" 00:00")
        case time():
            return value.isoformat("seconds" if value.second else "minutes")
        case timedelta():
            minutes, seconds = divmod(round(abs(value.total_seconds())), 60)
            return f"{'-' * (value.days < 0)}{minutes // 60}:{minutes % 60:02}:{seconds:02}"
    return str(value)
