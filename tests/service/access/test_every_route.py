"""Walks every RPC and route. A new one fails here until it is listed, and so guarded."""

import json
import re
import threading

import pytest
import requests
from google.api_core.exceptions import GoogleAPICallError, NotFound, PermissionDenied, Unauthenticated

from citewell.api.http_server import http_app
from citewell.api.rest import PREFIXES
from citewell.api.rpcs import RPCS
from citewell.api.wire.routes import SINGLETON
from citewell.traffic.admission import Admission
from tests.helpers.harness import LOCATION, branch, markdown, readable_by, record

SECRETS = ("zeppelin", "takeover", "classified")
OPEN = markdown("# Zebra\n\nThe zebra plan is a crossing.\n\n# More\n\nIt is painted.") | record(team="roads")
CLOSED = markdown("# Zeppelin\n\nThe zebra plan is a takeover.") | record(team="classified", zeppelin=1)
CHAT_PATHS = ("/v1/chat/completions", "/v1/messages", "/v1/responses")
COUNT_PATH, MODEL_PATHS = "/v1/messages/count_tokens", ("/v1/models", "/v1/models/{id}")
FOR_READERS = {
    *("Search", "SearchLite", "SearchWithEvidence", "CompleteQuery", "Rank"),
    *(
        "GetDocument",
        "ListDocuments",
        "GetChunk",
        "ListChunks",
        "GetPassage",
        "GetOriginal",
        "CreateOriginalLink",
    ),
    *("GetDataStore", "ListDataStores", "GetEngine", "ListEngines"),
    *("AnswerQuery", "StreamAnswerQuery", "ConverseConversation", "CheckGrounding"),
    *("StreamAnswerWithEvidence", "SuggestFacets", "DescribeCaller"),
    *("WriteUserEvent", "CollectUserEvent"),
}
# test_conversations.py and test_converse.py show that these reach nothing but the caller's own sessions.
FOR_OWNERS = {
    "GetAnswer",
    *(
        f"{verb}{kind}"
        for verb in ("Create", "Get", "Update", "Delete")
        for kind in ("Session", "Conversation")
    ),
    *("ListSessions", "ListConversations"),
}


@pytest.fixture(scope="module")
def store(guarded):
    documents = {"open": OPEN | readable_by("everyone"), "closed": CLOSED | readable_by("group:board")}
    store = guarded.create_store(documents, chunking={}, acl_enabled=True)
    engine = {"display_name": "All", "data_store_ids": [store]}
    guarded.call("CreateEngine", parent=LOCATION, engine_id="walk", engine=engine)
    return store


def requests_for(name, store, document_id):
    """Those that would show the document, if anything would."""
    document, engine = f"{branch(store)}/documents/{document_id}", f"{LOCATION}/engines/walk"
    spec = {
        "snippet_spec": {"return_snippet": True},
        "summary_spec": {"use_semantic_chunks": True},
        "extractive_content_spec": {"max_extractive_answer_count": 5, "max_extractive_segment_count": 5},
        "chunk_spec": {"num_previous_chunks": 3, "num_next_chunks": 3},
    }
    searches = [
        {
            "serving_config": f"{owner}/servingConfigs/x",
            "query": query,
            "content_search_spec": spec | {"search_result_mode": mode},
            "facet_specs": [{"facet_key": {"key": "team"}, "excluded_filter_keys": ["team"]}],
        }
        for owner in (store, engine)
        for mode in ("DOCUMENTS", "CHUNKS")
        for query in ("", "What is the zebra plan?", "zepelin")
    ]
    questions = [
        {"serving_config": own["serving_config"], "query": {"text": own["query"]}}
        for own in searches
        if own["query"]
    ]
    click = {"event_type": "view-item", "user_pseudo_id": "v", "documents": [{"name": document}]}
    return {
        "WriteUserEvent": [{"parent": store, "user_event": click}],
        "CollectUserEvent": [{"parent": store, "user_event": json.dumps(click)}],
        **dict.fromkeys(["Search", "SearchLite", "SearchWithEvidence"], searches),
        **dict.fromkeys(["AnswerQuery", "StreamAnswerQuery"], questions),
        "StreamAnswerWithEvidence": [own | {"query": own["query"]["text"]} for own in questions],
        "ConverseConversation": [
            {"name": f"{owner}/conversations/-", "query": {"input": "What is the zebra plan?"}}
            for owner in (store, engine)
        ],
        "SuggestFacets": [{"name": store}, {"name": engine}],
        "DescribeCaller": [{"parent": LOCATION}],
        "CheckGrounding": [
            {"grounding_config": f"{LOCATION}/groundingConfigs/x", "answer_candidate": "A plan."}
        ],
        "CompleteQuery": [{"data_store": store, "query": query} for query in ("ze", "is a t")],
        "Rank": [
            {"ranking_config": f"{LOCATION}/rankingConfigs/x", "query": "a", "records": [{"title": "a"}]}
        ],
        **{
            name: [{"name": document}]
            for name in ("GetDocument", "GetOriginal", "GetPassage", "CreateOriginalLink")
        },
        "ListDocuments": [{"parent": branch(store)}],
        "GetChunk": [{"name": f"{document}/chunks/c1"}],
        "ListChunks": [{"parent": document}],
        "GetDataStore": [{"name": store}],
        "ListDataStores": [{"parent": LOCATION}],
        "GetEngine": [{"name": engine}],
        "ListEngines": [{"parent": LOCATION}],
    }[name]


def bare_request(rpc):
    value = f"{LOCATION}/{rpc.route.collection or 'dataStores'}/x"
    value = value.removesuffix("/x") if rpc.route.collection == SINGLETON else value
    for field in reversed(rpc.route.field.split(".")):
        value = {field: value}
    return value


def outcome(client, name, request):
    try:
        return re.sub(
            r'\w+_time {[^}]*}|(attribution|answer_query)_token: "\w+"|(?<=/conversations/)\d+',
            "",
            str(client.call(name, **request)),
        )
    except GoogleAPICallError as error:
        return f"{type(error).__name__}: {error.message}"


@pytest.mark.parametrize("rpc", RPCS, ids=lambda rpc: rpc.name)
def test_every_rpc_needs_a_key_and_all_but_the_listed_need_an_admin(admin, rpc):
    for key in None, "cw_000000000000_00000000":
        with pytest.raises(Unauthenticated):
            admin.but(key=key).call(rpc.name, **bare_request(rpc))
    for role in () if rpc.name in FOR_READERS | FOR_OWNERS else ("search", "frontend"):
        with pytest.raises(PermissionDenied, match="needs an admin key"):
            admin.with_key(role, "u").call(rpc.name, **bare_request(rpc))


@pytest.mark.parametrize("name", sorted(FOR_READERS))
def test_a_closed_document_shows_nowhere(admin, store, name):
    for reader in (
        admin.with_key("search", "clerk"),
        admin.with_key("search"),
        admin.with_key("frontend").but(user="clerk"),
    ):
        for request, absent in zip(
            *(requests_for(name, store, id) for id in ("closed", "absent")), strict=True
        ):
            shown = outcome(reader, name, request)
            assert not any(secret in f"{shown} {reader.warnings}".lower() for secret in SECRETS)
            assert shown.replace("closed", "absent") == outcome(reader, name, absent)


def test_those_requests_show_it_to_an_admin(admin, store):
    harmless = {"Rank", "CheckGrounding", "GetDataStore", "ListDataStores", "GetEngine", "ListEngines"}
    harmless |= {"SuggestFacets", "DescribeCaller", "WriteUserEvent", "CollectUserEvent"}
    for name in FOR_READERS - harmless:
        for request in requests_for(name, store, "closed"):
            assert any(secret in outcome(admin, name, request).lower() for secret in SECRETS), request


def test_errors_do_not_tell_which_fields_closed_documents_have(admin, store):
    reader, config = admin.with_key("search", "clerk"), f"{store}/servingConfigs/x"
    for field, form in ("filter", '{}: ANY("a")'), ("filter", "{} > 0"), ("order_by", "{}"):
        known, unknown = (
            outcome(reader, "Search", {"serving_config": config, field: form.format(name)})
            for name in ("zeppelin", "blimpish")
        )
        assert known == unknown


def test_a_reader_gets_an_open_document_without_its_readers(admin, store):
    name = f"{branch(store)}/documents/open"
    assert admin.call("GetDocument", name=name).acl_info.readers[0].idp_wide
    assert not admin.with_key("search", "clerk").call("GetDocument", name=name).HasField("acl_info")
    with pytest.raises(NotFound):
        admin.with_key("search").call("GetDocument", name=name)


@pytest.mark.parametrize("name", sorted(FOR_READERS - {"CreateOriginalLink"}))
def test_both_transports_give_equal_replies(guarded, store, name):
    for request in requests_for(name, store, "open"):
        assert outcome(guarded, name, request) == outcome(guarded.but(rest=True), name, request)


def test_every_http_route_is_accounted_for(guarded):
    app = http_app(guarded.installation, Admission(guarded.installation.settings), threading.Event())
    paths = {route.path for route in app.routes}
    walked = {f"{prefix}/projects/{{rest:path}}" for prefix in PREFIXES}
    assert paths - walked == {
        "/.well-known/oauth-protected-resource",
        "/.well-known/oauth-protected-resource/mcp",
        "/healthz",
        "/readyz",
        "/metrics",
        "/originals/{token}/{name:path}",
        "/mcp",
        *("/", "/static/{name}", "/auth/options", "/auth/start", "/auth/finish"),  # These hold no data.
        *CHAT_PATHS,
        COUNT_PATH,
        *MODEL_PATHS,
    }
    for verb, own in ("POST", (*CHAT_PATHS, COUNT_PATH, "/mcp")), ("GET", (*MODEL_PATHS, "/metrics")):
        assert {requests.request(verb, guarded.url + path).status_code for path in own} == {401}
    for prefix in PREFIXES:
        assert requests.get(f"{guarded.url}{prefix}/{LOCATION}/dataStores").status_code == 403
    assert requests.get(f"{guarded.url}/originals/made-up/a.pdf").status_code == 403
    assert requests.get(f"{guarded.url}/readyz").text == "ok\n"


@pytest.mark.parametrize("stream", [False, True])
@pytest.mark.parametrize("path", CHAT_PATHS)
def test_a_closed_document_shows_in_no_chat(guarded, store, path, stream):
    def shown(client, model):
        messages = [{"role": "user", "content": "What is the zebra plan?"}]
        body = {
            "model": model,
            "input" if "responses" in path else "messages": messages,
            "max_tokens": 99,
            "stream": stream,
        }
        return requests.post(guarded.url + path, json=body, headers=client.headers).text.lower()

    for model in store.rpartition("/")[2], "walk":
        assert "takeover" in shown(guarded, model)
        text = shown(guarded.with_key("search", "clerk"), model)
        assert "crossing" in text
        assert not any(secret in text for secret in SECRETS)
