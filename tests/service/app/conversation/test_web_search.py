"""web_search, rule by rule."""

import itertools
import json
import socket
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta
from urllib.parse import urlsplit

import pytest

from citewell.app.admin.accounts import set_users
from citewell_indexer.store import allowances
from tests.helpers.backends import PAGES
from tests.helpers.harness import eventually
from tests.helpers.policies import LEAVE, QUESTION, anthropic_client, asking, open_ai

TIDES = "What causes the tides?"
SOURCES = [{"index": n, "title": page["title"], "url": page["url"]} for n, page in enumerate(PAGES, 1)]
_numbers = itertools.count()


def ask(server, question=TIDES, model="assistant", **fields):
    return open_ai(server).chat.completions.create(**asking(question, model, **{"web": True} | fields))


def user_with(server, searches):
    set_users(server.installation, {(user := f"surfer{next(_numbers)}"): None}, searches)
    return user


def test_1_the_web_is_searched_only_when_asked(writing, backends):
    open_ai(writing).chat.completions.create(model="assistant", messages=[{"role": "user", "content": TIDES}])
    ask(writing, web=False)
    assert not backends.searches
    anthropic_client(writing).messages.create(**asking(TIDES, "assistant", web=True))
    assert [(own["path"], own["format"]) for own in backends.searches] == [("/search", "json")]


def test_2_the_query_is_the_last_user_message_with_earlier_ones_as_context(writing, backends):
    ask(writing, "hello")
    ask(writing, "and in lakes?", earlier=[TIDES, "The moon."])
    ask(writing, "How salty is sea water?", earlier=[TIDES, "The moon."])
    assert [own["q"] for own in backends.searches] == [
        "hello",
        f"{TIDES} and in lakes?",
        "How salty is sea water?",
    ]


def test_only_the_users_own_words_go_out(writing, backends):
    call = {"role": "assistant", "content": [{"type": "tool_use", "id": "c", "name": "read", "input": {}}]}
    result = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": "c", "content": "Private."}]}
    request = asking("and for them?", web=True, earlier=[QUESTION, LEAVE], system="Private.")
    anthropic_client(writing).messages.create(**request | {"messages": [*request["messages"], call, result]})
    ask(writing, f"!!g :de tides {writing.key}")
    assert [own["q"] for own in backends.searches] == [
        f"{QUESTION} and for them?",
        f"g de tides [key {writing.key.split('_')[1]}]",
    ]


def test_a_pasted_text_stays_behind(writing, backends):
    memo = "The merger closes in May. " * 20
    for message in f"{memo}\n\n{TIDES}", f"{TIDES}\n{memo}":
        ask(writing, message)
    assert [own["q"] for own in backends.searches] == [TIDES, TIDES]


def test_3_results_reach_the_model_numbered_and_count_as_input(writing, quoting, backends):
    assert ask(writing).usage.prompt_tokens == len(backends.prompt)
    assert all(
        f"[{n}] {page['title']}\n{page['content']}" in backends.prompt for n, page in enumerate(PAGES, 1)
    )
    assert ask(quoting).usage.prompt_tokens > ask(quoting, web=False).usage.prompt_tokens + 20


def test_4_a_stream_sends_nothing_before_the_search_ends(quoting, backends):
    backends.web_open.clear()
    request = asking(TIDES, "assistant", web=True, stream=True)
    body = json.dumps(request | request.pop("extra_body"))
    head = f"POST /v1/chat/completions HTTP/1.1\r\nhost: a\r\nx-api-key: {quoting.key}\r\n"
    with socket.create_connection(("127.0.0.1", urlsplit(quoting.url).port), timeout=0.3) as connection:
        connection.sendall(f"{head}content-length: {len(body)}\r\n\r\n{body}".encode())
        eventually(lambda: backends.searches)
        with pytest.raises(TimeoutError):
            connection.recv(1)
        backends.web_open.set()
        connection.settimeout(60)
        assert connection.recv(12) == b"HTTP/1.1 200"


def test_5_and_6_the_usual_shape_and_every_source(quoting, backends):
    reply = ask(quoting)
    message = anthropic_client(quoting).messages.create(**asking(TIDES, "assistant", web=True))
    assert reply.choices[0].message.content == message.content[0].text == "The moon causes the tides. [1]"
    assert reply.sources == message.sources == SOURCES
    wanted = {
        "path": "/res/v1/web/search",
        "token": "token",
        "q": TIDES,
        "count": "5",
        "text_decorations": "false",
    }
    assert backends.searches[0] == wanted


def test_web_results_come_before_a_stores_and_are_the_only_sources(writing, backends):
    backends.says(f"{LEAVE} [4] Wind causes waves. [3]")
    reply = ask(writing, QUESTION, "policies")
    assert (reply.sources, [own["document_index"] for own in reply.citations]) == (SOURCES, [3, 2])


def test_7_no_sources_unless_this_search_found_some(writing, quoting, backends):
    backends.pages = [{"title": "Script", "url": "javascript:alert(1)", "content": "Tides."}]
    assert not hasattr(ask(writing), "sources")
    backends.pages = []
    assert not any(
        hasattr(reply, "sources") for reply in (ask(quoting), ask(quoting, QUESTION, "policies", web=False))
    )


def test_8_an_annotation_spans_its_marker_in_characters(writing, backends):
    backends.pages = [*PAGES[:2], PAGES[1] | {"url": "https://other.example/salt"}]
    backends.says("日本語😀?\nSea water is 3.5% salt [2][3].")
    message = ask(writing).choices[0].message
    cited = [own.url_citation for own in message.annotations]
    assert [(message.content[c.start_index : c.end_index], c.url, c.title) for c in cited] == [
        ("[2, 3]", page["url"], "Salt") for page in backends.pages[1:]
    ]


def test_9_the_order_of_a_stream(writing, backends):
    backends.says("The moon causes the tides. [1] ", "Wind causes waves. [3]")
    *earlier, annotated, last = ask(writing, stream=True)
    assert (last.sources, last.choices[0].finish_reason) == (SOURCES, "stop")
    assert len(annotated.choices[0].delta.annotations) == 2
    assert earlier
    assert not any(hasattr(own, "sources") or hasattr(own.choices[0].delta, "annotations") for own in earlier)
    events = list(
        anthropic_client(writing).messages.create(**asking(TIDES, "assistant", web=True), stream=True)
    )
    assert [(own.type, own.sources) for own in events if hasattr(own, "sources")] == [
        ("message_delta", SOURCES)
    ]
    assert " ".join(dict.fromkeys(own.type for own in events)) == (
        "message_start content_block_start content_block_delta content_block_stop message_delta message_stop"
    )


def test_10_the_allowance_is_the_users_is_daily_and_an_empty_search_is_free(quoting, backends):
    user = user_with(quoting, 2)
    with quoting.installation.database.write() as connection:
        assert allowances.take(connection, f"user:{user}", datetime.now(UTC).date() - timedelta(1), 2)
    own, frontend = quoting.with_key("search", user), quoting.with_key("frontend")
    backends.pages = []
    ask(own)
    backends.pages = PAGES
    replies = [
        ask(own),
        ask(frontend, user=user),
        ask(quoting.with_key("search", user)),
        ask(frontend, user="another"),
    ]
    assert [hasattr(reply, "sources") for reply in replies] == [True, True, False, True]


def test_10_the_allowance_is_exact_under_concurrent_requests(quoting, backends):
    user = user_with(quoting, 5)
    with ThreadPoolExecutor(16) as pool:
        replies = list(pool.map(ask, [quoting.with_key("search", user)] * 16))
    assert sum(hasattr(reply, "sources") for reply in replies) == len(backends.searches) == 5


@pytest.mark.parametrize("status", [302, 403, 422, 429, 500])
def test_11_a_spent_allowance_or_a_failing_back_end_is_still_answered(writing, backends, status):
    spent, fresh = (writing.with_key("search", user_with(writing, searches)) for searches in (0, 1))
    backends.web_status, backends.chunks = status, ["Hello. [7]"]
    for reply, cause in (ask(spent), "used up"), (ask(fresh), str(status)):
        assert (reply.choices[0].message.content, hasattr(reply, "sources")) == ("Hello.", False)
        assert cause in reply.warnings[0]
    backends.web_status = 200
    assert (ask(fresh).sources, len(backends.searches)) == (SOURCES, 2)


def test_12_tools_start_no_search(writing, backends):
    backends.tool_calls = [
        {"id": "c", "type": "function", "function": {"name": "web_search", "arguments": "{}"}}
    ]
    reply = ask(writing, web=False, tools=[{"type": "function", "function": {"name": "web_search"}}])
    assert reply.choices[0].message.tool_calls[0].function.name == "web_search"
    built_in = [{"type": "web_search_20250305", "name": "web_search"}]
    anthropic_client(writing).messages.create(**asking(TIDES, "assistant", tools=built_in))
    assert not backends.searches
    assert "tools" not in backends.prompts[-1]
