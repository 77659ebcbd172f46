"""Measures Citewell beside OpenSearch, rank-bm25 and the floor, in one run. Leave the machine idle.

    python -m benchmarks.speed /usr/share QUERIES.jsonl...

The folder holds the files of Debian's dict-gcide, dict-wn and linux-doc packages. OpenSearch is found as the
tests find it. docs/performance.md has the method.
"""

import argparse
import os
import platform
import tempfile
import time
from contextlib import ExitStack, suppress
from functools import cached_property, partial
from pathlib import Path

from rank_bm25 import BM25Okapi

from benchmarks.speed import corpus, floor, opensearch, ours, report, vectors
from benchmarks.speed.timing import latencies, resident_megabytes, throughputs, warm
from tests.helpers.servers.opensearch import opensearch_nodes

PARTS = ("peers", "files", "floors", "scale", "pages", "embedding", "hybrid")
_TIMED, _CONCURRENT, _FOR_BM25 = 2000, 3000, 30
_WARMING, _WARMING_JAVA = 2000, 20_000  # Java needs many calls to compile its code.
_CLIENTS = 8


class Run:
    def __init__(self, options, folder, stack):
        self.options, self.folder, self.stack, self.rows = options, folder, stack, []
        self.words = corpus.read_words(options.share)
        queries = corpus.read_queries(options.queries)
        self.plain, self.narrow, self.concurrent = corpus.deal(queries, [_TIMED, _TIMED, _CONCURRENT])
        self.warming = corpus.warming_queries(self.words, _WARMING_JAVA)
        self._seconds = {}

    def add(self, name, *figures):
        self.rows.append(row := report.Row(name, *figures))
        print(row, flush=True)

    def passages(self, count=0):
        return corpus.passages(self.words, count or self.options.passages)

    def store(self, count):
        """A data directory with that many passages, and the seconds that indexing took, if it ran."""
        home = self.folder / str(count)
        if not home.exists():
            self._seconds[count] = ours.index_passages(home, self.passages(count))
        return home, self._seconds.get(count)

    @cached_property
    def node(self):
        return self.stack.enter_context(opensearch_nodes(heap="1g", short_lived=False))[0]

    def time(self, searches, queries):
        warm(searches.values(), self.warming[:_WARMING])
        return latencies(searches, queries).values()

    def peers(self):
        count = self.options.passages
        (home, seconds), url = self.store(count), self.node.url
        theirs = opensearch.index_passages(url, self.passages, 2 if seconds else 1)
        if seconds:
            self.add("Keyword indexing", count / seconds, count / theirs, "passages/s")
        warm([opensearch.client(url, narrow=narrow) for narrow in (False, True)], self.warming)
        with ours.serving(home) as server:
            self._beside_opensearch("", server)
            memory = map(resident_megabytes, (server.pid, self.node.pid))
            self.add("Resident memory, one process", *memory, "MB")
        with ours.serving(home, workers=2) as server:
            clients = {
                "Citewell": server.clients_of_each_process(_CLIENTS),
                "OpenSearch": [opensearch.client(url) for _ in range(_CLIENTS)],
            }
            warm(clients["Citewell"], self.warming[: _WARMING // 2])
            rates = throughputs(clients, self.concurrent).values()
            self.add(f"Throughput, {_CLIENTS} clients and two processes", *rates, "queries/s")
            memory = map(resident_megabytes, (server.pid, self.node.pid))
            self.add("Resident memory, two processes", *memory, "MB")

    def files(self):
        documents, home = partial(corpus.files, self.options.share, self.words), self.folder / "files"
        if not home.exists():
            ours.index_documents(home, documents())
        opensearch.index_passages(self.node.url, documents, 1)
        peers = [opensearch.client(self.node.url, narrow=own, of_files=True) for own in (False, True)]
        warm(peers, self.warming[: _WARMING_JAVA // 6])
        with ours.serving(home) as server:
            self._beside_opensearch("Long files: ", server, of_files=True)

    def _beside_opensearch(self, label, server, **options):
        for name, queries in (
            ("search with snippets", self.plain),
            ("with filter, ACL and facet", self.narrow),
        ):
            narrow, name = queries is self.narrow, label + name if label else name[0].upper() + name[1:]
            peer = opensearch.client(self.node.url, narrow=narrow, **options)
            own, peer = self.time({"Citewell": server.client(narrow=narrow), "OpenSearch": peer}, queries)
            self.add(f"{name}, p50", own.p50, peer.p50, "ms")
            self.add(f"{name}, p95", own.p95, peer.p95, "ms")

    def floors(self):
        home, _ = self.store(self.options.passages)
        with (
            tempfile.TemporaryDirectory() as scratch,
            floor.client(Path(scratch, "floor"), self.passages()) as bare,
            ours.serving(home) as server,
        ):
            own, least = self.time({"Citewell": server.client(), "floor": bare}, self.plain)
            self.add("Search with snippets, p50", own.p50, least.p50, "ms", "the floor")
            self._rank_bm25(server.client())

    def _rank_bm25(self, search):
        index = BM25Okapi(floor.words_of(passage.fields["text"]) for passage in self.passages())
        searches = {
            "Citewell": search,
            "rank-bm25": lambda query: index.get_scores(floor.words_of(query)).any(),
        }
        own, peer = latencies(searches, self.narrow[:_FOR_BM25]).values()
        self.add("Search with snippets, p50", own.p50, peer.p50, "ms", "rank-bm25's scoring")

    def scale(self):
        counts = [self.options.passages * times // 10 for times in (1, 10, 100)]
        homes = [self.store(count)[0] for count in counts]
        with ExitStack() as stack:
            searches = {}
            for count, home in zip(counts, homes, strict=True):
                server = stack.enter_context(ours.serving(home))
                (search := server.client())(self.warming[0])
                print(f"  First answer from {count:,} passages: {time.perf_counter() - server.began:.1f} s")
                searches[f"{count:,} passages"] = search
            small, middle, large = self.time(searches, self.plain)
        names = list(searches)
        self.add(f"{names[1]}, p50", middle.p50, small.p50, "ms", names[0])
        self.add(f"{names[2]}, p50", large.p50, middle.p50, "ms", names[1])

    def pages(self):
        with ExitStack() as stack:
            searches = {}
            for length in 1000, 1:
                home = self.folder / f"pages-{length}"
                if not home.exists():
                    ours.index_files(home, corpus.books(self.words, length))
                searches[f"{length} pages"] = stack.enter_context(ours.serving(home)).client(size=1)
            long, short = self.time(searches, self.plain)
        self.add("A result from 1,000 pages, p50", long.p50, short.p50, "ms", "1 page")

    def embedding(self):
        rates = vectors.embedding_rates(self.folder / "embedding", self.passages)
        self.add("Embedding", *rates, "passages/s", "the bare model")

    def hybrid(self):
        home, _ = self.store(self.options.passages)
        embedder = vectors.add_synthetic(home, self.warming[-2000:])
        with ours.serving(home, profile="english") as both, ours.serving(home) as plain:
            by_words = plain.client()
            hybrid, is_loaded = both.client(), False
            while not is_loaded:
                with suppress(ours.DegradedError):
                    is_loaded = hybrid(self.warming[0]) >= 0
            print(f"  First hybrid answer: {time.perf_counter() - both.began:.1f} s")

            def parts(query):
                embedder.embed_query(query)
                return by_words(query)

            own, least = self.time({"hybrid": hybrid, "keywords and embedding": parts}, self.plain)
        self.add("Hybrid search, p50", own.p50, least.p50, "ms", "keywords plus embedding")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("share", type=Path)
    parser.add_argument("queries", type=Path, nargs="+", help="JSON Lines with a field `text`")
    parser.add_argument("--passages", type=int, default=200_000, help="scale also takes ten times as many")
    parser.add_argument("--only", choices=PARTS, action="append")
    parser.add_argument("--keep", type=Path, help="a folder that keeps the stores for later runs")
    parser.add_argument("--chart", type=Path, help="an SVG file to write")
    options = parser.parse_args()
    print(f"{os.cpu_count()} cores, {platform.platform()}, Python {platform.python_version()}")
    with tempfile.TemporaryDirectory() as folder, ExitStack() as stack:
        run = Run(options, options.keep or Path(folder), stack)
        for part in PARTS:
            if part in (options.only or PARTS):
                getattr(run, part)()
    print(f"\n{report.table(run.rows)}")
    if options.chart:
        options.chart.write_text(report.chart(run.rows), encoding="utf-8")


if __name__ == "__main__":
    main()
