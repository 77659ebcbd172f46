"""Tables in documents and on slides, where a cell may reach over several rows."""

from collections.abc import Iterable, Iterator

LONGEST_REPEAT = 100  # Characters.


def standing_alone(rows: Iterable[list[str | None]]) -> Iterator[list[str]]:
    """Each row's text by column. None continues the cell above, which is repeated if it is short."""
    above: dict[int, str] = {}
    for row in rows:
        texts = [above.get(column, "") if cell is None else cell for column, cell in enumerate(row)]
        above = {column: text for column, text in enumerate(texts) if len(text) <= LONGEST_REPEAT}
        while texts and not texts[-1]:
            texts.pop()
        yield texts if any(row) else []
