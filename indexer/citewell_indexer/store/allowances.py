"""How many web searches each user has made today."""

from datetime import date

from sqlalchemy import Connection, delete, insert, select, update

from citewell_indexer.store.tables import web_searches as counts


def take(connection: Connection, owner: str, day: date, allowance: int) -> bool:
    """False if it is used up. One statement tests and counts, so two requests cannot both take the last."""
    own = counts.c.owner == owner, counts.c.day == day
    if connection.scalar(select(counts.c.used).where(*own)) is None:
        connection.execute(delete(counts).where(counts.c.owner == owner, counts.c.day < day))
        connection.execute(insert(counts).values(owner=owner, day=day, used=0))
    left = update(counts).where(*own, counts.c.used < allowance)
    return bool(connection.execute(left.values(used=counts.c.used + 1)).rowcount)


def give_back(connection: Connection, owner: str, day: date) -> None:
    own = update(counts).where(counts.c.owner == owner, counts.c.day == day)
    connection.execute(own.values(used=counts.c.used - 1))
