"""Creating, reading, changing and deleting data stores."""

import re
from dataclasses import replace

from citewell.app.installation import Installation, Warn
from citewell.app.operations import new_operation
from citewell_indexer.errors import InvalidArgumentError, quoted
from citewell_indexer.records import DataStore, Failure, Operation, OperationKind, StoreConfig
from citewell_indexer.store import data_stores, operations

_ID = re.compile(r"[a-z0-9][a-z0-9_-]{0,62}")
_MAX_DISPLAY_NAME = 128
_CHUNK_SIZES = range(100, 501)


def create_data_store(
    installation: Installation, store_id: str, config: StoreConfig, api_version: str, warn: Warn
) -> Operation:
    if not _ID.fullmatch(store_id):
        raise InvalidArgumentError(
            f"The data_store_id {quoted(store_id)} is not valid. Use 1 to 63 of a-z, 0-9, _ and -, "
            "starting with a letter or a digit."
        )
    _check_display_name(config.display_name)
    if config.chunking and config.chunking.size not in _CHUNK_SIZES:
        raise InvalidArgumentError(
            f"chunk_size is {config.chunking.size}. Use {_CHUNK_SIZES[0]} to {_CHUNK_SIZES[-1]} tokens."
        )
    tokenizer, _ = installation.tokenizer(installation.settings.tokenizer, warn)
    operation = new_operation(OperationKind.CREATE_DATA_STORE, store_id, api_version)
    with installation.database.write() as connection:
        data_stores.create(connection, store_id, config, tokenizer)
        operations.add(connection, operation)
    return operation


def get_data_store(installation: Installation, store_id: str) -> DataStore:
    with installation.database.read() as connection:
        return data_stores.get(connection, store_id)


def list_data_stores(
    installation: Installation, after: str = "", limit: int | None = None
) -> list[DataStore]:
    with installation.database.read() as connection:
        return data_stores.page(connection, after, limit)


def rename_data_store(installation: Installation, store_id: str, display_name: str) -> DataStore:
    _check_display_name(display_name)
    with installation.database.write() as connection:
        store = data_stores.get(connection, store_id)
        return data_stores.configure(connection, store, replace(store.config, display_name=display_name))


def delete_data_store(installation: Installation, store_id: str, api_version: str) -> Operation:
    operation = new_operation(OperationKind.DELETE_DATA_STORE, store_id, api_version)
    with installation.database.write() as connection:
        store = data_stores.get(connection, store_id)
        data_stores.remove(connection, store)
        operations.end_pending(connection, store_id, Failure("NOT_FOUND", "The data store was deleted."))
        operations.add(connection, operation)
    installation.drop_index(store)
    return operation


def _check_display_name(name: str) -> None:
    if not 0 < len(name) <= _MAX_DISPLAY_NAME:
        raise InvalidArgumentError(
            f"data_store.display_name has {len(name)} characters. Give a name of 1 to {_MAX_DISPLAY_NAME}."
        )
