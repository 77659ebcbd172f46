"""Which stored answers quote which documents. An answer's text goes in the write that removes one of them."""

from collections import defaultdict
from collections.abc import Collection, Mapping
from typing import NamedTuple

from sqlalchemy import ColumnElement, Connection, bindparam, delete, exists, insert, select, update

from citewell_indexer.store.tables import data_stores, documents, quotations, turns


class Quoted(NamedTuple):
    key: int
    store_id: str
    id: str


def hold(connection: Connection, keys: Collection[int]) -> bool:
    """Whether all are still there. If so, whoever removes one waits for this write, and so finds its rows."""
    query = select(documents.c.key).where(documents.c.key.in_(keys))
    held = connection.scalars(query.with_for_update(read=True, key_share=True, skip_locked=True)).all()
    return len(held) == len(keys)


def add(connection: Connection, session: int, number: int, keys: Collection[int]) -> None:
    if rows := [{"session": session, "number": number, "document": key} for key in keys]:
        connection.execute(insert(quotations), rows)


def of_session(connection: Connection, session: int) -> Mapping[int, list[Quoted]]:
    """By the number of the turn."""
    query = (
        select(quotations.c.number, documents.c.key, data_stores.c.id, documents.c.id)
        .join_from(quotations, documents, documents.c.key == quotations.c.document)
        .join(data_stores)
        .where(quotations.c.session == session)
    )
    found = defaultdict(list)
    for number, *document in connection.execute(query):
        found[number].append(Quoted(*document))
    return found


def among(connection: Connection, keys: Collection[int]) -> set[int]:
    """Those that are quoted."""
    return set(connection.scalars(select(quotations.c.document).where(quotations.c.document.in_(keys))))


def carry_over(connection: Connection, successors: Mapping[int, int]) -> None:
    """To new versions that say the same."""
    if rows := [{"old": old, "document": new} for old, new in successors.items()]:
        connection.execute(update(quotations).where(quotations.c.document == bindparam("old")), rows)


def withdraw(connection: Connection, keys: Collection[int]) -> None:
    """Empties the answers that quote any of them. Call it after they are removed."""
    if keys:
        _withdraw(connection, quotations.c.document.in_(keys))


def withdraw_all_gone(connection: Connection) -> None:
    _withdraw(connection, ~exists().where(documents.c.key == quotations.c.document))


def _withdraw(connection: Connection, test: ColumnElement[bool]) -> None:
    query = select(quotations.c.session, quotations.c.number).where(test).distinct()
    found = connection.execute(query.order_by(quotations.c.session, quotations.c.number))
    if rows := [{"own": session, "turn": number} for session, number in found]:
        for table, change in (
            (turns, update(turns).values(answer="", reply=b"")),
            (quotations, delete(quotations)),
        ):
            wanted = table.c.session == bindparam("own"), table.c.number == bindparam("turn")
            connection.execute(change.where(*wanted), rows)
