"""TLS, credentials, and nodes that fail."""

import base64
import queue
import secrets
import socket
import ssl
import traceback
from contextlib import closing

import pytest
import trustme

from citewell_indexer.engines.opensearch.cluster import Cluster
from citewell_indexer.errors import InvalidArgumentError, ResourceExhaustedError, UnavailableError
from citewell_indexer.settings import Settings
from tests.helpers.entries import asking, entry, keys, write
from tests.helpers.proxy import Proxy, send

PASSWORD = "pässwörd:密"


@pytest.fixture(scope="module")
def name(opensearch_host):
    """Of an index that holds one document."""
    name = f"test-{secrets.token_hex(6)}"
    write(engine := opensearch_host.engine(name), 1, [entry(1, "fox")])
    yield name
    engine.clear()


@pytest.fixture
def nowhere():
    with socket.socket() as held:
        held.bind(("127.0.0.1", 0))
        yield f"http://127.0.0.1:{held.getsockname()[1]}"


def basic(password):
    return "Basic " + base64.b64encode(f"ann:{password}".encode()).decode()


def test_tls_and_credentials(opensearch, connect, name, tmp_path):
    authority, context = trustme.CA(), ssl.create_default_context(ssl.Purpose.CLIENT_AUTH)
    authority.issue_cert("127.0.0.1").configure_cert(context)
    authority.cert_pem.write_to_path(tmp_path / "ca.pem")
    (tmp_path / "junk.pem").write_text("junk")
    right = {"ca_cert": tmp_path / "ca.pem", "user": "ann", "password": PASSWORD}
    with Proxy(opensearch, tls=context, authorization=basic(PASSWORD)) as proxy:
        with pytest.raises(UnavailableError, match=r"certificate verify failed.*CITEWELL_OPENSEARCH_CA_CERT"):
            connect(proxy.url, **right | {"ca_cert": None}).names()
        with pytest.raises(UnavailableError, match="mismatch"):
            connect(proxy.url.replace("127.0.0.1", "localhost"), **right).names()
        with pytest.raises(InvalidArgumentError, match="PEM"):
            connect(proxy.url, **right | {"ca_cert": tmp_path / "junk.pem"})
        assert not proxy.requests

        mistaken = connect(proxy.url, **right | {"password": "hunter2"})
        with pytest.raises(UnavailableError, match="CITEWELL_OPENSEARCH_PASSWORD") as raised:
            mistaken.names()
        told = "".join(traceback.format_exception(raised.value))
        assert "hunter2" not in told
        assert basic("hunter2") not in told

        assert keys(connect(proxy.url, **right).engine(name).snapshot()) == [1]


@pytest.mark.parametrize(
    ("status", "kind", "expected", "remedy"),
    [
        (403, "security_exception", UnavailableError, "rights on the indexes"),
        (429, "rejected_execution_exception", ResourceExhaustedError, "Try again later"),
        (413, None, InvalidArgumentError, "http.max_content_length"),
        (503, "cluster_manager_not_discovered_exception", UnavailableError, "_cluster/health"),
        (404, None, UnavailableError, "CITEWELL_OPENSEARCH_URL"),
    ],
)
def test_a_refusal_names_its_remedy(proxy, connect, name, status, kind, expected, remedy):
    index = connect(proxy.url).engine(name).snapshot()
    proxy.answer = lambda _: (status, {"error": {"type": kind, "reason": "no"}} if kind else "<html>")
    with pytest.raises(expected, match=remedy):
        keys(index)
    proxy.answer = proxy.forward
    assert keys(index) == [1]


@pytest.mark.parametrize(
    "flaw",
    [
        {"timed_out": True},
        {"_shards": {"total": 2, "successful": 1, "failed": 0}},
        {"_shards": {"total": 2, "successful": 1, "failed": 1, "failures": [{"reason": {"type": "io"}}]}},
    ],
)
def test_part_of_a_result_never_passes_for_the_whole(proxy, connect, name, flaw):
    index = connect(proxy.url).engine(name).snapshot()
    proxy.answer = lambda request: (200, {"responses": [proxy.forward(request)[1]["responses"][0] | flaw]})
    with pytest.raises(UnavailableError):
        keys(index)


def test_too_large_a_query_is_the_callers_mistake(opensearch_host, name):
    with pytest.raises(InvalidArgumentError, match="max_clause_count"):
        keys(opensearch_host.engine(name).snapshot(), asking(" ".join(map(str, range(1100)))))


@pytest.mark.parametrize("block", ["read_only_allow_delete", "write"])
def test_a_blocked_index_is_read_but_not_written(opensearch, opensearch_host, name, block):
    engine, settings = opensearch_host.engine(name), f"/citewell-{name}.*/_settings"
    send(opensearch, "PUT", settings, {f"index.blocks.{block}": True})
    with pytest.raises(UnavailableError, match="Free disk space"):
        write(engine, 1, [entry(1, "fox")])
    assert keys(engine.snapshot(reload=True)) == [1]
    send(opensearch, "PUT", settings, {f"index.blocks.{block}": None})
    assert keys(write(engine, 1, [entry(1, "fox")])) == [1]


def test_a_cluster_that_is_down_or_hangs_is_not_taken_for_an_empty_one(proxy, connect, name, nowhere):
    with pytest.raises(UnavailableError, match=f"{nowhere} cannot be reached"):
        connect(nowhere).engine(name).snapshot()
    proxy.answer = proxy.hang
    with pytest.raises(UnavailableError, match=r"did not answer in 0\.1 s"):
        connect(proxy.url, seconds=0.1).engine(name).snapshot()


def test_searches_go_round_dead_nodes_and_return_to_them(opensearch, proxy, connect, name, nowhere):
    proxy.answer = lambda _: None
    host = connect(nowhere, proxy.url, opensearch)
    for _ in range(3):
        assert keys(host.engine(name).snapshot()) == [1]

    seen = queue.Queue()
    proxy.answer = lambda request: seen.put(request) or proxy.forward(request)
    for _ in range(2):  # It is asked a second time only after its first answer was noted.
        seen.get(timeout=60)
    for _ in range(3):
        assert keys(host.engine(name).snapshot()) == [1]
    # One node is still away, so its copies of shards are avoided.
    assert any(b"_prefer_nodes" in request.body for request in proxy.requests)
    host.close()


def test_searches_go_round_a_hung_node(opensearch, proxy, connect, name):
    proxy.answer = proxy.hang
    host = connect(proxy.url, opensearch, seconds=2)
    assert keys(host.engine(name).snapshot()) == [1]
    host.close()


@pytest.mark.parametrize("node", ["127.0.0.1:92OO", "127.0.0.1:99999", "[::1:9200", ":9200"])
def test_a_mistyped_node_is_refused(node):
    with pytest.raises(InvalidArgumentError, match="CITEWELL_OPENSEARCH_URL must be like"):
        Settings(opensearch_url=(f"http://{node}",))


def test_an_overloaded_cluster_is_asked_again_unless_the_wait_is_too_long():
    full = {"status": 429, "error": {"type": "rejected_execution_exception", "reason": "queue is full"}}
    answers = [(429, full, ("Retry-After", "0")), (200, {"items": [{"index": full}]}), (200, {"items": []})]
    answers.append((429, full, ("Retry-After", "3600")))
    with Proxy(None) as proxy, closing(Cluster(Settings(opensearch_url=(proxy.url,)))) as cluster:
        proxy.answer = lambda _: answers.pop(0)
        assert cluster.call("POST", "/_bulk", b"{}\n") == {"items": []}
        with pytest.raises(ResourceExhaustedError):
            cluster.call("POST", "/_bulk", b"{}\n")
    assert len(proxy.requests) == 4
