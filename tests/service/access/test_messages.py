"""A reader is told what went wrong, and only an admin the cause and the remedy."""

import re

import pytest
import requests
from sqlalchemy import event

from citewell.traffic import causes
from citewell_indexer.errors import FailedPreconditionError, NotFoundError, UnavailableError
from citewell_indexer.store import data_stores
from tests.helpers.calls import CONFIG, post_chat, post_search
from tests.helpers.harness import branch, serving
from tests.helpers.policies import QUESTION, STORE, with_policies

FOR_ADMINS = re.compile(r"CITEWELL_|`citewell|--[a-z]|\b(Create|Update|List|Get)[A-Z]|/srv")


@pytest.fixture(scope="module")
def callers(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("messages")) as server:
        with_policies(server)
        yield server.with_key("admin"), server.with_key("search")


def rest(caller, path, body=None):
    url = f"{caller.url}/citewell/v1/{path}"
    return requests.request("GET" if body is None else "POST", url, json=body, headers=caller.headers).text


def tool(caller, name, **arguments):
    call = {"jsonrpc": "2.0", "id": 1, "method": "tools/call"}
    call["params"] = {"name": name, "arguments": arguments}
    headers = caller.headers | {"accept": "application/json, text/event-stream"}
    return requests.post(f"{caller.url}/mcp", json=call, headers=headers).text


def by_every_way_in(caller):
    with pytest.raises(Exception, match=r"^(400|503)") as over_grpc:
        caller.search(STORE, QUESTION)
    return [
        str(over_grpc.value),
        post_search(caller).text,
        rest(caller, f"{CONFIG}:streamAnswerWithEvidence", {"query": QUESTION}),
        post_chat(caller).text,
        tool(caller, "search", query=QUESTION),
    ]


@pytest.mark.parametrize(
    ("ask", "told"),
    [
        (lambda caller: rest(caller, f"{STORE}x"), "There is no data store"),
        (lambda caller: rest(caller, STORE.replace("dataStores", "engines")), "There is no engine"),
        (lambda caller: rest(caller, f"{branch(STORE)}/documents/x:passage"), "has no document"),
        (lambda caller: tool(caller, "fetch", id="policies/x"), "has no document"),
        (lambda caller: tool(caller, "answer", query="leave", filter="hue = 1"), "not in the store's schema"),
    ],
)
def test_a_remedy_is_for_admins(callers, ask, told):
    for_admin, for_reader = map(ask, callers)
    assert told in for_admin and FOR_ADMINS.search(for_admin)
    assert told in for_reader and not FOR_ADMINS.search(for_reader)


def test_outside_a_server_the_remedy_is_given(callers):
    with callers[0].installation.database.read() as connection, pytest.raises(NotFoundError) as raised:
        data_stores.get(connection, "gone")
    assert "`citewell index" in causes.message_for_caller(raised.value)
    assert causes.with_remedy("It is off.", "Turn it on.") == "It is off. Turn it on."


@pytest.mark.parametrize("kind", [UnavailableError, FailedPreconditionError])
def test_any_failure_of_the_server_is_kept_from_readers(callers, monkeypatch, kind):
    def fail(*_):
        raise kind("/srv/index is locked. Set CITEWELL_DATA_DIR.")

    monkeypatch.setattr("citewell.app.query.search.find_page", fail)
    for_admin, for_reader = map(by_every_way_in, callers)
    assert all("Set CITEWELL_DATA_DIR." in text for text in for_admin)
    assert all("cannot do this just now" in text and not FOR_ADMINS.search(text) for text in for_reader)


def test_a_database_that_fails_even_to_check_keys(callers, monkeypatch, caplog):
    def fail(cursor, *_):
        raise cursor.connection.OperationalError("disk I/O error in /srv/citewell.db")

    causes._log_once.cache_clear()
    assert all(post_search(caller).ok for caller in callers)
    backend = callers[0].installation.database._backend
    monkeypatch.setattr(backend, "revision", lambda: None)  # Or the keys would be read from a cache.
    event.listen(backend.engine, "do_execute", fail)
    try:
        for_admin, for_reader = map(by_every_way_in, callers)
    finally:
        event.remove(backend.engine, "do_execute", fail)
    assert all("disk I/O error" in text for text in [*for_admin, caplog.text])
    assert all("The database cannot be used just now." in text and "disk" not in text for text in for_reader)
