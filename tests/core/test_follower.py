"""SQL is the truth, and the index is a cache of it."""

import shutil
from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app import documents
from citewell.app.indexing import ensure_store
from citewell.app.searching import Search, search
from citewell_indexer.engines.embedded import EmbeddedEngine
from citewell_indexer.errors import UnavailableError
from citewell_indexer.ingest import batches, follower
from citewell_indexer.ingest.prepare import prepare
from citewell_indexer.records import Content, Submission
from citewell_indexer.serving import Target
from tests.harness import install


def note(id, text):
    return Submission(id, Content("text/plain", text.encode()))


def put(installation, id, text):
    ensure_store(installation, "s", print)
    documents.update_document(installation, "s", note(id, text), print, allow_missing=True)


def follow(installation):
    store = ensure_store(installation, "s", print)
    installation.indexes.follow(store)


def find(installation, query, **options):
    """The ids, the total and the warnings."""
    warnings = []
    content = ContentSpec(chunk_results=options.pop("chunks", False))
    found = search(
        installation, Search(Target("s"), query, content, OPERATOR, limit=100, **options), warnings.append
    )
    return sorted(result.hit.document.id for result in found.results), found.total, warnings


def test_two_installations_on_one_directory_see_each_others_writes(installation):
    with install(installation.settings.data_dir) as other:
        for n, (writer, reader) in enumerate([(installation, other), (other, installation)] * 2, 1):
            put(writer, f"d{n}", "apple")
            assert find(reader, "apple")[1:] == (n, [])


@pytest.mark.parametrize("damage", ["all", "chunks", "documents/meta.json"])
def test_a_lost_index_is_rebuilt_from_sql_in_batches(installation, monkeypatch, damage):
    monkeypatch.setattr(follower, "_BATCH_DOCUMENTS", 2)
    for id in "abcde":
        put(installation, id, "apple")
    documents.delete_document(installation, "s", "c")
    assert find(installation, "apple") == (list("abde"), 4, [])
    (folder,) = installation.settings.data_dir.glob("indexes/*/")
    if damage.endswith(".json"):
        (folder / damage).write_text("{")
    else:
        shutil.rmtree(folder.parent if damage == "all" else folder / damage)
    monkeypatch.setattr("citewell_indexer.ingest.prepare.parse", None)
    with install(installation.settings.data_dir) as restarted:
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
    with installation.indexes.engine(ensure_store(installation, "s", print)).lock(1):
        documents.delete_document(installation, "s", "a")
        put(installation, "b", "public")
        ids, total, warnings = find(installation, "secret", chunks=chunks, patience=0.01)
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
        follow(installation)
    assert find(installation, "apple") == find(installation, "apple", chunks=True) == (["a", "b"], 2, [])


def test_searches_do_not_wait_for_a_bulk_import_until_it_ends(installation, monkeypatch):
    monkeypatch.setattr(batches, "_COMMIT_ROWS", 1)
    put(installation, "a", "apple")
    follow(installation)
    store = ensure_store(installation, "s", print)
    engine = installation.indexes.engine(store)
    with batches.BatchWriter(installation.indexes, store) as writer, engine.lock(1):
        writer.add(prepare(note("b", "apple"), store.config, len))
        assert find(installation, "apple", patience=0.01) == (["a"], 1, [])
    assert find(installation, "apple") == (["a", "b"], 2, [])


def test_concurrent_writers_each_read_their_own_writes(installation):
    def work(worker):
        for version in range(4):
            put(installation, f"d{worker}", f"{'wxyz'[worker] * 3}{'abcd'[version] * 3} shared")
            assert find(installation, f"{'wxyz'[worker] * 3}{'abcd'[version] * 3}", patience=60)[0] == [
                f"d{worker}"
            ]

    with ThreadPoolExecutor(4) as pool:
        list(pool.map(work, range(4)))
    assert find(installation, "shared") == (["d0", "d1", "d2", "d3"], 4, [])
