"""A document whose file has changed and cannot be read is marked everywhere, and never answered from."""

import json

import pytest

from citewell import Client
from citewell.access.callers import OPERATOR
from citewell.api.mcp import tools
from tests.helpers.drive import OLD_FARE, Drive, with_out_of_date_fares
from tests.helpers.harness import branch, pdf, run
from tests.helpers.policies import asking, open_ai

QUESTION = "What does a ferry ticket cost?"
EVERYTHING = {
    "snippet_spec": {"return_snippet": True},
    "extractive_content_spec": {"max_extractive_answer_count": 1, "max_extractive_segment_count": 1},
}


def fares(server, tmp_path):
    """The store's name, and the id of the document that is out of date."""
    store = server.create_store(chunking={})
    drive = with_out_of_date_fares(server.installation, tmp_path / "drive", store.rpartition("/")[2])
    return store, drive.documents()["Fares"].id


def test_results_are_marked_and_keep_their_snippets_and_segments(vertex, tmp_path):
    store, stale = fares(vertex, tmp_path)
    results = vertex.derived(store, QUESTION, **EVERYTHING)
    assert vertex.warned("out of date")
    marked, (current,) = results.pop(stale), results.values()
    assert (marked["out_of_date"], marked["extractive_answers"]) == (True, [])
    assert "12 euros" in marked["snippets"][0]["snippet"]
    assert marked["extractive_segments"][0]["content"] == OLD_FARE
    assert "out_of_date" not in current
    assert current["extractive_answers"]
    vertex.search(store, "refunded")
    assert not vertex.warned("out of date")


def test_chunks_and_documents_are_marked(server, tmp_path):
    store, stale = fares(server, tmp_path)
    name = f"{branch(store)}/documents/{stale}"
    (result,) = server.search(store, "euros", {"search_result_mode": "CHUNKS"}).results
    for message in (
        result.chunk,
        server.call("GetDocument", name=name),
        server.call("GetChunk", name=f"{name}/chunks/c1"),
        *server.call("ListChunks", parent=name).chunks,
    ):
        assert message.derived_struct_data["out_of_date"] is True


@pytest.mark.parametrize("mode", ["DOCUMENTS", "CHUNKS"])
@pytest.mark.parametrize("question", [QUESTION, "euros"])
@pytest.mark.parametrize("writer", ["quoting", "writing"])
def test_no_answer_and_no_prompt_is_taken_from_it(request, backends, tmp_path, writer, question, mode):
    server = request.getfixturevalue(writer)
    store, _ = fares(server, tmp_path)
    config = f"{store}/servingConfigs/default_config"
    replies = [
        server.search(store, question, {"summary_spec": {}, "search_result_mode": mode}).summary,
        server.call(
            "AnswerQuery",
            serving_config=config,
            query={"text": question},
            search_spec={"search_params": {"search_result_mode": mode}},
        ),
        server.call("StreamAnswerWithEvidence", serving_config=config, query=question),
        open_ai(server).chat.completions.create(**asking(question, store.rpartition("/")[2])),
    ]
    assert "12 euros" not in f"{replies} {backends.prompts}"
    assert ("refunded" in f"{replies} {backends.prompts}") == (question == QUESTION)


def test_an_earlier_answer_from_it_is_not_shown_to_the_llm(writing, backends, tmp_path):
    store = writing.create_store()
    drive = Drive(writing.installation, tmp_path / "drive", store.rpartition("/")[2])
    drive.write("Fares.pdf", pdf(OLD_FARE)["content"]["raw_bytes"])
    drive.write("Refunds.txt", "A refund takes a week.")
    drive.index()
    backends.says(f"{OLD_FARE} [1]")
    asked = {"serving_config": f"{store}/servingConfigs/default_config"}
    first = writing.call("AnswerQuery", **asked, query={"text": QUESTION}, session=f"{store}/sessions/-")
    assert first.answer.answer_text == OLD_FARE
    drive.write("Fares.pdf", "No PDF.")
    drive.index()
    writing.call("AnswerQuery", **asked, query={"text": "How long is a refund?"}, session=first.session.name)
    assert "takes a week" in backends.prompt
    assert "12 euros" not in backends.prompt


def test_the_client_and_mcp_mark_it(server, tmp_path):
    store, stale = fares(server, tmp_path)
    store_id, expected = store.rpartition("/")[2], {"Fares": True, "Refunds": False}
    with Client(server.address, store=store_id) as client:
        for chunks in False, True:
            results = client.search(QUESTION, chunks=chunks).results
            assert {result.title: result.out_of_date for result in results} == expected
        assert client.passage(stale, 0, 1).out_of_date
        assert client.status().out_of_date_count == 1
    use = tools.Use(server.installation, OPERATOR, store_id)
    places = tools.search(use, tools.Query(query=QUESTION)).results
    assert {place.title: place.out_of_date for place in places} == expected
    assert tools.fetch(use, tools.Stretch(id=f"{store_id}/{stale}")).out_of_date
    assert "12 euros" not in tools.answer(use, tools.Question(query=QUESTION)).model_dump_json()


@pytest.mark.slow
def test_the_commands_mark_it(installation, tmp_path):
    with_out_of_date_fares(installation, tmp_path / "drive", "default")
    shown = run("search", QUESTION, "--data-dir", "data", cwd=tmp_path)
    assert "12 euros" not in shown.stdout.splitlines()[0]
    assert "] Fares (out of date)" in shown.stdout
    assert "Warning: A result is out of date" in shown.stderr
    assert "Out of date in default: 1 document." in run("status", "--data-dir", "data", cwd=tmp_path).stdout
    (store,) = json.loads(run("status", "--json", "--data-dir", "data", cwd=tmp_path).stdout)["stores"]
    assert store["out_of_date"] == 1
