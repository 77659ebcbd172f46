"""`citewell serve --workers N` is one server to its clients and to its operator."""

import os
import re
import signal
import socket
import sys
import time
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
import requests

from citewell.cli import siblings
from citewell_indexer.cores import usable_cores
from tests.helpers.calls import metric
from tests.helpers.harness import EXAMPLES, Vertex, eventually, run, start, store_name

pytestmark = [pytest.mark.slow, pytest.mark.skipif(sys.platform != "linux", reason="--workers needs Linux")]
ON_FREE_PORTS = ("--grpc-port", 0, "--http-port", 0)


@contextmanager
def two_processes(folder):
    with start("serve", EXAMPLES, *ON_FREE_PORTS, "--workers", 2, cwd=folder) as process:
        try:
            address, url = re.findall(r"\S+:\d+", process.stdout.readline())
            children = Path(f"/proc/{process.pid}/task/{process.pid}/children").read_text().split()
            (sibling,) = (pid for pid in children if b"siblings" in Path(f"/proc/{pid}/cmdline").read_bytes())
            yield SimpleNamespace(process=process, sibling=int(sibling), address=address, url=url, headers={})
        finally:
            process.terminate()


def is_listening(address):
    host, port = address.rsplit(":", 1)
    with socket.socket() as probe:
        return probe.connect_ex((host, int(port))) == 0


def test_every_process_finds_a_write_and_their_calls_are_counted_together(tmp_path):
    with two_processes(tmp_path) as server:
        (tmp_path / "new.txt").write_text("Zeppelins park on the roof.")
        run("index", "new.txt", cwd=tmp_path)
        for _ in range(20):  # Linux picks a process for each connection.
            vertex = Vertex(server.address)
            assert len(vertex.ids(store_name("default"), "zeppelin")) == 1
            vertex.channel.close()
        eventually(lambda: metric(server, "calls_total", transport="grpc", status="OK") == 20)

        port = server.address.rsplit(":", 1)[1]
        with start("serve", "--grpc-port", port, "--http-port", 0, "--workers", 2, cwd=tmp_path) as second:
            assert "Choose another --grpc-port" in second.communicate()[1]

        server.process.terminate()
        assert (server.process.communicate()[0], server.process.returncode) == ("Stopped.\n", 0)
    assert not is_listening(server.address)


@pytest.mark.skipif(usable_cores() < 2, reason="needs two cores")
def test_by_default_there_is_a_process_for_each_core_and_their_memory_is_added_up(tmp_path):
    with start("serve", *ON_FREE_PORTS, cwd=tmp_path, CITEWELL_WORKERS="") as process:
        try:
            server = SimpleNamespace(url=re.findall(r"\S+:\d+", process.stdout.readline())[1], headers={})
            family = [own := psutil.Process(process.pid), *own.children()]
            assert len(family) == min(usable_cores(), 4)

            def reported():
                text = requests.get(f"{server.url}/metrics").text
                return float(re.search(r"^process_resident_memory_bytes (\S+)", text, re.MULTILINE)[1])

            eventually(lambda: reported() > 0.9 * sum(own.memory_info().rss for own in family))
        finally:
            process.terminate()


@pytest.mark.parametrize(("free", "further"), [(0, 0), (2**50, 3)])
def test_the_default_leaves_memory_alone_that_is_short(monkeypatch, free, further):
    monkeypatch.setattr(siblings, "usable_cores", lambda: 16)
    monkeypatch.setattr(siblings, "available_memory", lambda: free)
    assert siblings.Siblings(None).count() == further
    assert siblings.Siblings(9).count() == 8


def test_a_rate_limit_holds_across_the_processes(tmp_path):
    with two_processes(tmp_path) as server:
        key = re.search(
            r"cw_\S+", run("keys", "create", "--role", "search", "--rate", 1, cwd=tmp_path).stdout
        )
        url, headers = f"{server.url}/v1/models", {"x-goog-api-key": key[0]}
        began = time.monotonic()
        statuses = [requests.get(url, headers=headers).status_code for _ in range(30)]  # Each connects anew.
        assert set(statuses) == {200, 429}
        assert statuses.count(200) <= 1 + (time.monotonic() - began) // 60


def test_the_server_ends_with_an_error_when_a_process_dies(tmp_path):
    with two_processes(tmp_path) as server:
        os.kill(server.sibling, signal.SIGKILL)
        assert f"Process {server.sibling} of the server ended" in server.process.communicate(timeout=60)[1]
        assert server.process.returncode


def test_no_process_outlives_a_killed_server(tmp_path):
    with two_processes(tmp_path) as server:
        server.process.kill()
        eventually(lambda: not is_listening(server.address))
