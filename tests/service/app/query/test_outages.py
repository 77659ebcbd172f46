"""An LLM, an embedder or a reader that fails or is slow costs a warning, and only while it lasts."""

from dataclasses import replace

import openai
import pytest

from citewell.answers.extract import ranking
from citewell.traffic import causes
from citewell_indexer.models import embedders
from tests.helpers.backends import HANG, Backends
from tests.helpers.calls import SUMMARY, await_metric, metric, post_search
from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.harness import branch, eventually, plain, serving
from tests.helpers.policies import LEAVE, QUESTION, STORE, asking, llm_settings, open_ai, with_policies
from tests.helpers.word_embedder import WordEmbedder

DEADLINE = {"x-server-timeout": "3"}


@pytest.fixture
def remote():
    with embeddings_server(WordEmbedder()) as server:
        server.settings["embedder"] = "words"  # Classifiers are cached by the name.
        yield server
        server.awake.set()


@pytest.mark.slow
def test_an_llm_that_is_down_then_hangs_then_recovers(tmp_path):
    with Backends() as llm, serving(tmp_path, **llm_settings(llm)) as server:
        with_policies(server)
        for llm.status, llm.chunks, cause in (503, [], "failed"), (200, [HANG], "in time"):
            response = post_search(server, headers=DEADLINE, **SUMMARY)
            assert LEAVE in response.json()["summary"]["summaryText"]
            assert cause in response.headers["citewell-warning"]
        llm.says(f"{LEAVE} [1]")
        assert (server.summary(STORE, QUESTION).summary_text, server.warnings) == (LEAVE, [])
        await_metric(server, "skipped_stages_total", 2, stage="llm")
        assert metric(server, "stage_seconds_count", stage="llm") == 3


@pytest.mark.slow
def test_an_embedder_that_hangs_is_not_asked_by_every_search(remote, tmp_path):
    with serving(tmp_path, **remote.settings) as server:
        assert "citewell-warning" not in post_search(with_policies(server)).headers
        remote.awake.clear()
        for cause in "gave no vectors", "stopped answering", "stopped answering":
            response = post_search(server, headers=DEADLINE)
            assert response.json()["results"]
            assert cause in response.headers["citewell-warning"]
        await_metric(server, "skipped_stages_total", 3, stage="embed")
        remote.awake.set()
        eventually(lambda: "citewell-warning" not in post_search(server).headers)


def test_an_embedder_that_is_down_leaves_a_backlog_and_a_warning(remote, tmp_path):
    with serving(tmp_path, **remote.settings) as server:
        with_policies(server)
        remote.fault = 503, {}
        server.call(
            "CreateDocument", parent=branch(STORE), document_id="new", document=plain("Kettles boil.")
        )
        assert metric(server, "embedding_backlog_chunks", store="policies") == 1
        assert server.summary(STORE, QUESTION, ignore_adversarial_query=True).summary_text
        assert server.warned("by keyword alone") and server.warned("by rules alone")
        remote.fault = None
        assert server.ids(STORE, QUESTION)
        assert not server.warned("CITEWELL_EMBEDDINGS_BASE_URL")
        # The classifier could not be trained, and need not wait before it tries again.
        assert server.installation.models.load("The classifier", lambda: "trained")


def test_one_hasty_caller_does_not_switch_the_embedder_off(remote, monkeypatch):
    monkeypatch.setattr(embedders, "_SILENT_SECONDS", 60)
    embedder = embedders.RemoteEmbedder("m", remote.settings["embeddings_base_url"], "")
    remote.awake.clear()
    with pytest.raises(embedders.OutageError):
        embedder.embed_query("quick", 0.05)
    remote.awake.set()
    assert embedder.embed_query("patient").any()


def test_the_reader_is_skipped_when_the_deadline_is_near(tmp_path, monkeypatch):
    monkeypatch.setattr(ranking, "_PASS_SECONDS", 120)
    with serving(tmp_path) as server:
        models = with_policies(server).installation.models
        models.roles, models.cross_encoder = replace(models.roles, ranker="slow"), lambda _: object()
        response = post_search(server, headers={"x-server-timeout": "60"}, **SUMMARY)
        assert LEAVE in response.json()["summary"]["summaryText"]
        assert "too little time" in response.headers["citewell-warning"]
        await_metric(server, "skipped_stages_total", 1, stage="read")


@pytest.mark.parametrize("status", [400, 401])
def test_a_providers_words_are_for_admins_and_the_log(remote, tmp_path, caplog, status):
    causes._log_once.cache_clear()
    with Backends() as llm, serving(tmp_path, **llm_settings(llm), **remote.settings) as server:
        with_policies(server)
        admin, reader = server.with_key("admin"), server.with_key("search")
        llm.status, remote.fault = status, (401, {"error": {"message": "Not for org-beta."}})
        for caller in reader, admin:
            assert LEAVE in caller.summary(STORE, QUESTION, ignore_adversarial_query=True).summary_text
            assert caller.warned("only quotes") and caller.warned("by keyword alone")
            for detail in "org-acme", "org-beta", "CITEWELL_":
                assert bool(caller.warned(detail)) == (caller is admin)
            with pytest.raises(openai.APIStatusError) as raised:
                open_ai(caller).chat.completions.create(**asking(model="assistant"))
            assert ("org-acme" in str(raised.value)) == (caller is admin)
    assert caplog.text.count("org-beta") == 1
    assert ("org-acme" if status == 401 else "refused a request with 400") in caplog.text
    assert "sesame" not in caplog.text
