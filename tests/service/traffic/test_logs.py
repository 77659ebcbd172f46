import json
import logging
import re

import grpc
import pytest
import requests

from citewell.app.query import search
from citewell.cli.logs import start_logging
from citewell_indexer.settings import Settings
from tests.helpers.calls import SUMMARY, await_metric, begin_search, post_chat, post_search
from tests.helpers.harness import eventually, serving, start
from tests.helpers.policies import QUESTION, with_policies


class Panic(BaseException):
    """As pyo3's is."""


@pytest.fixture(scope="module")
def admin(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("logs")) as server:
        yield with_policies(server.with_key("admin"))


@pytest.fixture
def logged(capsys, monkeypatch):
    """Starts the log, and returns a function that gives its lines so far."""

    def begin(log_format):
        start_logging(Settings(log_format=log_format))
        return lambda: lines.extend(capsys.readouterr().err.splitlines()) or lines

    lines = []
    monkeypatch.setattr(logging.root, "handlers", [])
    yield begin
    logging.getLogger("citewell").setLevel(logging.NOTSET)
    logging.captureWarnings(False)


def test_a_request_id_is_kept_if_it_is_well_formed_and_always_returned(admin):
    for client in admin, admin.but(key=None):
        for offered, expected in ("trace-7", "trace-7"), ("a b", "[0-9a-f]{16}"), ("x" * 129, "[0-9a-f]{16}"):
            headers = {"x-request-id": offered}
            for returned in (
                dict(begin_search(client, headers=headers).trailing_metadata()),
                post_search(client, headers=headers).headers,
                post_chat(client, headers).headers,
                requests.get(f"{admin.url}/originals/token/a.pdf", headers=headers).headers,
            ):
                assert re.fullmatch(expected, returned["x-request-id"])


def test_each_call_has_one_line_and_no_secret_is_in_it(admin, logged):
    lines = logged("json")
    begin_search(admin, headers={"x-request-id": "first"}, **SUMMARY).result()
    post_search(admin.but(key="cw_wrong"), headers={"x-request-id": "second"})
    eventually(lambda: "second" in "".join(lines()))
    first, second = (own for own in map(json.loads, lines()) if own["request_id"] in ("first", "second"))
    assert (first["method"], first["status"], first["caller"][:4]) == ("Search", "OK", "key:")
    assert first["duration_ms"] > first["stages_ms"]["retrieve"] > 0
    assert (second["status"], second["caller"]) == ("UNAUTHENTICATED", "anonymous")
    assert not any(secret in "".join(lines()) for secret in (QUESTION, admin.key, "cw_wrong"))


@pytest.mark.parametrize("log_format", ["text", "json"])
def test_a_panic_is_an_internal_error_that_the_log_explains(admin, logged, monkeypatch, log_format):
    def panic(*_):
        raise Panic("index out of bounds")

    lines = logged(log_format)
    assert post_search(admin).ok
    assert log_format == "json" or not lines()
    monkeypatch.setattr(search, "find_page", panic)
    call = begin_search(admin, 60, {"x-request-id": "by-grpc"})
    assert (call.code(), "by-grpc" in call.details()) == (grpc.StatusCode.INTERNAL, True)
    for name, post in ("by-rest", post_search), ("by-chat", post_chat):
        response = post(admin, headers={"x-request-id": name})
        assert (response.status_code, name in response.json()["error"]["message"]) == (500, True)
    for name in "by-grpc", "by-rest", "by-chat":
        assert any(name in line and " failed" in line for line in lines())
    assert "index out of bounds" in "".join(lines())
    await_metric(admin, "queue_calls", 0)


@pytest.mark.slow
def test_all_that_serve_logs_is_json(tmp_path):
    (tmp_path / "a.txt").write_text("Apples.")
    (tmp_path / "b.pdf").write_text("No PDF.")
    arguments = "serve", "a.txt", "b.pdf", "--grpc-port", 0, "--http-port", 0
    with start(*arguments, cwd=tmp_path, CITEWELL_LOG_FORMAT="json") as process:
        try:
            assert requests.get(f"{process.stdout.readline().split()[-1]}/v1/models").ok
        finally:
            process.terminate()
        *_, report, call = map(json.loads, process.communicate()[1].splitlines())
    assert (len(report["failures"]), call["method"]) == (1, "ListModels")
