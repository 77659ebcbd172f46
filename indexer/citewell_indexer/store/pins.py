"""Pinned answers."""

from dataclasses import asdict
from typing import Any

from sqlalchemy import Connection, Row, delete, insert, select

from citewell_indexer.domain.acl import acl_of
from citewell_indexer.domain.pins import CitedPassage, Pin, PinnedClaim, PinSource
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import NotFoundError, quoted
from citewell_indexer.store.tables import pins
from citewell_indexer.text.spans import Kind


def put(connection: Connection, store: DataStore, pin: Pin) -> None:
    remove(connection, store, pin.id)
    connection.execute(insert(pins), {"store": store.key, **asdict(pin)})


def remove(connection: Connection, store: DataStore, pin_id: str) -> None:
    connection.execute(delete(pins).where(pins.c.store == store.key, pins.c.id == pin_id))


def get(connection: Connection, store: DataStore, pin_id: str) -> Pin:
    if row := connection.execute(select(pins).where(pins.c.store == store.key, pins.c.id == pin_id)).first():
        return _pin(row)
    raise NotFoundError(f"The data store {store.id!r} has no pinned answer {quoted(pin_id)}. Check its id.")


def of_store(connection: Connection, store: DataStore) -> list[Pin]:
    query = select(pins).where(pins.c.store == store.key).order_by(pins.c.id)
    return list(map(_pin, connection.execute(query)))


def questions(connection: Connection, store_key: int) -> list[tuple[str, str]]:
    """Each wording, after the id of its pin."""
    query = select(pins.c.id, pins.c.questions).where(pins.c.store == store_key).order_by(pins.c.id)
    return [(pin_id, question) for pin_id, wordings in connection.execute(query) for question in wordings]


def _pin(row: Row[Any]) -> Pin:
    claims = (
        PinnedClaim(**claim | {"kind": None if claim["kind"] is None else Kind(claim["kind"])})
        for claim in row.claims
    )
    return Pin(
        row.id,
        tuple(row.questions),
        tuple(claims),
        tuple(map(_source, row.sources)),
        acl_of(row.readers),
        row.author,
        row.update_time,
    )


def _source(stored: dict[str, Any]) -> PinSource:
    passages = (CitedPassage(**own | {"headings": tuple(own["headings"])}) for own in stored["passages"])
    return PinSource(stored["document_id"], stored["version"], stored["text_hash"], tuple(passages))
