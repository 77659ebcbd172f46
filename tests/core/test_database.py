import json
from dataclasses import asdict

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from sqlalchemy import NullPool, create_engine

from citewell.app.indexing import ensure_store
from citewell_indexer.errors import FailedPreconditionError
from citewell_indexer.records import StoreConfig
from citewell_indexer.store import data_stores, vectors
from citewell_indexer.store.tables import metadata
from tests.harness import install


def test_the_migrations_build_the_declared_schema_in_wal_mode(installation):
    with installation.database.read() as connection:
        assert compare_metadata(MigrationContext.configure(connection), metadata) == []
        assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"


def test_data_from_a_newer_version_is_refused(installation):
    with installation.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(FailedPreconditionError, match="newer Citewell"):
        install(installation.settings.data_dir)


def test_a_read_keeps_its_snapshot_and_a_failed_write_leaves_nothing(installation):
    store = ensure_store(installation, "a", print)
    with installation.database.read() as connection:
        assert data_stores.page(connection) == [store]
        ensure_store(installation, "b", print)
        assert data_stores.page(connection) == [store]
    with pytest.raises(KeyboardInterrupt), installation.database.write() as connection:
        data_stores.remove(connection, store)
        raise KeyboardInterrupt
    assert ensure_store(installation, "a", print) == store


def test_documents_from_before_vectors_join_the_backlog(tmp_path):
    config = Config()
    config.set_main_option("script_location", "citewell_migrations:.")
    with create_engine(f"sqlite:///{tmp_path}/citewell.db", poolclass=NullPool).begin() as connection:
        config.attributes["connection"] = connection
        command.upgrade(config, "0001")
        stored = json.dumps(asdict(StoreConfig("A")))
        connection.exec_driver_sql(
            "INSERT INTO data_stores VALUES (1, 'a', ?, 'bytes', '2026-01-01', 'g', 0, 0)", (stored,)
        )
        connection.exec_driver_sql(
            "INSERT INTO documents VALUES (1, 1, 'd', '', '', 'text/plain', '', 'en', NULL, NULL, 3, "
            "'2026-01-01')"
        )
    with install(tmp_path) as upgraded, upgraded.database.read() as connection:
        assert vectors.backlog(connection, data_stores.get(connection, "a")) == 3
