"""A field that is searchable and not retrievable finds its document, and is never shown."""

import pytest
import requests

from citewell.app.documents.embedding import embed_store
from citewell.app.documents.indexing import RunContext, syncing
from citewell_indexer.domain.documents import Submission
from citewell_indexer.ingest.sync import Upsert
from citewell_indexer.store import data_stores
from tests.helpers import upgrade_sample
from tests.helpers.harness import branch, markdown, record
from tests.helpers.resources import update_schema

SHOWN = {"type": "string", "searchable": True, "retrievable": True}
WITHHELD = SHOWN | {"retrievable": False}
FIELDS = {"title": "Kettle", "about": "The kettle boils water quickly.", "note": "The kettle is counterfeit."}
PROPERTIES = {"title": SHOWN, "about": SHOWN, "note": WITHHELD}
QUESTION = "What is the kettle?"
EVERYTHING = {
    "snippet_spec": {"return_snippet": True},
    "summary_spec": {"summary_result_count": 3},
    "extractive_content_spec": {"max_extractive_answer_count": 5, "max_extractive_segment_count": 5},
}


def set_schema(server, store, properties):
    update_schema(server.client(server.api.SchemaServiceClient), store, properties)


def filled(server, properties=PROPERTIES, fields=FIELDS):
    schema = {"struct_schema": {"properties": properties}}
    return server.create_records({"a": fields}, chunking={}, starting_schema=schema)


def all_shown(reader, store):
    """Through every way in."""
    store_id, document = store.rpartition("/")[2], f"{branch(store)}/documents/a"
    config = f"{store}/servingConfigs/x"
    replies = [
        *(reader.search(store, QUESTION, EVERYTHING | {"search_result_mode": own}) for own in (1, 2)),
        reader.search(store, "counterfiet").corrected_query,
        reader.call("AnswerQuery", serving_config=config, query={"text": QUESTION}),
        reader.call("ListChunks", parent=document),
        reader.call("GetChunk", name=f"{document}/chunks/c1"),
        reader.call("GetPassage", name=document, context=1000),
        *(reader.call(name, name=document) for name in ("GetDocument", "GetOriginal")),
        *(reader.complete(store, typed) for typed in ("co", "kettle is c")),
    ]
    chat = {"model": store_id, "messages": [{"role": "user", "content": QUESTION}]}
    fetch = {"name": "fetch", "arguments": {"id": f"{store_id}/a"}}
    bodies = {
        "/v1/chat/completions": chat,
        "/mcp": {"jsonrpc": "2.0", "id": 1, "method": "tools/call", "params": fetch},
    }
    headers = reader.headers | {"accept": "application/json, text/event-stream"}
    texts = [
        requests.post(reader.url + path, json=body, headers=headers).text for path, body in bodies.items()
    ]
    assert all("kettle" in text.lower() for text in texts), texts
    return [str(reply).lower() for reply in (*replies, *texts)]


@pytest.mark.parametrize(
    "key", [{}, *({"keyPropertyMapping": own} for own in ("title", "description", "uri"))]
)
def test_it_is_searched_and_never_shown(quoting, key):
    store, reader = filled(quoting, PROPERTIES | {"note": WITHHELD | key}), quoting.with_key("search", "u")
    assert reader.ids(store, "counterfeit") == reader.ids(store, '"is counterfeit"') == ["a"]
    assert reader.search(store, "counterfeit", {"search_result_mode": "CHUNKS"}).total_size == 1
    assert not [shown for shown in all_shown(reader, store) if "counterfeit" in shown]
    assert reader.complete(store, "kettle bo") == ["kettle boils"]
    assert reader.search(store, "quikcly").corrected_query == "quickly"


def test_a_change_of_the_flag_reaches_stored_records_and_answers(quoting):
    store, reader = quoting.create_records({"a": FIELDS}, chunking={}), quoting.with_key("search", "u")
    asked = {"serving_config": f"{store}/servingConfigs/x", "query": {"text": QUESTION}}
    answer = reader.call("AnswerQuery", **asked, session=f"{store}/sessions/-").answer
    assert all("counterfeit" in shown for shown in [*all_shown(reader, store), str(answer)])
    set_schema(quoting, store, PROPERTIES)
    stored = str(reader.call("GetAnswer", name=answer.name))
    assert not any("counterfeit" in shown for shown in [*all_shown(reader, store), stored])
    set_schema(quoting, store, PROPERTIES | {"note": SHOWN})
    assert all("counterfeit" in shown for shown in all_shown(reader, store))


def test_an_llm_is_not_told(writing, backends):
    config = f"{filled(writing)}/servingConfigs/x"
    writing.call("AnswerQuery", serving_config=config, query={"text": QUESTION})
    assert "boils" in backends.prompt and "counterfeit" not in backends.prompt


def test_the_metadata_of_a_file_is_neither_completed_nor_suggested(server):
    store = server.create_store({"a": markdown("A cooker.") | record(title="Counterfeit")})
    set_schema(server, store, {"title": WITHHELD})
    assert (server.ids(store, "counterfeit"), server.complete(store, "co")) == (["a"], ["cooker"])
    assert "counterfeit" not in str(server.search(store, "cooker counterfiet")).lower()


def test_a_record_with_nothing_to_show_is_found_and_a_missing_flag_is_pointed_out(server):
    store = server.create_records({"a": {"note": FIELDS["note"]}})
    schema = {"properties": {"note": {"type": "string", "searchable": True}}}
    server.call("UpdateSchema", schema={"name": f"{store}/schemas/default_schema", "struct_schema": schema})
    assert server.warned("'note' is searchable, but no snippet or answer may quote it")
    found = server.search(store, "counterfeit", EVERYTHING)
    assert [result.id for result in found.results] == ["a"] and "kettle" not in str(found)


def test_it_is_found_by_meaning(tmp_path):
    with upgrade_sample.served(tmp_path) as server:
        store = filled(server, fields={"title": "Tin", "note": "Counterfeit."})
        embed_store(server.installation, store.rpartition("/")[2])
        assert server.ids(store, "countess") == ["a"]


def test_a_run_that_began_under_the_earlier_schema_leaves_nothing_to_quote(server):
    store = server.create_records({"b": FIELDS})
    with server.installation.database.read() as connection:
        before = data_stores.get(connection, store.rpartition("/")[2])
    with syncing(server.installation, before, RunContext(print)) as sync:
        set_schema(server, store, PROPERTIES)
        sync.add(Upsert("a", Submission("a", fields=FIELDS)))
    assert "counterfeit" not in str(server.call("ListChunks", parent=f"{branch(store)}/documents/a"))
