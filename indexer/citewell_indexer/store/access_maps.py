"""The access map that a store remembers."""

from dataclasses import replace

from sqlalchemy import Connection, delete, insert, select

from citewell_indexer.domain.acl import AccessMap
from citewell_indexer.domain.stores import DataStore
from citewell_indexer.store import data_stores
from citewell_indexer.store.tables import access_maps


def of(connection: Connection, store: DataStore) -> AccessMap | None:
    if not store.config.has_access_map:
        return None
    rules = connection.scalars(select(access_maps.c.rules).where(access_maps.c.store == store.key)).one()
    return AccessMap({uri: tuple(principals) for uri, principals in rules.items()})


def put(connection: Connection, store: DataStore, access: AccessMap) -> DataStore:
    """From now on the store checks who reads."""
    connection.execute(delete(access_maps).where(access_maps.c.store == store.key))
    connection.execute(insert(access_maps).values(store=store.key, rules=access.rules))
    config = replace(store.config, acl_enabled=True, has_access_map=True)
    return data_stores.configure(connection, store, config)
