"""Data stores."""

import secrets
from dataclasses import asdict
from datetime import UTC, datetime
from typing import Any

from sqlalchemy import Connection, Select, bindparam, delete, func, insert, select, update

from citewell_indexer.domain.schema import Schema, schema_of
from citewell_indexer.domain.stores import Build, Chunking, DataStore, EngineKind, StoreConfig, VectorSpace
from citewell_indexer.errors import AlreadyExistsError, NotFoundError, quoted
from citewell_indexer.store import quotations
from citewell_indexer.store.tables import data_stores, embeddings, operations, retired

_BY_ID = select(data_stores).where(data_stores.c.id == bindparam("id"))


def create(
    connection: Connection, store_id: str, config: StoreConfig, tokenizer: str, engine: EngineKind
) -> DataStore:
    if find(connection, store_id):
        raise AlreadyExistsError(
            f"The data store {store_id!r} already exists. Choose another data_store_id, or delete it first."
        )
    connection.execute(
        insert(data_stores).values(
            id=store_id,
            config=asdict(config),
            tokenizer=tokenizer,
            create_time=datetime.now(UTC),
            generation=new_generation(),
            engine=engine,
            head=0,
            awaited=0,
        )
    )
    return get(connection, store_id)


def new_generation() -> str:
    return secrets.token_hex(8)


def find(connection: Connection, store_id: str) -> DataStore | None:
    row = connection.execute(_BY_ID, {"id": store_id}).mappings().first()
    return _data_store(dict(row)) if row else None


def get(connection: Connection, store_id: str) -> DataStore:
    if store := find(connection, store_id):
        return store
    raise _missing(store_id)


def refresh(connection: Connection, store: DataStore) -> DataStore:
    """The same store as it is now. One that was made again under its id is not the same."""
    current = get(connection, store.id)
    if current.key != store.key:
        raise _missing(store.id)
    return current


def page(connection: Connection, after: str = "", limit: int | None = None) -> list[DataStore]:
    query = select(data_stores).where(data_stores.c.id > after).order_by(data_stores.c.id).limit(limit)
    return _stores(connection, query)


def version(connection: Connection) -> tuple[int, ...]:
    """It differs once any store is made, deleted, written, embedded or rebuilt, since those only count up."""
    counters = data_stores.c.head + data_stores.c.vector_head + data_stores.c.build
    query = select(func.count(), func.max(data_stores.c.key), func.sum(counters))
    return tuple(int(number or 0) for number in connection.execute(query).one())


def with_backlog(connection: Connection) -> list[DataStore]:
    """Those in which a document waits for its vectors."""
    waiting = select(embeddings.c.document).where(
        embeddings.c.store == data_stores.c.key, embeddings.c.position.is_(None)
    )
    # With EXISTS, PostgreSQL may choose to read the whole table.
    first = waiting.order_by(embeddings.c.position, embeddings.c.claimed).limit(1).scalar_subquery()
    return _stores(connection, select(data_stores).where(first.is_not(None)))


def importing(connection: Connection) -> list[DataStore]:
    pending = select(operations.c.store_id).where(operations.c.pending.is_not(None))
    return _stores(connection, select(data_stores).where(data_stores.c.id.in_(pending)))


def configure(connection: Connection, store: DataStore, config: StoreConfig) -> DataStore:
    connection.execute(
        update(data_stores).where(data_stores.c.key == store.key).values(config=asdict(config))
    )
    return get(connection, store.id)


def set_schema(connection: Connection, store: DataStore, schema: Schema) -> DataStore:
    connection.execute(update(data_stores).where(data_stores.c.key == store.key).values(schema=schema.text))
    return get(connection, store.id)


def set_stale_records(connection: Connection, store: DataStore, value: bool) -> None:
    connection.execute(update(data_stores).where(data_stores.c.key == store.key).values(stale_records=value))


def with_stale_records(connection: Connection) -> list[DataStore]:
    rows = connection.execute(select(data_stores).where(data_stores.c.stale_records)).mappings()
    return [_data_store(dict(row)) for row in rows]


def set_read_with(connection: Connection, store: DataStore, versions: str) -> None:
    connection.execute(update(data_stores).where(data_stores.c.key == store.key).values(read_with=versions))


def set_builds(connection: Connection, store: DataStore, build: Build, successor: Build | None) -> DataStore:
    own = update(data_stores).where(data_stores.c.key == store.key)
    connection.execute(own.values(engine=build.engine, build=build.number, successor=successor))
    return get(connection, store.id)


def remove(connection: Connection, store: DataStore) -> None:
    connection.execute(delete(data_stores).where(data_stores.c.key == store.key))
    quotations.withdraw_all_gone(connection)
    connection.execute(insert(retired).values(generation=store.generation))


def is_retired(connection: Connection, generation: str) -> bool:
    return connection.scalar(select(retired).where(retired.c.generation == generation)) is not None


def _missing(store_id: str) -> NotFoundError:
    return NotFoundError(f"There is no data store {quoted(store_id)}.").with_remedy(
        "Check the name, or create it with CreateDataStore or `citewell index PATH --store ID`."
    )


def _stores(connection: Connection, query: Select[Any]) -> list[DataStore]:
    return [_data_store(dict(row)) for row in connection.execute(query).mappings()]


def _data_store(row: dict[str, Any]) -> DataStore:
    config = row["config"]
    typed = {
        "chunking": config["chunking"] and Chunking(**config["chunking"]),
        "solution_types": tuple(config["solution_types"]),
    }
    space = row["space"] and VectorSpace(**row["space"])
    read = {"config": StoreConfig(**config | typed), "space": space, "schema": schema_of(row["schema"])}
    build = Build(EngineKind(row.pop("engine")), row["build"])
    successor = row["successor"] and Build(EngineKind(row["successor"][0]), row["successor"][1])
    return DataStore(**{**row, **read, "build": build, "successor": successor})
