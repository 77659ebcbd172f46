"""Dates and times in ISO 8601, as microseconds since 1970."""

import calendar
import re
from datetime import UTC, datetime, timedelta

DAY = 86_400_000_000
_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_DATE = re.compile(r"([0-9]{4})(?:[-/]([0-9]{1,2})(?:[-/]([0-9]{1,2}))?)?")
_FULL = re.compile(r"[0-9]{4}-[0-9]{2}-[0-9]{2}(?:$|[T ][0-9])")


def period(text: str) -> tuple[int, int] | None:
    """The first and last microsecond of a year, month, day or moment. With no zone it is in UTC."""
    try:
        if date := _DATE.fullmatch(text):
            year, month, day = int(date[1]), int(date[2] or 1), int(date[3] or 1)
            start = microseconds(datetime(year, month, day))
            days = 1 if date[3] else calendar.monthrange(year, month)[1]
            return start, start + DAY * (days if date[2] else 365 + calendar.isleap(year)) - 1
        moment = microseconds(datetime.fromisoformat(text)) if _FULL.match(text) else None
    except ValueError:
        return None
    return None if moment is None else (moment, moment)


def is_full_date(text: str) -> bool:
    """Whether it can hardly be anything else, as "2024" can."""
    return bool(_FULL.match(text) and period(text))


def microseconds(moment: datetime) -> int:
    return (moment.replace(tzinfo=moment.tzinfo or UTC) - _EPOCH) // timedelta(microseconds=1)
