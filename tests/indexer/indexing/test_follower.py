"""SQL is the truth, and the index is a cache of it."""

import itertools
import shutil
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import pytest

from citewell.app.admin.data_stores import delete_data_store
from citewell.app.admin.status import index_lag, why_not_ready
from citewell.app.documents import crud
from citewell.app.documents.embedding import embed_store
from citewell.app.query.search import CATCHING_UP
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.engines.embedded import engine as embedded
from citewell_indexer.engines.embedded.engine import EmbeddedEngine
from citewell_indexer.errors import UnavailableError
from citewell_indexer.indexing import follower
from citewell_indexer.ingest import batches
from citewell_indexer.ingest.prepare import prepare, prepare_all
from citewell_indexer.parsers.parsed import DEFAULTS
from citewell_indexer.store import changes, documents
from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.harness import install
from tests.helpers.notes import find, follow, note, put, store_of
from tests.helpers.word_embedder import WordEmbedder


def test_two_installations_on_one_directory_see_each_others_writes(sql_installation, reopen):
    with reopen() as other:
        for n, (writer, reader) in enumerate([(sql_installation, other), (other, sql_installation)] * 2, 1):
            put(writer, f"d{n}", "apple")
            assert find(reader, "apple")[1:] == (n, [])


@pytest.mark.parametrize("damage", ["all", "chunks", "documents/meta.json"])
def test_a_lost_index_is_rebuilt_from_sql_in_batches(sql_installation, reopen, monkeypatch, damage):
    monkeypatch.setattr(follower, "_BATCH_DOCUMENTS", 2)
    for id in "abcde":
        put(sql_installation, id, "apple")
    crud.delete_document(sql_installation, "s", "c")
    assert find(sql_installation, "apple") == (list("abde"), 4, [])
    (folder,) = sql_installation.settings.data_dir.glob("indexes/*/")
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
def test_a_stale_index_may_miss_but_never_leaks_or_counts_what_is_gone(sql_installation, chunks):
    for id in "abc":
        put(sql_installation, id, "secret")
    follow(sql_installation)
    with sql_installation.indexes.engine(store_of(sql_installation)).lock(1):
        crud.delete_document(sql_installation, "s", "a")
        put(sql_installation, "b", "public")
        ids, total, warnings = find(sql_installation, "secret", chunks=chunks, timeout=0.01)
        assert (ids, total) == (["c"], 1)
        assert "catching up" in warnings[0]
    assert find(sql_installation, "secret public", chunks=chunks) == (["b", "c"], 2, [])


def test_a_crash_between_the_two_commits_duplicates_nothing(sql_installation, monkeypatch):
    put(sql_installation, "a", "apple")
    follow(sql_installation)
    put(sql_installation, "b", "apple")
    commit, calls = embedded._commit, itertools.count()

    def chunks_only(writer, cursor):
        if next(calls) % 2:
            raise OSError("No space left on device")
        commit(writer, cursor)

    with monkeypatch.context() as patch, pytest.raises(UnavailableError, match="No space"):
        patch.setattr(embedded, "_commit", chunks_only)
        ids, _, warnings = find(sql_installation, "apple")
        assert ids == ["a"] and "catching up" in warnings[0]
        follow(sql_installation)
    assert (
        find(sql_installation, "apple") == find(sql_installation, "apple", chunks=True) == (["a", "b"], 2, [])
    )


def test_searches_do_not_wait_for_a_bulk_import_until_it_ends(sql_installation, monkeypatch):
    monkeypatch.setattr(batches, "_COMMIT_ROWS", 1)
    put(sql_installation, "a", "apple")
    follow(sql_installation)
    store = store_of(sql_installation)
    engine = sql_installation.indexes.engine(store)
    with batches.BatchWriter(sql_installation.indexes, store) as writer, engine.lock(1):
        writer.add(prepare(note("b", "apple"), store.config, len))
        assert find(sql_installation, "apple", timeout=0.01) == (["a"], 1, [])
    assert find(sql_installation, "apple") == (["a", "b"], 2, [])


@pytest.mark.slow
def test_concurrent_writers_each_read_their_own_writes(sql_installation):
    def work(worker):
        for version in range(4):
            put(sql_installation, f"d{worker}", f"{'wxyz'[worker] * 3}{'abcd'[version] * 3} shared")
            assert find(sql_installation, f"{'wxyz'[worker] * 3}{'abcd'[version] * 3}", timeout=60)[0] == [
                f"d{worker}"
            ]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert find(sql_installation, "shared") == (["d0", "d1", "d2", "d3"], 4, [])


@pytest.mark.slow
@pytest.mark.parametrize("part", ["idx", "pos", "term", "store", "fast", "fieldnorm", "del"])
def test_a_corrupt_or_lost_file_of_an_index_is_noticed(sql_installation, reopen, part):
    with batches.BatchWriter(sql_installation.indexes, store := store_of(sql_installation)) as writer:
        for id in "abc":
            writer.add(prepare(note(id, "red apple"), store.config, len))
    crud.delete_document(sql_installation, "s", "c")
    for damage in "flip", "unlink":
        assert find(sql_installation, '"red apple"') == (["a", "b"], 2, [])
        assert not sql_installation.indexes.engine(store).is_damaged()
        files = sql_installation.settings.data_dir.glob(f"indexes/*/chunks/*.{part}")
        data = (file := max(files, key=lambda file: file.stat().st_size)).read_bytes()
        file.unlink()
        if damage == "flip":
            file.write_bytes(bytes([data[0] ^ 1]) + data[1:])
        with reopen() as other:
            assert other.indexes.engine(store).is_damaged()
            other.indexes.discard_if_damaged(store)
            assert find(other, '"red apple"', chunks=True) == (["a", "b"], 2, [])
        assert not sql_installation.indexes.engine(store).is_damaged()
        put(sql_installation, "c", "For the next deletion.")
        follow(sql_installation)
        crud.delete_document(sql_installation, "s", "c")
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


def test_recent_changes_are_not_trimmed(sql_installation):
    put(sql_installation, "a", "apple")
    sql_installation.indexes.trim_log(store_of(sql_installation))
    assert store_of(sql_installation).trimmed == 0


def test_a_server_is_ready_once_its_indexes_have_been_whole(sql_installation):
    put(sql_installation, "a", "apple")
    assert (why_not_ready(sql_installation), index_lag(sql_installation, store_of(sql_installation))) == (
        "an index is being built",
        1,
    )
    follow(sql_installation)
    assert (why_not_ready(sql_installation), index_lag(sql_installation, store_of(sql_installation))) == (
        "",
        0,
    )


def test_a_sweep_removes_only_what_this_database_has_done_with(sql_installation, monkeypatch):
    put(sql_installation, "a", "apple")
    follow(sql_installation)
    (own,) = (folder := sql_installation.settings.data_dir / "indexes").glob("*/")
    stem = own.name.rpartition("-")[0]
    others = {f"{stem}-999", "s-0123456789abcdef-4", "notes"}  # A newer version's, and another database's.
    for name in *others, f"{stem}-1":
        (folder / name).mkdir()
    sql_installation.indexes.sweep()
    assert {path.name for path in folder.glob("*/")} == {own.name, *others}
    with monkeypatch.context() as patch:  # As if another machine had deleted it.
        patch.setattr(sql_installation.indexes, "sweep", lambda: None)
        delete_data_store(sql_installation, "s", "")
    sql_installation.indexes.sweep()
    assert {path.name for path in folder.glob("*/")} == others


def test_a_search_waits_for_earlier_writes_only(sql_installation, monkeypatch):
    put(sql_installation, "calm", "apple")
    put(sql_installation, "busy", "pear")
    apply, batches = EmbeddedEngine.apply, []

    def overtaken(engine, batch):
        apply(engine, batch)
        batches.append(batch)
        put(sql_installation, "busy", "pear")

    monkeypatch.setattr(EmbeddedEngine, "apply", overtaken)
    assert (find(sql_installation, "apple"), len(batches)) == ((["calm"], 1, []), 1)


def test_a_bulk_run_indexes_what_sql_would_give_without_reading_it_back(sql_installation, monkeypatch):
    store, applied, apply = store_of(sql_installation), [], EmbeddedEngine.apply
    monkeypatch.setattr(EmbeddedEngine, "apply", lambda *both: (applied.extend(both[1].added), apply(*both)))
    texts = ["---\ntags: [a, b]\n---\n# Résumé\n\nWi-Fi on 3 May 2024.", "Ein Urlaubsantrag. " * 100, "x"]
    notes = [
        replace(note(f"d{n}", ""), content=Content("text/markdown", text.encode()), fields={"n": n / 3})
        for n, text in enumerate(texts + ["apple"] * 120)
    ]
    with monkeypatch.context() as patch, batches.BatchWriter(sql_installation.indexes, store) as writer:
        patch.setattr(follower, "entry_of", None)
        for prepared in prepare_all(notes, store.config, len, DEFAULTS, "", store.schema, with_tokens=True):
            writer.add(prepared)
    assert not sql_installation.indexes.ready(store)
    sql_installation.indexes.engine(store).clear()
    follow(sql_installation)
    assert applied[: len(notes)] == applied[len(notes) :]


@pytest.mark.parametrize("change", ["labels", "schema"])
def test_what_changes_during_a_bulk_run_is_indexed_as_it_is_now(sql_installation, monkeypatch, change):
    store, applied, apply = store_of(sql_installation), [], EmbeddedEngine.apply
    monkeypatch.setattr(EmbeddedEngine, "apply", lambda *both: (applied.extend(both[1].added), apply(*both)))
    with batches.BatchWriter(sql_installation.indexes, store) as writer:
        notes = [replace(note("a", "apple"), fields={"shelf": "top"})]
        writer.add(*prepare_all(notes, store.config, len, DEFAULTS, "", store.schema, with_tokens=True))
        writer.commit()
        if change == "labels":
            writer.relabel(Submission("a", fields={"shelf": "low"}), 1)
        else:
            with sql_installation.database.write(store.id) as connection:
                documents.admit(connection, store, {"shelf": "top"})
    if change == "labels":
        assert "low" in applied[-1].fields.words and "top" not in applied[-1].fields.words
    else:
        assert applied[-1].attributes["shelf"] == ["top"]
