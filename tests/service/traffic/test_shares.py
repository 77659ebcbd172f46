"""One caller, however slow or greedy, leaves room for the others. With no others, it may have it all."""

import selectors
import socket
import sys
import threading
from contextlib import ExitStack, contextmanager

import grpc
import pytest
import requests
from grpc_health.v1 import health_pb2, health_pb2_grpc

from citewell.app.query import search
from citewell.traffic import admission
from tests.helpers.calls import CONFIG, await_metric, begin_search, holding, metric, post_search
from tests.helpers.harness import eventually, serving
from tests.helpers.policies import QUESTION, STORE, with_policies

SEARCH = "/citewell.v1.SearchService/Search"
ROOM = 102  # Of `reads`, by default.


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("shares"), read_slots=2) as server:
        yield with_policies(server).with_key("admin")


@pytest.fixture
def small(tmp_path):
    with serving(tmp_path, read_slots=1, model_slots=2, parse_workers=8, queue_length=8) as server:
        yield with_policies(server).with_key("admin")


@contextmanager
def connections(server, count, data=b"", source="127.0.0.1"):
    host, port = server.url.removeprefix("http://").split(":")
    with ExitStack() as stack:
        opened = []
        for _ in range(count):
            opened.append(stack.enter_context(socket.create_connection((host, int(port)), 60, (source, 0))))
            opened[-1].sendall(data)
        yield opened


def head(caller, path=f"/v1/{CONFIG}:search", length=100):
    lines = [f"POST {path} HTTP/1.1", "host: localhost", f"content-length: {length}"]
    return "\r\n".join([*lines, *map(": ".join, caller.headers.items()), "", ""]).encode()


def stalled_http(caller, count, **request):
    return connections(caller, count, head(caller, **request) + b"{")


@contextmanager
def stalled_grpc(caller, count, method=SEARCH):
    ended = threading.Event()

    def nothing():
        ended.wait(120)
        yield from ()

    send = caller.channel.stream_unary(method)
    calls = [send.future(nothing(), metadata=[*caller.headers.items()]) for _ in range(count)]
    try:
        yield calls
    finally:
        for call in calls:
            call.cancel()
        ended.set()


def answered(sockets):
    with selectors.DefaultSelector() as selector:
        for own in sockets:
            selector.register(own, selectors.EVENT_READ)
        ready = {key.fileobj for key, _ in selector.select(0)}
    return [own for own in sockets if own in ready]


def fill(admin, caller, count, **fields):
    """Calls that are all admitted, while `find_page` is held."""
    before = metric(admin, "queue_calls", queue="reads")
    waiting = metric(admin, "queue_depth") + metric(admin, "queue_running")
    calls = [begin_search(caller, **fields) for _ in range(count)]
    eventually(lambda: metric(admin, "queue_depth") + metric(admin, "queue_running") == waiting + count)
    assert metric(admin, "queue_calls", queue="reads") == before + count
    return calls


@pytest.mark.parametrize("stall", [stalled_http, stalled_grpc])
def test_requests_that_never_arrive_hold_up_nobody(admin, stall):
    slow, other = admin.with_key("search"), admin.with_key("search")
    with stall(slow, 130):
        eventually(lambda: metric(admin, "arriving_requests") >= ROOM and not metric(admin, "queue_calls"))
        for caller in other, slow:  # Many people may share the slow key.
            assert post_search(caller).ok and begin_search(caller).result().results
    await_metric(admin, "arriving_requests", 0)


@pytest.mark.parametrize("path", ["/v1/chat/completions", "/mcp"])
def test_nor_do_they_on_the_other_ways_in(small, path):
    with ExitStack() as stack:
        for count in range(1, 21):
            stack.enter_context(stalled_http(small, 1, path=path))
            await_metric(small, "arriving_requests", count)
        assert metric(small, "queue_calls") == 0


@pytest.mark.slow
@pytest.mark.parametrize("stall", [stalled_http, stalled_grpc])
def test_with_too_many_of_them_the_greediest_caller_loses_its_oldest(small, stall):
    greedy, modest, body = small.with_key("search"), small.with_key("search"), b'{"query": "leave"}'
    most = 9 + sum(8 + slots for slots in (2, 8))
    with connections(modest, 1, head(modest, length=len(body))) as (patient,), ExitStack() as stack:
        await_metric(small, "arriving_requests", 1)
        stalled = []
        for count in range(2, most + 1):
            stalled += stack.enter_context(stall(greedy, 1))
            await_metric(small, "arriving_requests", count)
        stack.enter_context(stall(greedy, 1))
        if stall is stalled_http:
            assert b" 429 " in stalled[0].recv(1000) and not answered(stalled[1:])
        else:
            assert stalled[0].code() is grpc.StatusCode.CANCELLED and not any(c.done() for c in stalled[1:])
        patient.sendall(body)
        assert b" 200 " in patient.recv(1000)


def test_silent_connections_cannot_use_up_the_files(tmp_path, monkeypatch):
    monkeypatch.setattr(admission, "_MOST_IDLE", 20)
    with serving(tmp_path) as server, connections(server, 50, b"GET /hea") as silent:
        eventually(lambda: len(answered(silent)) == 30)
        assert answered(silent) == silent[:30]
        assert requests.get(f"{server.url}/healthz").ok


def test_health_checks_that_never_arrive_fail_no_probe(admin):
    with stalled_grpc(admin, 130, "/grpc.health.v1.Health/Check") as calls:
        eventually(lambda: sum(call.done() for call in calls) == 130 - 32)
        health = health_pb2_grpc.HealthStub(admin.channel).Check(health_pb2.HealthCheckRequest(), timeout=60)
        assert health.status == health.SERVING


@pytest.mark.slow
def test_one_key_may_fill_the_queue_and_another_still_gets_in(admin, monkeypatch):
    greedy, other = admin.with_key("search"), admin.with_key("search")
    assert greedy.ids(STORE, QUESTION)
    with holding(monkeypatch, search, "find_page"):
        calls = fill(admin, greedy, ROOM)
        assert begin_search(greedy).code() is grpc.StatusCode.RESOURCE_EXHAUSTED
        assert post_search(greedy).status_code == 429
        calls += fill(admin, other, 10)
    assert all(call.result().results for call in calls)
    await_metric(admin, "queue_calls", 0)


@pytest.mark.parametrize(
    "naming",
    [lambda user: {"headers": {"x-citewell-user": user}}, lambda user: {"user_info": {"user_id": user}}],
    ids=["header", "body"],
)
def test_the_users_of_a_frontend_have_a_share_each(small, monkeypatch, naming):
    frontend = small.with_key("frontend")
    with holding(monkeypatch, search, "find_page"):
        calls = fill(small, frontend, 9, **naming("greedy"))
        assert begin_search(frontend, **naming("greedy")).code() is grpc.StatusCode.RESOURCE_EXHAUSTED
        calls += fill(small, frontend, 1, **naming("other"))
    assert all(call.result().results for call in calls)


@pytest.mark.skipif(sys.platform != "linux", reason="It calls from 127.0.0.2")
@pytest.mark.parametrize("port", ["http", "grpc"])
def test_those_who_share_a_key_are_told_apart_by_address(small, monkeypatch, port):
    shared, body = small.with_key("search"), b'{"query": "leave"}'
    with ExitStack() as stack, holding(monkeypatch, search, "find_page"):
        for count in range(9):
            stack.enter_context(connections(shared, 1, head(shared, length=len(body)) + body, "127.0.0.2"))
            eventually(
                lambda count=count: metric(small, "queue_depth") + metric(small, "queue_running") > count
            )
        with connections(shared, 1, head(shared, length=len(body)) + body, "127.0.0.2") as (refused,):
            assert b" 429 " in refused.recv(1000)
        if port == "http":
            stack.enter_context(connections(shared, 1, head(shared, length=len(body)) + body))
        else:
            stack.callback(begin_search(shared).result)
        await_metric(small, "queue_depth", 9)


def test_naming_many_users_leaves_room_for_other_keys(small, monkeypatch):
    frontend, other = small.with_key("frontend"), small.with_key("search")
    with holding(monkeypatch, search, "find_page"):
        calls = []
        for user in range(20):
            calls.append(begin_search(frontend, headers={"x-citewell-user": str(user)}))
            eventually(
                lambda: (
                    metric(small, "queue_depth") + metric(small, "queue_running")
                    == sum(not call.done() for call in calls)
                )
            )
        assert calls[-1].code() is grpc.StatusCode.RESOURCE_EXHAUSTED
        (admitted,) = fill(small, other, 1)
    assert admitted.result().results


def test_callers_take_turns_for_a_slot(small, monkeypatch):
    greedy, other = small.with_key("search"), small.with_key("search")
    with holding(monkeypatch, search, "find_page") as begun:
        calls = fill(small, greedy, 6, query="leave") + fill(small, other, 2, query="zeppelin")
    for call in calls:
        call.result()
    assert ["zeppelin" in repr(arguments) for arguments in begun] == [0, 1, 0, 1, 0, 0, 0, 0]
