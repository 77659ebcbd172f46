import json
import secrets
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, replace
from datetime import UTC, date, datetime

import pytest
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.config import Config
from alembic.runtime.migration import MigrationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from sqlalchemy import NullPool, create_engine

from citewell.app.documents.crud import create_document
from citewell.app.documents.indexing import ensure_store
from citewell_indexer.domain.stores import StoreConfig
from citewell_indexer.errors import AlreadyExistsError, FailedPreconditionError
from citewell_indexer.ingest.prepare import prepare
from citewell_indexer.store import allowances, changes, chunks, containers, data_stores, documents, vectors
from citewell_indexer.store.tables import metadata
from tests.helpers.harness import eventually, install
from tests.helpers.notes import note, put, store_of


@pytest.mark.filterwarnings("ignore:.*expression-based index")
def test_the_migrations_build_the_declared_schema(sql_installation, database_url):
    with sql_installation.database.read() as connection:
        context = MigrationContext.configure(connection, opts={"compare_type": not database_url})
        assert compare_metadata(context, metadata) == []
        if not database_url:
            assert connection.exec_driver_sql("PRAGMA journal_mode").scalar() == "wal"
            return
        texts = connection.exec_driver_sql(
            "SELECT DISTINCT data_type, collation_name FROM information_schema.columns WHERE udt_name IN "
            "('text', 'varchar') AND table_schema = 'public' AND table_name <> 'alembic_version'"
        )
        assert texts.all() == [("text", "C")]


def test_data_from_a_newer_version_is_refused(sql_installation, reopen):
    with sql_installation.database.write() as connection:
        connection.exec_driver_sql("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(FailedPreconditionError, match=r"newer Citewell.*Upgrade Citewell"):
        reopen()


def test_many_may_open_a_new_database_at_once(reopen):
    def create(number):
        with reopen() as installation:
            return ensure_store(installation, "s", print).key

    with ThreadPoolExecutor(4) as pool:
        assert len(set(pool.map(create, range(4)))) == 1


def test_a_read_keeps_its_snapshot_and_a_failed_write_leaves_nothing(sql_installation):
    store = ensure_store(sql_installation, "a", print)
    with sql_installation.database.read() as connection:
        assert data_stores.page(connection) == [store]
        ensure_store(sql_installation, "b", print)
        assert data_stores.page(connection) == [store]
    with pytest.raises(KeyboardInterrupt), sql_installation.database.write() as connection:
        data_stores.remove(connection, store)
        raise KeyboardInterrupt
    assert ensure_store(sql_installation, "a", print) == store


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
    with install(tmp_path, database_url="") as upgraded, upgraded.database.read() as connection:
        assert vectors.backlog(connection, data_stores.get(connection, "a")) == 3


@settings(max_examples=30, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text("\0\uffff0a%_\\'é😀", max_size=8))
def test_any_text_is_stored_and_looked_up_as_it_is(sql_installation, text):
    store = store_of(sql_installation)
    prepared = prepare(replace(note("d", "x"), fields={text: text}, source=f"{text}/file"), store.config, len)
    prepared = replace(prepared, title=text, chunks=(replace(prepared.chunks[0], text=text),))
    with sql_installation.database.write(store.id) as connection:
        documents.put(connection, store, [prepared])
        found = documents.get(connection, store, "d")
        assert (found.parsed_title, found.fields) == (text, {text: text})
        assert chunks.of_documents(connection, [found.key])[found.key][0].text == text
        assert containers.count(connection, store, f"{text}/file") == 1
        assert documents.find(connection, store, text) is None


def test_sources_of_any_length_are_told_apart(sql_installation):
    store, folder = store_of(sql_installation), f"file:///{secrets.token_hex(5000)}"
    with sql_installation.database.write(store.id) as connection:
        for name in "ab":
            uri = f"{folder}/{name}"
            documents.put(
                connection, store, [prepare(replace(note(name, "x"), source=uri), store.config, len)]
            )
            containers.remember_bundle(connection, store, uri, name)
            containers.remember_link(connection, store, uri, [uri])
        containers.replace_failures(
            connection, store, [], [containers.FailedFile(uri, uri, "", datetime.now(UTC))]
        )
        assert [containers.unchanged_bundle(connection, store, uri, stamp) for stamp in "ab"] == [None, 1]
        assert containers.holds_any(connection, store, folder)


def test_ids_are_listed_by_code_point(sql_installation):
    ids = ["A", "B-1", "B1", "_", "a", "b"]
    for id in reversed(ids):
        put(sql_installation, id, "x")
    with sql_installation.database.read() as connection:
        assert [own.id for own in documents.page(connection, store_of(sql_installation), "", 10)] == ids


def test_the_log_has_no_gap_when_writers_overtake_each_other(sql_installation):
    """The scopes differ, so that nothing but the store's counter puts these in order."""
    store, finished = store_of(sql_installation), threading.Event()

    def write(writer):
        for number in range(15):
            prepared = prepare(note(f"{writer}{number}", "x"), store.config, len)
            with sql_installation.database.write(writer) as connection:
                documents.put(connection, store, [prepared])
                finished.wait(0.003 * (number % 3))

    def follow():
        seen, is_last = [], False
        while not is_last:
            is_last = finished.is_set()
            with sql_installation.database.read() as connection:
                seen += changes.after(connection, store, seen[-1][0] if seen else 0, 100)
        return seen

    with ThreadPoolExecutor(5) as pool:
        follower = pool.submit(follow)
        list(pool.map(write, "abcd"))
        finished.set()
    positions, keys = zip(*follower.result(), strict=True)
    assert positions == tuple(range(1, 61)) and len(set(keys)) == 60


def test_of_racing_writers_one_wins_and_the_rest_are_told(sql_installation):
    store_of(sql_installation)

    def create(number):
        with sql_installation.database.write("/u") as connection:
            took = allowances.take(connection, "u", date(2026, 1, 1), 3)
        try:
            return took, bool(create_document(sql_installation, "s", note("d", str(number)), print))
        except AlreadyExistsError:
            return took, False

    with ThreadPoolExecutor(8) as pool:
        assert list(map(sum, zip(*pool.map(create, range(8)), strict=True))) == [3, 1]


def test_a_lock_excludes_others_until_it_is_left(sql_installation, reopen):
    with reopen() as other:
        with sql_installation.database.lock("a", 0), other.database.lock("b", 0):
            for contender in sql_installation, other:
                with pytest.raises(TimeoutError), contender.database.lock("a", 0.05):
                    pass
        with other.database.lock("a", 0):
            pass


def test_what_is_cached_is_read_again_after_any_commit(sql_installation, reopen, database_url):
    store, reads = store_of(sql_installation), []

    def head(connection):
        reads.append(1)
        return data_stores.refresh(connection, store).head

    before = sql_installation.database.cached_read(head)

    def is_cached():
        count = len(reads)
        assert sql_installation.database.cached_read(head) == before
        return len(reads) == count

    assert eventually(is_cached) if database_url else is_cached()  # Any commit on a server counts.
    put(sql_installation, "a", "Written here.")
    assert (between := sql_installation.database.cached_read(head)) > before
    with reopen() as other:
        put(other, "b", "Written by another process.")
    assert sql_installation.database.cached_read(head) > between
