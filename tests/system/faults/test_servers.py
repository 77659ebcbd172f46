"""PostgreSQL and OpenSearch fail under a server that is never restarted."""

import shutil
import time
from contextlib import suppress

import pytest
import requests
from google.api_core.exceptions import ServiceUnavailable

from citewell.app.documents.indexing import ensure_store
from tests.helpers.fault_rig import FULL, STORE, Clients, put, server_process, text_of, variables, verify
from tests.helpers.harness import branch, eventually, plain, run, serving
from tests.helpers.proxy import Proxy
from tests.helpers.servers.opensearch import opensearch_nodes
from tests.helpers.servers.postgresql import new_database, postgresql_server

pytestmark = pytest.mark.external


def more(clients, outcome, count=10):
    wanted = clients.outcomes[outcome] + count
    try:
        eventually(lambda: clients.outcomes[outcome] >= wanted)
    except AssertionError:
        pytest.fail(f"Too few of {outcome!r}: {clients.outcomes}, {clients.errors}")


@pytest.mark.usefixtures("postgresql")
def test_the_database_crashes_and_restarts(tmp_path):
    clients = Clients()
    (folder := tmp_path / "share").mkdir()
    files = [f"f{number}" for number in range(150)]
    for id in files:
        (folder / f"{id}.txt").write_text(text_of(id, 1))
    with (
        postgresql_server() as database,
        serving(tmp_path / "data", database_url=database.url, import_roots=[str(folder)]) as vertex,
    ):
        ensure_store(vertex.installation, "default", print)
        source = {"input_uris": [folder.as_uri()], "data_schema": "content"}
        operation = vertex.call("ImportDocuments", parent=branch(STORE), gcs_source=source)
        with clients.busy(vertex):
            for mode in ("immediate", "fast") * 5 if FULL else ("immediate",):
                more(clients, "write ok")
                database.stop(mode)
                more(clients, "search refused", 3)
                probes = [requests.get(f"{vertex.url}/{name}") for name in ("healthz", "readyz")]
                assert [probe.status_code for probe in probes] == [200, 503]
                database.start()
                more(clients, "search ok")
            more(clients, "write ok")
        assert not {error for error in clients.errors if "PostgreSQL database could not be used" not in error}
        assert requests.get(f"{vertex.url}/readyz").ok
        eventually(lambda: vertex.call("GetOperation", name=operation.name).done)
        verify(vertex.installation, clients.possible | {id: {1} for id in files})
    print(f"\nCalls: {dict(clients.outcomes)}.")


@pytest.mark.parametrize("fault", ["down", "hung"])
def test_the_engine_is_away_and_comes_back(tmp_path, opensearch, fault):
    (tmp_path / "f.txt").write_text(text_of("f", 1))
    with (
        Proxy(opensearch) as proxy,
        serving(tmp_path / "citewell-data", opensearch_url=proxy.url, opensearch_seconds=3) as vertex,
    ):
        ensure_store(vertex.installation, "default", print)
        put(vertex, "before", 1)
        assert vertex.ids(STORE, "apples") == ["before"]
        proxy.answer = proxy.hang if fault == "hung" else lambda _: None
        put(vertex, "during", 1)
        with pytest.raises(ServiceUnavailable, match="OpenSearch"):
            vertex.ids(STORE, "apples")
        settings = variables({"opensearch_url": proxy.url, "opensearch_seconds": 0.5})
        assert "OpenSearch" in run("index", "f.txt", cwd=tmp_path, status=1, **settings).stderr
        source = {"documents": [{"id": "f", **plain(text_of("f", 1))}]}
        with pytest.raises(ServiceUnavailable, match="are stored, but cannot be searched"):
            vertex.call("ImportDocuments", parent=branch(STORE), inline_source=source)  # With no retry.
        proxy.answer = proxy.forward
        eventually(lambda: _total(vertex) == 3)
        verify(vertex.installation, {id: {1} for id in ("before", "during", "f")})


def test_a_deleted_index_is_rebuilt_under_a_server(tmp_path, backend):
    with serving(tmp_path, **backend) as vertex:
        store = ensure_store(vertex.installation, "default", print)
        put(vertex, "a", 1)
        assert _total(vertex) == 1
        if url := backend["opensearch_url"]:
            for name in requests.get(f"{url}/*{store.generation}*/_settings").json():
                requests.delete(f"{url}/{name}").raise_for_status()
        else:
            shutil.rmtree(tmp_path / "indexes")
        assert (_total(vertex), vertex.warnings) == (1, [])
        verify(vertex.installation, {"a": {1}})


@pytest.mark.parametrize("engine", ["embedded", "opensearch"])
def test_two_servers_share_one_database(tmp_path, postgresql, engine, request):
    cluster = request.getfixturevalue("opensearch") if engine == "opensearch" else ""
    settings, clients = {"database_url": new_database(postgresql), "opensearch_url": cluster}, Clients()
    with serving(tmp_path / "own", **settings) as one, server_process(tmp_path, settings) as other:
        ensure_store(one.installation, "default", print)
        with clients.busy(one, other, writers=2, searchers=0):
            for version in range(1, 201 if FULL else 7):
                writer, reader = (one, other) if version % 2 else (other, one)
                put(writer, "relay", version)
                assert reader.ids(STORE, f'"relayv{version}"') == ["relay"]
                assert reader.ids(STORE, f'"relayv{version - 1}"') == []
        assert not clients.errors
        verify(one.installation, clients.possible | {"relay": {version}})


@pytest.mark.skipif(not FULL, reason="starts three OpenSearch nodes: set FAULTS=full")
def test_each_of_three_nodes_is_killed_in_turn_under_load(tmp_path, postgresql):
    clients = Clients()
    with opensearch_nodes(3) as nodes:
        cluster = {"opensearch_url": ",".join(node.url for node in nodes), "opensearch_shards": 3}
        with serving(tmp_path, database_url=new_database(postgresql), **cluster) as vertex:
            ensure_store(vertex.installation, "default", print)
            with clients.busy(vertex, writers=2, searchers=4):
                for node in nodes:  # One of them is the manager.
                    more(clients, "write ok", 50)
                    node.wait(nodes=3, status="green")
                    node.kill()
                    time.sleep(15)
                    more(clients, "search ok", 20)
                    node.start()
            print(f"\nCalls: {dict(clients.outcomes)}.")
            assert not clients.errors
            verify(vertex.installation, clients.possible)


def _total(vertex):
    with suppress(ServiceUnavailable):
        return vertex.search(STORE, "apples").total_size
