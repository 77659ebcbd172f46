"""The insights as rows under named columns, and as CSV."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import Any, NamedTuple

from citewell.app.events.insights import Insights, Part, Vote
from citewell_indexer.domain.documents import Document

# A spreadsheet runs a cell that starts so. In many countries it also starts a cell at each semicolon.
_FORMULA = re.compile(r"(^|;)(?=[\s\"]*[=+\-@\uff1d\uff0b\uff0d\uff20])")


class Table(NamedTuple):
    columns: Sequence[str]
    rows: Sequence[Sequence[Any]]


def table_of(insights: Insights, part: Part) -> Table:
    match part:
        case "searches":
            rows = [(day.date.isoformat(), day.searches, day.unanswered) for day in insights.days]
            return Table(("date", "searches", "unanswered"), rows)
        case "top-queries":
            return Table(("query", "searches", "clicks"), insights.top_queries)
        case "unanswered":
            columns = "query", "times", "near_answers", "last_time", "answered_since"
            return Table(columns, insights.unanswered)
        case "voted-down":
            return _votes(insights.voted_down)
        case "voted-up":
            return _votes(insights.voted_up)
        case "never-found":
            return Table(("store", "id", "title", "link"), list(map(_document, insights.never_found)))


def csv_text(table: Table) -> str:
    """With a byte order mark, without which Excel does not take it for UTF-8."""
    text = io.StringIO()
    csv.writer(text).writerows([table.columns, *(map(_cell, row) for row in table.rows)])
    return "\ufeff" + text.getvalue()


def _votes(votes: Iterable[Vote]) -> Table:
    rows = [
        (
            *(vote.time, vote.question, vote.answer, vote.comment),
            [source.title or source.id for source in vote.sources],
            [source.id for source in vote.sources],
        )
        for vote in votes
    ]
    return Table(("time", "question", "answer", "comment", "sources", "source_ids"), rows)


def _document(document: Document) -> tuple[str, str, str, str]:
    return document.store.id, document.id, document.title, document.link


def _cell(value: Any) -> Any:
    if isinstance(value, datetime):
        return f"{value:%Y-%m-%d %H:%M:%S}"
    if isinstance(value, list):
        value = " | ".join(value)
    if isinstance(value, str):  # On one line, since a line break can start a cell too.
        return _FORMULA.sub(r"\1'", " ".join(value.replace("\0", " ").split()))
    return value
