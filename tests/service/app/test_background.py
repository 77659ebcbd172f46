"""An idle server costs the same however many stores it has, and still attends to each that needs it."""

import gc
import sys
import threading
from collections import Counter
from contextlib import suppress
from pathlib import Path

import pytest
import requests
from sqlalchemy import event

from citewell.app import background
from citewell.app.admin.data_stores import get_data_store
from citewell_indexer.indexing import registry, upkeep
from tests.helpers.calls import await_metric, scrape
from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.harness import branch, eventually, index, plain, serving, store_name
from tests.helpers.word_embedder import WordEmbedder

pytestmark = pytest.mark.slow


@pytest.fixture(autouse=True)
def _brisk(monkeypatch):
    monkeypatch.setattr(background, "_TURN_SECONDS", 0.05)
    monkeypatch.setattr(registry, "_IN_USE_SECONDS", 0)
    monkeypatch.setattr(registry, "_KEPT_OPEN", 2)
    monkeypatch.setattr(upkeep, "_PATROL_SECONDS", 3600)


@pytest.fixture
def idle(tmp_path, database_url):
    with (
        embeddings_server(WordEmbedder()) as embedder,
        serving(tmp_path / "data", database_url=database_url, **embedder.settings) as server,
    ):
        yield server


def add_stores(server, count):
    stores = [server.create_store() for _ in range(count)]
    for store in stores:
        server.call(
            "CreateDocument", parent=branch(store), document_id="one", document=plain("Kettles boil.")
        )
        assert server.ids(store, "kettle") == ["one"]
    await_metric(server, "embedding_backlog_chunks", 0)
    eventually(lambda: all(is_followed(server, store) for store in stores))
    return stores


def is_followed(server, store):
    installation = server.installation
    return installation.indexes.has_followed(get_data_store(installation, store.rpartition("/")[2]))


def index_threads():
    found = set()
    for task in Path("/proc/self/task").iterdir():
        with suppress(OSError):
            if "tantivy" in (task / "comm").read_text():
                found.add(task.name)
    return found


def test_idle_stores_cost_no_statements_and_no_look_at_their_indexes(idle, monkeypatch):
    add_stores(idle, 12)
    statements, rounds, tended = Counter(), [], []
    due, backend = upkeep.Upkeep.due, idle.installation.database._backend

    def note_round(self):
        stores = due(self)
        if self._indexes is idle.installation.indexes:
            rounds.append(stores)
            tended.extend(stores)
        return stores

    def note_statement(*_):
        statements[threading.current_thread().name] += 1

    monkeypatch.setattr(upkeep.Upkeep, "due", note_round)
    eventually(lambda: rounds[-2:] == [[], []])
    rounds.clear()
    tended.clear()
    event.listen(backend.engine, "before_cursor_execute", note_statement)
    eventually(lambda: len(rounds) >= 20)
    event.remove(backend.engine, "before_cursor_execute", note_statement)
    assert not tended
    # PostgreSQL is asked once a round, in a transaction. SQLite knows that nothing was written.
    assert all(
        statements[name] <= 4 * len(rounds) for name in ("follower", "importer", "embedder", "sources")
    )


@pytest.mark.skipif(sys.platform != "linux", reason="It reads the names of threads from /proc")
def test_idle_stores_keep_no_threads_even_when_they_are_monitored(tmp_path, request):
    others = index_threads()
    gc.disable()  # An idle server collects nothing, so no cycle may hold an index.
    request.addfinalizer(gc.enable)
    with serving(tmp_path, opensearch_url="") as server:
        stores = add_stores(server, 12)
        for store in stores:
            spec = {"summary_spec": {}, "snippet_spec": {"return_snippet": True}}
            facets = [{"facet_key": {"key": "file_type"}}]
            server.but(rest=True).search(
                store, "ketle", spec, filter='NOT title: ANY("x")', facet_specs=facets
            )
            server.summary(store, "What boils, kettles?")
            server.complete(store, "ket")
        eventually(lambda: 0 < len(index_threads() - others) <= 2 * 2)
        server.installation.indexes.release_unused = lambda *_: None  # Whatever is opened now stays open.
        assert scrape(server).ok and requests.get(f"{server.url}/readyz").ok
        assert len(index_threads() - others) <= 2 * 2
        assert all(server.ids(store, "kettle") == ["one"] for store in stores)
        eventually(lambda: len(index_threads() - others) >= 2 * 12)


def test_another_process_s_write_is_embedded_and_indexed_with_no_search(idle, reopen, tmp_path):
    add_stores(idle, 2)
    (note := tmp_path / "note.txt").write_text("Zeppelins park on the roof.")
    with reopen() as elsewhere:
        index(elsewhere, "late", note)
    eventually(lambda: get_data_store(idle.installation, "late").space)
    await_metric(idle, "embedding_backlog_chunks", 0)
    eventually(lambda: is_followed(idle, store_name("late")))


def test_damage_to_an_index_that_nobody_uses_is_repaired(tmp_path, monkeypatch, caplog):
    with serving(tmp_path, opensearch_url="") as server:
        *_, store = add_stores(server, 3)
        (folder,) = (tmp_path / "indexes").glob(f"{store.rpartition('/')[2]}-*/")
        for file in folder.glob("documents/*.term"):
            file.unlink()
        monkeypatch.setattr(upkeep, "_PATROL_SECONDS", 0)
        eventually(lambda: "is damaged, and is rebuilt" in caplog.text)
        eventually(lambda: is_followed(server, store))
        assert server.ids(store, "kettle") == ["one"]
