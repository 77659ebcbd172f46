"""Servers in processes of their own, clients that remember what they were promised, and the check of both."""

import itertools
import os
import random
import re
import threading
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager, suppress

from google.api_core.exceptions import NotFound, ServiceUnavailable, TooManyRequests

from citewell.app.admin.data_stores import get_data_store
from citewell_indexer.engines.protocol import KeywordQuery
from citewell_indexer.store import chunks, documents, vectors
from tests.helpers.harness import Vertex, branch, plain, start, store_name

FULL = os.environ.get("FAULTS") == "full"
STORE = store_name("default")
GONE = None  # In place of a version.


def variables(settings):
    return {f"CITEWELL_{name.upper()}": value for name, value in settings.items()}


@contextmanager
def server_process(folder, settings, wrapper=()):
    """Yields a client, whose `process` is the server. It is killed at the end."""
    arguments = "serve", "--grpc-port", 0, "--http-port", 0
    with (
        (folder / "server.log").open("a") as log,
        start(*arguments, cwd=folder, wrapper=wrapper, stderr=log, **variables(settings)) as process,
    ):
        try:
            address, url = re.findall(r"\S+:\d+", process.stdout.readline())
            vertex = Vertex(address, url=url)
            vertex.process = process
            with vertex.channel:
                yield vertex
        finally:
            process.kill()
    assert "Traceback" not in (folder / "server.log").read_text()


def mark(id, version):
    """A word that only this version of this document has."""
    return f"{id}v{version}"


def text_of(id, version):
    """Some chunks long, with its mark in every sentence."""
    lines = (
        f"Line {n} of {mark(id, version)} says that apples keep well." for n in range(40 + version % 3 * 30)
    )
    return "\n\n".join(lines)


def put(vertex, id, version):
    document = {"name": f"{branch(STORE)}/documents/{id}", **plain(text_of(id, version))}
    vertex.call("UpdateDocument", document=document, allow_missing=True)


class Clients:
    """Writers and searchers. `possible` has the versions that each document may now have."""

    def __init__(self, seed=0):
        self.possible, self.outcomes, self.errors = {}, Counter(), set()
        self._versions, self._seeds = itertools.count(1), itertools.count(seed * 1000)

    @contextmanager
    def busy(self, *servers, writers=3, searchers=1):
        stop = threading.Event()
        roles = [(self._write, f"w{n}") for n in range(writers)] + [(self._search, "")] * searchers
        with ThreadPoolExecutor(len(roles)) as pool:
            runs = [
                pool.submit(self._repeat, *role, vertex.but(), random.Random(next(self._seeds)), stop)
                for role, vertex in zip(roles, itertools.cycle(servers))
            ]
            try:
                yield self
            finally:
                stop.set()
                for run in runs:
                    run.result()

    def _repeat(self, action, name, vertex, choose, stop):
        with vertex.channel:
            while not stop.is_set():
                kind = action.__name__[1:]
                try:
                    action(vertex, name, choose)
                    self.outcomes[f"{kind} ok"] += 1
                    self.outcomes[f"{kind} ok, with a warning"] += bool(vertex.warnings)
                except (ServiceUnavailable, TooManyRequests) as error:
                    self.outcomes[f"{kind} refused"] += 1
                    self.errors.add(error.message)
                    stop.wait(0.05)

    def _write(self, vertex, writer, choose):
        id = f"{writer}d{choose.randrange(20)}"
        version = GONE if choose.random() < 0.2 else next(self._versions)
        self.possible.setdefault(id, {GONE}).add(version)
        if version is GONE:
            with suppress(NotFound):
                vertex.call("DeleteDocument", name=f"{branch(STORE)}/documents/{id}")
        else:
            put(vertex, id, version)
        self.possible[id] = {version}

    def _search(self, vertex, _name, _choose):
        spec = {"snippet_spec": {"return_snippet": True}}
        vertex.call(
            "Search", serving_config=f"{STORE}/servingConfigs/x", query="apples", content_search_spec=spec
        )


def verify(installation, possible, store_id="default"):
    """No write is lost, no document is half there, and the index agrees. Returns the version of each."""
    store, versions, keys = get_data_store(installation, store_id), {}, {}
    with installation.database.read() as connection:
        held = documents.page(connection, store, "", 100_000)
        texts = chunks.of_documents(connection, [document.key for document in held])
        assert vectors.backlog(connection, store) == sum(document.chunk_count for document in held)
    for document in held:
        text = "".join(chunk.text for chunk in texts[document.key])
        id, version = re.search(r"of (\w+)v(\d+)", text).groups()
        assert (text, len(texts[document.key])) == (text_of(id, int(version)), document.chunk_count)
        assert id not in versions
        versions[id], keys[mark(id, version)] = int(version), document.key
    assert versions.keys() <= possible.keys()
    assert not {id: own for id, own in possible.items() if versions.get(id, GONE) not in own}

    engine = installation.indexes.engine(store)
    assert not engine.is_damaged()
    installation.indexes.follow(store)
    index, wanted = engine.snapshot(reload=True), [(key, c.ordinal) for key in texts for c in texts[key]]
    assert sorted(key for key, _ in index.documents(KeywordQuery(), 0, 9000).hits) == sorted(texts)
    assert sorted(key for key, _ in index.chunks(KeywordQuery(), 0, 9000).hits) == sorted(wanted)
    for word, key in random.Random(0).sample(sorted(keys.items()), min(20, len(keys))):
        assert [hit for hit, _ in index.documents(KeywordQuery(phrases=((word,),)), 0, 2).hits] == [key]
    possible |= {id: {versions.get(id, GONE)} for id in possible}
    return versions
