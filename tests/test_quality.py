"""A floor under ranking quality, on public data that is kept outside the repository."""

import csv
import gzip
import json
import math
import os
from collections import defaultdict
from pathlib import Path

import pytest

from tests.harness import plain

DATA = os.environ.get("EVALUATION_DATA")


@pytest.mark.skipif(not DATA, reason="EVALUATION_DATA does not name a folder with retrieval/scifact")
def test_keyword_ndcg_on_scifact(server):
    folder = Path(DATA, "retrieval", "scifact")
    with gzip.open(folder / "corpus.jsonl.gz", "rt", encoding="utf-8") as lines:
        corpus = {
            r["_id"]: plain(r["text"]) | {"struct_data": {"title": r["title"]}}
            for r in map(json.loads, lines)
        }
    store = server.create_store(corpus)
    relevant = defaultdict(set)
    for row in csv.DictReader((folder / "qrels.tsv").read_text().splitlines(), delimiter="\t"):
        relevant[row["query-id"]].add(row["corpus-id"])
    scores = []
    for query in map(json.loads, (folder / "queries.jsonl").read_text(encoding="utf-8").splitlines()):
        wanted, ranked = relevant[query["_id"]], server.ids(store, query["text"], page_size=10)
        gain = sum(1 / math.log2(rank + 2) for rank, id in enumerate(ranked) if id in wanted)
        scores.append(gain / sum(1 / math.log2(rank + 2) for rank in range(min(10, len(wanted)))))
    assert len(scores) == 300
    assert sum(scores) / len(scores) >= 0.67
