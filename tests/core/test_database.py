import pytest
from alembic.autogenerate import compare_metadata
from alembic.runtime.migration import MigrationContext

from citewell.app.indexing import ensure_store
from citewell_indexer.errors import FailedPreconditionError
from citewell_indexer.store import data_stores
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
