"""SQL is the truth, and the index is a cache of it."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.app.admin.data_stores import delete_data_store
from citewell.app.admin.status import index_lag, why_not_ready
from citewell.app.documents import crud
from citewell.app.documents.embedding import embed_store
from citewell.app.query.search import CATCHING_UP
from citewell_indexer.engines.embedded.engine import EmbeddedEngine
from citewell_indexer.errors import UnavailableError
from citewell_indexer.indexing import follower
from citewell_indexer.ingest import batches
from citewell_indexer.ingest.prepare import prepare
from citewell_indexer.store import changes
from tests.harness import install
from tests.models.embeddings_server import embeddings_server
from tests.models.word_embedder import WordEmbedder
from tests.notes import find, follow, note, put, store_of


def test_two_installations_on_one_directory_see_each_others_writes(installation, reopen):
    with reopen() as other:
        for n, (writer, reader) in enumerate([(installation, other), (other, installation)] * 2, 1):
            put(writer, f"d{n}", "apple")
            assert find(reader, "apple")[1:] == (n, [])


@pytest.mark.parametrize("damage", ["all", "chunks", "documents/meta.json"])
def test_a_lost_index_is_rebuilt_from_sql_in_batches(installation, reopen, monkeypatch, damage):
    monkeypatch.setattr(follower, "_BATCH_DOCUMENTS", 2)
    for id in "abcde":
        put(installation, id, "apple")
    crud.delete_document(installation, "s", "c")
    assert find(installation, "apple") == (list("abde"), 4, [])
    (folder,) = installation.settings.data_dir.glob("indexes/*/")
    if damage.endswith(".json"):
        (folder / damage).write_text("{")
    else:
        shutil.rmtree(folder.parent if damage == "all" else folder / damage)
    monkeypatch.setattr("citewell_indexer.ingest.prepare.parse", None)
    with reopen() as restarted:
        assert find(restarted, "apple") == find(restarted, "apple", chunks=True) == (list("abde"), 4, [])


def test_an_index_that_is_ahead_of_the_database_is_rebuilt(tmp_path):
    with install(tmp_path) as installation:
        put(installation, "a", "apple")
    shutil.copy(tmp_path / "citewell.db", tmp_path / "copy")
    with install(tmp_path) as installation:
        put(installation, "b", "apple")
        assert find(installation, "apple")[1] == 2
    shutil.copy(tmp_path / "copy", tmp_path / "citewell.db")
    with install(tmp_path) as installation:
        assert find(installation, "apple") == (["a"], 1, [])


@pytest.mark.parametrize("chunks", [False, True])
def test_a_stale_index_may_miss_but_never_leaks_or_counts_what_is_gone(installation, chunks):
    for id in "abc":
        put(installation, id, "secret")
    follow(installation)
    with installation.indexes.engine(store_of(installation)).lock(1):
        crud.delete_document(installation, "s", "a")
        put(installation, "b", "public")
        ids, total, warnings = find(installation, "secret", chunks=chunks, timeout=0.01)
        assert (ids, total) == (["c"], 1)
        assert "catching up" in warnings[0]
    assert find(installation, "secret public", chunks=chunks) == (["b", "c"], 2, [])


def test_a_crash_between_the_two_commits_duplicates_nothing(installation, monkeypatch):
    put(installation, "a", "apple")
    follow(installation)
    put(installation, "b", "apple")
    write = EmbeddedEngine._write

    def chunks_only(engine, name, *rest):
        if name == "documents":
            raise OSError("No space left on device")
        write(engine, name, *rest)

    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="No space"):
        patch.setattr(EmbeddedEngine, "_write", chunks_only)
        ids, _, warnings = find(installation, "apple")
        assert ids == ["a"] and "catching up" in warnings[0]
        follow(installation)
    assert find(installation, "apple") == find(installation, "apple", chunks=True) == (["a", "b"], 2, [])


def test_searches_do_not_wait_for_a_bulk_import_until_it_ends(installation, monkeypatch):
    monkeypatch.setattr(batches, "_COMMIT_ROWS", 1)
    put(installation, "a", "apple")
    follow(installation)
    store = store_of(installation)
    engine = installation.indexes.engine(store)
    with batches.BatchWriter(installation.indexes, store) as writer, engine.lock(1):
        writer.add(prepare(note("b", "apple"), store.config, len))
        assert find(installation, "apple", timeout=0.01) == (["a"], 1, [])
    assert find(installation, "apple") == (["a", "b"], 2, [])


def test_concurrent_writers_each_read_their_own_writes(installation):
    def work(worker):
        for version in range(4):
            put(installation, f"d{worker}", f"{'wxyz'[worker] * 3}{'abcd'[version] * 3} shared")
            assert find(installation, f"{'wxyz'[worker] * 3}{'abcd'[version] * 3}", timeout=60)[0] == [
                f"d{worker}"
            ]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert find(installation, "shared") == (["d0", "d1", "d2", "d3"], 4, [])


@pytest.mark.parametrize("part", ["idx", "pos", "term", "store", "fast", "fieldnorm", "del"])
def test_a_corrupt_or_lost_file_of_an_index_is_noticed(installation, reopen, part):
    with batches.BatchWriter(installation.indexes, store := store_of(installation)) as writer:
        for id in "abc":
            writer.add(prepare(note(id, "red apple"), store.config, len))
    crud.delete_document(installation, "s", "c")
    for damage in "flip", "unlink":
        assert find(installation, '"red apple"') == (["a", "b"], 2, [])
        assert not installation.indexes.engine(store).is_damaged()
        files = installation.settings.data_dir.glob(f"indexes/*/chunks/*.{part}")
        data = (file := max(files, key=lambda file: file.stat().st_size)).read_bytes()
        file.unlink()
        if damage == "flip":
            file.write_bytes(bytes([data[0] ^ 1]) + data[1:])
        with reopen() as other:
            assert other.indexes.engine(store).is_damaged()
            other.indexes.discard_if_damaged(store)
            assert find(other, '"red apple"', chunks=True) == (["a", "b"], 2, [])
        assert not installation.indexes.engine(store).is_damaged()
        put(installation, "c", "For the next deletion.")
        follow(installation)
        crud.delete_document(installation, "s", "c")
        if part == "del":
            break  # A rebuilt index has none.


def test_an_index_behind_the_trimmed_log_is_rebuilt_and_shows_nothing_stale(reopen, tmp_path, database_url):
    with embeddings_server(WordEmbedder()) as embedder:
        settings = embedder.settings | {"change_log_days": 1e-9}
        with reopen(**settings) as installation, reopen(**settings) as other:
            for id in "ab":
                put(installation, id, "apples")
            embed_store(installation, "s")
            assert find(other, "applique")[:2] == (["a", "b"], 2)  # By their vectors alone.
            crud.delete_document(installation, "s", "a")
            installation.indexes.trim_log(store := store_of(installation))
            with installation.database.read() as connection:
                assert changes.after(connection, store, 0, 10) == []
            with installation.indexes.engine(store).lock(1):
                assert find(other, "apples", timeout=0.01) == ([], 0, [CATCHING_UP])
            assert find(other, "apples") == find(other, "applique") == (["b"], 1, [])


def test_recent_changes_are_not_trimmed(installation):
    put(installation, "a", "apple")
    installation.indexes.trim_log(store_of(installation))
    assert store_of(installation).trimmed == 0


def test_a_server_is_ready_once_its_indexes_have_been_whole(installation):
    put(installation, "a", "apple")
    assert (why_not_ready(installation), index_lag(installation, store_of(installation))) == (
        "an index is being built",
        1,
    )
    follow(installation)
    assert (why_not_ready(installation), index_lag(installation, store_of(installation))) == ("", 0)


def test_a_sweep_removes_only_what_this_database_has_done_with(installation, monkeypatch):
    put(installation, "a", "apple")
    follow(installation)
    (own,) = (folder := installation.settings.data_dir / "indexes").glob("*/")
    stem = own.name.rpartition("-")[0]
    others = {f"{stem}-999", "s-0123456789abcdef-4", "notes"}  # A newer version's, and another database's.
    for name in *others, f"{stem}-1":
        (folder / name).mkdir()
    installation.indexes.sweep()
    assert {path.name for path in folder.glob("*/")} == {own.name, *others}
    with monkeypatch.context() as patch:  # As if another machine had deleted it.
        patch.setattr(installation.indexes, "sweep", lambda: None)
        delete_data_store(installation, "s", "")
    installation.indexes.sweep()
    assert {path.name for path in folder.glob("*/")} == others


def test_a_search_waits_for_earlier_writes_only(installation, monkeypatch):
    put(installation, "calm", "apple")
    put(installation, "busy", "pear")
    apply, batches = EmbeddedEngine.apply, []

    def overtaken(engine, batch):
        apply(engine, batch)
        batches.append(batch)
        put(installation, "busy", "pear")

    monkeypatch.setattr(EmbeddedEngine, "apply", overtaken)
    assert (find(installation, "apple"), len(batches)) == ((["calm"], 1, []), 1)
