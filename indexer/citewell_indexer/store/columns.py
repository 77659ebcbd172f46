"""Column types that hold the same values in SQLite and in PostgreSQL."""

import re
from datetime import UTC, datetime

import sqlalchemy
from sqlalchemy import BigInteger, DateTime, Dialect, Integer, TypeDecorator

_ESCAPE = "\uffff"  # Unicode keeps it for a program's own use.
_ESCAPED = re.compile(f"{_ESCAPE}(.)")


class UtcTime(TypeDecorator[datetime]):
    """SQLite keeps no time zone, so times are stored in UTC without one."""

    impl = DateTime
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC).replace(tzinfo=None)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=UTC)


class _AnyText(TypeDecorator[str]):
    """PostgreSQL's text cannot hold NUL, which documents and requests may."""

    impl = sqlalchemy.Text
    cache_ok = True

    def process_bind_param(self, value: str | None, dialect: Dialect) -> str | None:
        return value and value.replace(_ESCAPE, 2 * _ESCAPE).replace("\0", f"{_ESCAPE}0")

    def process_result_value(self, value: str | None, dialect: Dialect) -> str | None:
        if not value or _ESCAPE not in value:
            return value
        return _ESCAPED.sub(lambda pair: "\0" if pair[1] == "0" else _ESCAPE, value)


def string(length: int) -> sqlalchemy.String:
    """As in SQLite, the length is only a note."""
    return sqlalchemy.String(length).with_variant(_AnyText, "postgresql")


Text = sqlalchemy.Text().with_variant(_AnyText, "postgresql")
# SQLite generates keys only for a column that is declared INTEGER, which has 64 bits there.
Key = BigInteger().with_variant(Integer, "sqlite")
