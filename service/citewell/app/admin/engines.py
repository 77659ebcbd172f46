"""Engines: one search over several data stores."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from datetime import UTC, datetime

from sqlalchemy import Connection

from citewell.app.admin.data_stores import check_display_name, check_id
from citewell.app.admin.operations import new_operation
from citewell.app.installation import Installation
from citewell_indexer.domain.controls import EVERY_STORE, Control, EngineConfig, SearchEngine, Target, listed
from citewell_indexer.domain.operations import Operation, OperationKind
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.errors import AlreadyExistsError, InvalidArgumentError, NotFoundError, quoted
from citewell_indexer.store import data_stores, events, operations, serving, sessions

_MAX_STORES = 50


def create_engine(
    installation: Installation, engine_id: str, config: EngineConfig, api_version: str
) -> Operation:
    check_id(engine_id, "engine_id")
    operation = new_operation(OperationKind.CREATE_ENGINE, engine_id, api_version)
    with installation.database.write() as connection:
        _check(connection, config)
        if serving.find_engine(connection, engine_id):
            raise AlreadyExistsError(f"The engine {engine_id!r} already exists. Choose another engine_id.")
        serving.put_engine(connection, SearchEngine(engine_id, config, *[operation.create_time] * 2))
        operations.add(connection, operation)
    return operation


def get_engine(installation: Installation, engine_id: str) -> SearchEngine:
    with installation.database.read() as connection:
        return serving.get_engine(connection, engine_id)


def list_engines(installation: Installation, after: str = "", limit: int | None = None) -> list[SearchEngine]:
    with installation.database.read() as connection:
        return serving.page_of_engines(connection, after, limit)


def update_engine(
    installation: Installation, engine_id: str, change: Callable[[SearchEngine], EngineConfig]
) -> SearchEngine:
    with installation.database.write() as connection:
        old = serving.get_engine(connection, engine_id)
        engine = replace(old, config=change(old), update_time=datetime.now(UTC))
        _check(connection, engine.config)
        serving.put_engine(connection, engine)
    return engine


def delete_engine(installation: Installation, engine_id: str, api_version: str) -> Operation:
    operation = new_operation(OperationKind.DELETE_ENGINE, engine_id, api_version)
    with installation.database.write() as connection:
        serving.remove_engine(connection, serving.get_engine(connection, engine_id).id)
        events.remove(connection, events.Selection(str(Target(engine_id, is_engine=True))))
        sessions.remove_of(connection, str(Target(engine_id, is_engine=True)))
        operations.add(connection, operation)
    return operation


def target_names(installation: Installation) -> dict[str, str]:
    """Each id that `target_named` knows, with its display name."""
    with installation.database.read() as connection:
        engines = {engine.id: engine.config.display_name for engine in serving.page_of_engines(connection)}
        stores = {store.id: store.config.display_name for store in data_stores.page(connection)}
    return stores | {id: name for id, name in engines.items() if id not in stores}


def target_named(installation: Installation, name: str) -> Target | None:
    """The data store with this id, or else the engine."""
    with installation.database.read() as connection:
        if data_stores.find(connection, name):
            return Target(name)
        return Target(name, is_engine=True) if serving.find_engine(connection, name) else None


def stores_of(connection: Connection, target: Target) -> list[DataStore]:
    ids = serving.get_engine(connection, target.id).config.store_ids if target.is_engine else [target.id]
    return [data_stores.get(connection, store_id) for store_id in ids]


def what_to_search(
    installation: Installation, target: Target, wanted: Collection[str]
) -> tuple[list[DataStore], list[Control]]:
    """The target's stores, or those of them that are `wanted`, and its active controls."""
    stores, controls = installation.database.cached_read(_stores_and_controls, target)
    if foreign := set(wanted) - {store.id for store in stores}:
        raise InvalidArgumentError(
            f"data_store_specs names {quoted(min(foreign))}, which {target} does not search. Leave it out."
        )
    return [store for store in stores if not wanted or store.id in wanted], list(controls)


def _stores_and_controls(connection: Connection, target: Target) -> tuple[list[DataStore], list[Control]]:
    if target != EVERY_STORE:
        stores = stores_of(connection, target)
        return stores, _switched_on(serving.controls_of(connection, target), stores)
    if not (stores := data_stores.page(connection, "", _MAX_STORES + 1)):
        raise NotFoundError("Nothing has been indexed yet.").with_remedy("Run `citewell index PATH` first.")
    if len(stores) > _MAX_STORES:
        raise InvalidArgumentError(f"There are over {_MAX_STORES} data stores. Name the one to search.")
    each = (serving.controls_of(connection, Target(store.id)) for store in stores)
    return stores, [control for controls in each for control in _switched_on(controls, stores)]


def _switched_on(controls: Sequence[Control], stores: Sequence[DataStore]) -> list[Control]:
    """In the serving config's order, and then the promotions of websites that need none."""
    websites = {store.id for store in stores if store.config.is_website}
    enabled = (
        control
        for control in controls
        if not control.active
        and control.rule.store_id in websites
        and control.rule.promotion
        and control.rule.promotion.enabled
    )
    return [*listed(controls), *enabled]


def _check(connection: Connection, config: EngineConfig) -> None:
    check_display_name(config.display_name, "engine")
    if not 0 < len(config.store_ids) <= _MAX_STORES:
        raise InvalidArgumentError(
            f"engine.data_store_ids has {len(config.store_ids)} entries. Name 1 to {_MAX_STORES} stores."
        )
    for store_id in config.store_ids:
        data_stores.get(connection, store_id)
