"""Measures what a user's groups cost a search, as a ratio within one run.

    python benchmarks/access.py BEIR_FOLDER

Each document is readable by two of 1,000 groups, and by `staff` too if its number is even. Searches go over
gRPC with a search key, snippets and a facet, in the keyword profile.
"""

import argparse
import random
import statistics
import tempfile
import time
from pathlib import Path

import grpc

from citewell.api.server import Server
from citewell.app.admin.accounts import create_key, set_users
from citewell.app.documents.imports import import_documents
from citewell.app.documents.indexing import ensure_store
from citewell.app.installation import Installation
from citewell.evaluation.datasets import read_set
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.settings import Settings
from citewell_indexer.store.accounts import Role
from citewell_proto.v1.search_service_pb2 import SearchRequest

GROUPS = [f"team-{n}" for n in range(1000)]
USERS = {"1 group": ["staff"], "500 groups": GROUPS[:500]}


def submissions(texts, copies):
    draw = random.Random(0)
    for n, (title, text) in enumerate(texts * copies):
        groups = draw.sample(GROUPS, 2) + ["staff"] * (n % 2 == 0)
        content = Content("text/plain", f"{title}\n\n{text}".encode())
        yield Submission(
            f"d{n}", content, {"shelf": f"s{n % 20}"}, readers=(tuple(f"group:{g}" for g in groups),)
        )


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--copies", type=int, default=4, help="how many times the corpus is stored")
    options = parser.parse_args()
    data = read_set(options.folder)
    with (
        tempfile.TemporaryDirectory() as home,
        Installation(Settings(data_dir=home, profile="keyword")) as installation,
    ):
        ensure_store(installation, "s", print, acl_enabled=True)
        documents = list(submissions(list(data.corpus.values()), options.copies))
        import_documents(installation, "s", documents, "", print)
        set_users(installation, USERS)
        keys = {user: create_key(installation, Role.SEARCH, user) for user in USERS}
        seconds = {user: [] for user in USERS}
        with (
            Server(installation, "127.0.0.1", 0, 0) as server,
            grpc.insecure_channel(server.grpc_address) as channel,
        ):
            search = channel.unary_unary("/citewell.v1.SearchService/Search", SearchRequest.SerializeToString)
            for n, (query, _) in enumerate(data.queries):
                request = SearchRequest(
                    serving_config="projects/p/locations/l/dataStores/s/servingConfigs/c",
                    query=query,
                    page_size=10,
                    content_search_spec={"snippet_spec": {"return_snippet": True}},
                    facet_specs=[{"facet_key": {"key": "shelf"}}],
                )
                for user in sorted(USERS, reverse=n % 2 == 1):  # Whoever goes second finds warm caches.
                    began = time.perf_counter()
                    search(request, metadata=[("x-goog-api-key", keys[user])])
                    seconds[user].append(time.perf_counter() - began)
    one, many = map(statistics.median, seconds.values())
    print(f"{len(documents):,} documents, median: 1 group {one * 1e3:.1f} ms, 500 groups {many * 1e3:.1f} ms")
    print(f"Ratio: {many / one:.2f}")


if __name__ == "__main__":
    main()
