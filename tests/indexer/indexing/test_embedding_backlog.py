"""Embedding comes after keyword search, can be resumed, and never mixes or repeats its work."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.documents import imports
from citewell.app.documents.embedding import change_embedder, embed_store, remove_unused_vectors
from citewell.app.documents.indexing import RunContext, index_paths
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.domain.controls import Target
from citewell_indexer.store import vectors
from tests.helpers.calls import holding
from tests.helpers.harness import eventually, install, plain, run, serving

PUPPY = "bringing a puppy to work"
DOGS = "Dogs are welcome in the office if they are kept on a lead."


def write(installation, folder, texts):
    folder.mkdir(exist_ok=True)
    for name, text in texts.items():
        (folder / f"{name}.md").write_text(text, encoding="utf-8")
    warnings = []
    index_paths(installation, "default", IndexRequest((str(folder),)), RunContext(warnings.append))
    return warnings


def ask(installation, query, **options):
    warnings = []
    request = SearchParams(Target("default"), query, ContentSpec(), OPERATOR, **options)
    found = search_and_summarize(installation, request, warnings.append)
    return [result.hit.document.title for result in found.results], " ".join(warnings)


def test_only_a_changed_chunk_is_embedded_again(remote_embedder, tmp_path):
    with install(tmp_path / "data", **remote_embedder.settings) as installation:
        write(
            installation, tmp_path / "docs", {"a": f"# Site\n\n## Pets\n\n{DOGS}\n\n## Lift\n\nIt is slow."}
        )
        embed_store(installation, "default")
        remote_embedder.texts.clear()
        write(
            installation, tmp_path / "docs", {"a": f"# Site\n\n## Pets\n\n{DOGS}\n\n## Lift\n\nIt is fast."}
        )
        remove_unused_vectors(installation, "default")
        embed_store(installation, "default")
        assert remote_embedder.texts == ["Site\nLift\n\nIt is fast."]
        assert ask(installation, PUPPY) == (["Site"], "")


def test_another_process_resumes_and_ranking_is_fair_meanwhile(remote_embedder, tmp_path):
    texts = {f"a{n:02}": f"Room {n} has a table, six chairs, a projector and a kettle." for n in range(40)}
    with install(tmp_path / "data", **remote_embedder.settings) as installation:
        write(installation, tmp_path / "docs", texts | {"last": "Descale the kettle weekly."})
        assert ask(installation, "descale kettle")[0][0] == "last"
        assert not embed_store(installation, "default", timeout=0)
        titles, warning = ask(installation, "descale kettle")
        assert titles[0] == "last"
        assert "keyword alone" in warning
    with install(tmp_path / "data", **remote_embedder.settings) as installation:
        assert embed_store(installation, "default")
        assert ask(installation, "descale kettle")[1] == ""
    chunks = [text for text in remote_embedder.texts if text.endswith(("a kettle.", "weekly."))]
    assert len(chunks) == len(set(chunks)) == 41


def test_the_processes_of_a_server_do_not_embed_the_same_chunk(remote_embedder, tmp_path, monkeypatch):
    def process():
        installation = install(tmp_path / "data", **remote_embedder.settings)
        installation.share(tmp_path)
        return installation

    with process() as first, process() as second, ThreadPoolExecutor() as threads:
        write(first, tmp_path / "docs", {"dogs": DOGS})
        change_embedder(first, "default")
        with holding(monkeypatch, first.models.embedder(first.models.roles.embedder), "embed") as calls:
            embedding = threads.submit(embed_store, first, "default")
            eventually(lambda: calls)
            embed_store(second, "default", timeout=0)
        assert embedding.result() and embed_store(second, "default")
    assert sum(DOGS in text for text in remote_embedder.texts) == 1


@pytest.mark.parametrize(
    "fault", [(500, {"error": {"message": "out of memory"}}), (200, {"data": []}), (200, "?")]
)
def test_a_failing_embedder_leaves_keyword_results_and_a_warning(
    remote_embedder, tmp_path, fault, monkeypatch
):
    monkeypatch.setenv("OPENAI_API_KEY", "for another server")
    with serving(tmp_path, **remote_embedder.settings) as vertex:
        store = vertex.create_store({"dogs": DOGS})
        remote_embedder.fault = fault
        assert vertex.ids(store, "dogs") == ["dogs"]
        assert vertex.warned("CITEWELL_EMBEDDINGS_BASE_URL")
        remote_embedder.fault = None
        assert (vertex.ids(store, PUPPY), vertex.warnings) == (["dogs"], [])
    assert remote_embedder.keys == {"Bearer none"}


@pytest.mark.model
def test_a_store_keeps_its_embedder_until_it_is_reindexed(remote_embedder, tmp_path):
    with install(tmp_path / "data", profile="english") as installation:
        write(installation, tmp_path / "docs", {"dogs": DOGS})
        embed_store(installation, "default")
    remote_embedder.dimensions = 300
    with install(tmp_path / "data", **remote_embedder.settings) as installation:
        (warning,) = write(installation, tmp_path / "docs", {"lift": "The lift is slow."})
        assert "citewell reindex --store default" in warning
        embed_store(installation, "default")
        assert (ask(installation, PUPPY), remote_embedder.texts) == ((["dogs"], ""), [])

        assert change_embedder(installation, "default").dimensions == 300
        assert ask(installation, PUPPY)[0] == []
        embed_store(installation, "default")
        assert ask(installation, PUPPY) == (["dogs"], "")

        remote_embedder.dimensions = 200
        titles, warning = ask(installation, "dogs")
        assert titles == ["dogs"]
        assert "citewell reindex" in warning


def test_an_import_is_done_once_its_documents_are_embedded(english_server, monkeypatch):
    monkeypatch.setattr(imports, "_EMBEDDING_SECONDS", 0)
    store = english_server.create_store()
    rooms = [{"id": f"r{n}"} | plain(f"Room {n} has a kettle.") for n in range(100)]
    operation = english_server.import_documents(store, [*rooms, {"id": "dogs"} | plain(DOGS)])
    assert not operation.result(timeout=120).error_samples
    assert (english_server.ids(store, PUPPY), english_server.warnings) == (["dogs"], [])


@pytest.mark.model
def test_the_english_profile_warns_of_other_languages(tmp_path):
    german = "Alle Mitarbeiter müssen auf Reisen immer das Netz der Firma benutzen."
    with install(tmp_path / "data", profile="english") as installation:
        (warning,) = write(installation, tmp_path / "docs", {"a": german, "b": german, "dogs": DOGS})
    assert "2 of 3 documents are not in English (de)" in warning
    assert "CITEWELL_PROFILE=multilingual" in warning


@pytest.mark.model
def test_no_wait_returns_before_embedding_and_reindex_finishes_it(tmp_path):
    (tmp_path / "dogs.md").write_text(DOGS)
    run("index", "dogs.md", "--no-wait", cwd=tmp_path, CITEWELL_PROFILE="english")
    early = run("search", "dogs", cwd=tmp_path, CITEWELL_PROFILE="english")
    assert early.stdout.startswith(DOGS)
    assert "keyword alone" in early.stderr
    run("reindex", cwd=tmp_path, CITEWELL_PROFILE="english")
    late = run("search", "Are puppies allowed at work?", cwd=tmp_path, CITEWELL_PROFILE="english")
    assert (late.stdout.startswith(DOGS), late.stderr) == (True, "")


def test_a_search_goes_by_keyword_while_the_vectors_load(remote_embedder, tmp_path, monkeypatch):
    with install(tmp_path / "data", opensearch_url="", **remote_embedder.settings) as installation:
        write(installation, tmp_path / "docs", {"pets": DOGS})
        embed_store(installation, "default")
        with holding(monkeypatch, vectors, "after"):
            titles, warning = ask(installation, "dogs", timeout=0.05)
        assert titles == ["pets"]
        assert "still loading" in warning
        assert ask(installation, PUPPY) == (["pets"], "")
