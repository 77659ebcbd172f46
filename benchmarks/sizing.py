"""Measures what a chunk costs in disk and time, in each kind of installation.

    python -m tests.helpers.servers python benchmarks/sizing.py FOLDER

It indexes FOLDER in the keyword profile: into SQLite with the embedded engine, and into PostgreSQL with
OpenSearch. Vectors are random, with the default embedder's 384 dimensions, so no model runs. Queries are
three words from the middle of a random chunk, all different, and are timed in this process, after a warm-up.
Last, it indexes with one parsing process, alone and with a `citewell worker` that has one more.
"""

import argparse
import os
import random
import secrets
import statistics
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import httpx2
import numpy as np
import psycopg

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.admin.backups import back_up, restore
from citewell.app.admin.data_stores import delete_data_store, get_data_store
from citewell.app.documents.indexing import RunContext, index_paths
from citewell.app.documents.reindexing import rebuild_index
from citewell.app.installation import Installation
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.connectors.files.saving import IndexRequest
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.stores import VectorSpace
from citewell_indexer.engines.protocol import WHOLE_STORE
from citewell_indexer.indexing.embedding_backlog import embed_backlog
from citewell_indexer.settings import Settings
from citewell_indexer.store import documents, vectors

QUERIES = 200


class RandomEmbedder:
    draw = np.random.default_rng(0)

    def embed(self, texts):
        rows = self.draw.standard_normal((len(texts), 384), np.float32)
        return rows / np.linalg.norm(rows, axis=1, keepdims=True)


@contextmanager
def installed(shared, **settings):
    with tempfile.TemporaryDirectory() as home:
        where = {"database_url": "", "opensearch_url": ""}
        if shared:
            url, name = os.environ["TEST_POSTGRESQL_URL"], f"sizing_{secrets.token_hex(4)}"
            with psycopg.connect(url, autocommit=True) as connection:
                connection.execute(f"CREATE DATABASE {name}")
            where["database_url"] = urlsplit(url)._replace(path=name).geturl()
            where["opensearch_url"] = os.environ["TEST_OPENSEARCH_URL"]
        with Installation(Settings(data_dir=home, profile="keyword", **where, **settings)) as installation:
            yield installation
            delete_data_store(installation, "s", "")


def seconds(action, *arguments):
    began = time.perf_counter()
    action(*arguments)
    return time.perf_counter() - began


def median_ms(action, inputs):
    return 1000 * statistics.median([seconds(action, own) for own in inputs][len(inputs) // 2 :])


def add_vectors(installation):
    with installation.database.write() as connection:
        vectors.set_space(
            connection, get_data_store(installation, "s"), VectorSpace("random", "1", 384, 0, 1)
        )
    store = get_data_store(installation, "s")
    sum(embed_backlog(installation.database, store, store.space, RandomEmbedder()))
    installation.indexes.follow(get_data_store(installation, "s"))


def disk_bytes(installation):
    """Of the database, and of the index without replicas."""
    settings = installation.settings
    if not settings.database_url:
        index = sum(path.stat().st_size for path in settings.data_dir.glob("indexes/*/*/*"))
        with installation.database.read() as connection:  # The file lacks what is still in its WAL.
            pages = "SELECT page_count * page_size FROM pragma_page_count(), pragma_page_size()"
            return connection.exec_driver_sql(pages).scalar(), index
    with installation.database.read() as connection:
        database = connection.exec_driver_sql("SELECT pg_database_size(current_database())").scalar()
    indexes = f"{settings.opensearch_url[0]}/*{get_data_store(installation, 's').generation}*"
    httpx2.post(f"{indexes}/_flush", timeout=600)
    return database, httpx2.get(f"{indexes}/_stats/store").json()["_all"]["primaries"]["store"][
        "size_in_bytes"
    ]


def measure(request, shared):
    with installed(shared) as installation, installed(shared) as empty, tempfile.TemporaryDirectory() as home:
        spent = {"index": seconds(index_paths, installation, "s", request, RunContext(print))}
        spent["store vectors"] = seconds(add_vectors, installation)
        spent["reindex"] = seconds(rebuild_index, installation, "s", print)
        spent["backup"] = seconds(back_up, installation, Path(home, "all.db"))
        spent["restore, without the index"] = seconds(restore, empty, Path(home, "all.db"))
        store = get_data_store(installation, "s")
        with installation.database.read() as connection:
            count, chunks = documents.count(connection, store)
            texts = connection.exec_driver_sql("SELECT text FROM chunks ORDER BY document, ordinal").scalars()
            words = [text.split() for text in texts]
        print(f"{count:,} documents, {chunks:,} chunks of {statistics.mean(map(len, words)):.0f} words")
        for name, size in zip(("database", "index"), disk_bytes(installation), strict=True):
            print(f"  {name}: {size / chunks:,.0f} bytes a chunk")
        for name, own in spent.items():
            print(f"  {name}: {chunks / own:,.0f} chunks/s")

        def by_words(query):
            search_and_summarize(
                installation, SearchParams(Target("s"), query, ContentSpec(snippet=True), OPERATOR), print
            )

        middles = [[word for word in own[len(own) // 2 :] if word.isalpha()][:3] for own in words]
        queries = random.Random(0).sample(sorted({" ".join(m) for m in middles if len(m) == 3}), 2 * QUERIES)
        print(f"  keyword search with snippets: {median_ms(by_words, queries):.1f} ms")
        near = installation.indexes.vectors(store, store.space, installation.indexes.engine(store).snapshot())
        scan = median_ms(
            lambda query: near.nearest(query, 400, WHOLE_STORE), RandomEmbedder().embed(range(100))
        )
        print(f"  the 400 nearest vectors: {scan:.1f} ms")


def measure_worker(request):
    spent = []
    for helped in False, True:
        with installed(True, parse_workers=1) as installation, tempfile.TemporaryDirectory() as home:
            url = installation.settings.database_url.get_secret_value()
            own = {"DATABASE_URL": url, "DATA_DIR": home, "PROFILE": "keyword", "PARSE_WORKERS": "1"}
            variables = os.environ | {f"CITEWELL_{name}": value for name, value in own.items()}
            command = [sys.executable, "-m", "citewell", "worker" if helped else "--version"]
            with subprocess.Popen(command, env=variables, stdout=subprocess.PIPE) as worker:
                worker.stdout.readline()
                spent.append(seconds(index_paths, installation, "s", request, RunContext(print)))
                worker.terminate()
    print(f"With a worker: {spent[0] / spent[1]:.2f} times as fast ({spent[0]:.0f} s, then {spent[1]:.0f} s)")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder")
    request = IndexRequest((parser.parse_args().folder,))
    for shared in False, True:
        print("PostgreSQL and OpenSearch: " if shared else "SQLite and the embedded engine: ", end="")
        measure(request, shared)
    measure_worker(request)


if __name__ == "__main__":
    main()
