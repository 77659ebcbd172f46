"""kill -9 of a server and an indexer, while both write to one store."""

import itertools
import random
import time
from collections import Counter

import pytest

from citewell.app.admin.data_stores import get_data_store
from citewell.app.documents.indexing import ensure_store
from tests.helpers.fault_rig import FULL, GONE, Clients, server_process, text_of, variables, verify
from tests.helpers.harness import eventually, install, run, start

pytestmark = pytest.mark.slow

KILLS = 100 if FULL else 2
FILES = [f"f{number}" for number in range(400)]


def test_nothing_acknowledged_is_lost(tmp_path, backend):
    settings = backend | {"tokenizer": "bytes", "parse_workers": 1}
    clients, choose, kills = Clients(), random.Random(7), Counter()
    (folder := tmp_path / "share").mkdir()
    with install(tmp_path / "citewell-data", **settings) as installation:
        ensure_store(installation, "default", print)

        def bulk_writes():
            with installation.database.read() as connection:
                return connection.exec_driver_sql("SELECT max(key) FROM documents WHERE uri <> ''").scalar()

        for version in itertools.count(1):
            for id in FILES:
                (folder / f"{id}.txt").write_text(text_of(id, version))
                clients.possible.setdefault(id, {GONE}).add(version)
            before, written = bulk_writes(), clients.outcomes["write ok"]
            with (
                start("index", folder, cwd=tmp_path, **variables(settings)) as indexer,
                server_process(tmp_path, settings) as vertex,
                clients.busy(vertex),
            ):
                try:
                    eventually(lambda: clients.outcomes["write ok"] > written and bulk_writes() != before)  # noqa: B023
                    victims = {"server": vertex.process, "indexer": indexer}
                    for name in choose.sample(sorted(victims), 2):
                        time.sleep(choose.uniform(0, 0.5))
                        kills[name] += victims[name].poll() is None
                        victims[name].kill()
                finally:
                    indexer.kill()
            assert indexer.returncode in (0, -9) and vertex.process.returncode == -9
            if indexer.returncode == 0:
                clients.possible |= {id: {version} for id in FILES}
            verify(installation, clients.possible)
            if kills.total() >= KILLS:
                break
        run("index", folder, cwd=tmp_path, **variables(settings))
        verify(installation, clients.possible | {id: {version} for id in FILES})
        changes = get_data_store(installation, "default").head
    print(f"\nKills: {dict(kills)}. Calls: {dict(clients.outcomes)}. Changes logged: {changes}.")
