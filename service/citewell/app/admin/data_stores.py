"""Creating, reading, changing and deleting data stores."""

import re
from contextlib import suppress
from dataclasses import replace

from citewell.app.admin.operations import new_operation
from citewell.app.installation import Installation, Warn
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.operations import Failure, Operation, OperationKind
from citewell_indexer.domain.schema import Schema
from citewell_indexer.domain.stores import DataStore, StoreConfig
from citewell_indexer.errors import CitewellError, FailedPreconditionError, InvalidArgumentError, quoted
from citewell_indexer.store import data_stores, events, operations, serving, sessions, sources

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
_MAX_DISPLAY_NAME = 128
_CHUNK_SIZES = range(100, 501)


def create_data_store(
    installation: Installation,
    store_id: str,
    config: StoreConfig,
    api_version: str,
    warn: Warn,
    schema: Schema | None = None,
) -> Operation:
    check_id(store_id, "data_store_id")
    check_display_name(config.display_name, "data_store")
    if config.chunking and config.chunking.size not in _CHUNK_SIZES:
        raise InvalidArgumentError(
            f"chunk_size is {config.chunking.size}. Use {_CHUNK_SIZES[0]} to {_CHUNK_SIZES[-1]} tokens."
        )
    if config.is_website and config.acl_enabled:
        raise InvalidArgumentError("A PUBLIC_WEBSITE store's pages name no readers. Leave acl_enabled unset.")
    tokenizer, _ = installation.tokenizer(installation.settings.tokenizer, warn)
    operation = new_operation(OperationKind.CREATE_DATA_STORE, store_id, api_version)
    with installation.database.write() as connection:
        store = data_stores.create(connection, store_id, config, tokenizer, installation.indexes.configured)
        if schema:
            data_stores.set_schema(connection, store, schema)
        operations.add(connection, operation)
    return operation


def get_data_store(installation: Installation, store_id: str) -> DataStore:
    with installation.database.read() as connection:
        return data_stores.get(connection, store_id)


def refreshed(installation: Installation, store: DataStore) -> DataStore:
    with installation.database.read() as connection:
        return data_stores.refresh(connection, store)


def list_data_stores(
    installation: Installation, after: str = "", limit: int | None = None
) -> list[DataStore]:
    with installation.database.read() as connection:
        return data_stores.page(connection, after, limit)


def rename_data_store(installation: Installation, store_id: str, display_name: str) -> DataStore:
    check_display_name(display_name, "data_store")
    with installation.database.write() as connection:
        store = data_stores.get(connection, store_id)
        return data_stores.configure(connection, store, replace(store.config, display_name=display_name))


def delete_data_store(installation: Installation, store_id: str, api_version: str) -> Operation:
    operation = new_operation(OperationKind.DELETE_DATA_STORE, store_id, api_version)
    installation.audit.flush()  # Or its last searches might pass to a new store of the same id.
    with installation.database.write() as connection:
        store = data_stores.get(connection, store_id)
        for engine in serving.page_of_engines(connection):
            if store_id in engine.config.store_ids:
                raise FailedPreconditionError(
                    f"The engine {engine.id!r} searches the data store {store_id!r}. Take the store out of "
                    "it with UpdateEngine, or delete it first."
                )
        saved = sources.of_any_type(connection, store)
        events.remove_naming(connection, store)
        events.remove(connection, events.Selection(str(Target(store_id))))
        data_stores.remove(connection, store)
        serving.remove_controls(connection, Target(store_id))
        sessions.remove_of(connection, str(Target(store_id)))
        operations.end_pending(connection, store_id, Failure("NOT_FOUND", "The data store was deleted."))
        operations.add(connection, operation)
    for source in saved:
        installation.drop_cache(source)
    with suppress(CitewellError):  # The store is gone all the same, and a server sweeps again later.
        installation.indexes.sweep()
    return operation


def check_id(value: str, field: str) -> None:
    if not _ID.fullmatch(value):
        raise InvalidArgumentError(
            f"The {field} {quoted(value)} is not valid. Use 1 to 63 of a-z, 0-9, _ and -, "
            "starting with a letter or a digit."
        )


def check_display_name(name: str, owner: str) -> None:
    if not 0 < len(name) <= _MAX_DISPLAY_NAME:
        raise InvalidArgumentError(
            f"{owner}.display_name has {len(name)} characters. Give a name of 1 to {_MAX_DISPLAY_NAME}."
        )
