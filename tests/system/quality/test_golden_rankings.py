"""The order of results on a fixed corpus, so that a change of relevance is a diff.

REWRITE_GOLDEN=1 rewrites the files in rankings/. The corpus and the queries are model-written.
"""

import os
import re
from itertools import pairwise
from pathlib import Path

import pytest

from tests.helpers.harness import serving

pytestmark = pytest.mark.model

FOLDER = Path(__file__).with_name("rankings")
KEYWORD_QUERIES = [
    "leave",
    "annual leave",
    "How many days of leave can I carry over?",
    "fire drill",
    "engine room fire",
    '"car deck"',
    "car deck",
    "refunding tickets",
    "replace the pump seal",
    "FP-2201",
    "kit SK-71",
    "hotel limit",
    "lost phone",
    "cafe",
    "when are invoices paid",
    "passengers on board",
    "pasword",
    "xylophone",
]
HYBRID_QUERIES = [
    "annual leave",
    "How many days of leave can I carry over?",
    "engine room fire",
    "replace the pump seal",
    "replace the pump seal SK-71",
    "lost phone",
    "bringing a puppy on the ferry",
    "someone fell into the sea",
    "When do I get my wages?",
    "getting my money back for a ticket",
    "disabled passengers",
    "diesel spill",
    "xylophone",
]
KEYWORD_DEPTH, HYBRID_DEPTH = 5, 3
NEAR_TIE = 0.02  # int8 kernels differ between CPUs, and could swap two hybrid scores that are closer.


def create_store(vertex):
    texts = re.split(r"(?m)^(?=# )", (FOLDER / "corpus.md").read_text(encoding="utf-8"))[1:]
    names = [re.sub(r"\W+", "-", text.partition("\n")[0].lower()).strip("-") for text in texts]
    return vertex.create_store(dict(zip(names, texts, strict=True)), chunking={})


def name_of(result):
    return f"{result.id} {result.chunk.id}".strip()


def compare(file_name, rankings):
    text = "\n".join(
        "".join([f"{query}\n", *(f"    {name_of(result)}\n" for result in results)])
        for query, results in rankings.items()
    )
    if os.environ.get("REWRITE_GOLDEN") == "1":
        (FOLDER / file_name).write_text(text, encoding="utf-8")
    golden = (FOLDER / file_name).read_text(encoding="utf-8")
    assert text == golden, "If the change is meant, run again with REWRITE_GOLDEN=1 and read `git diff`."


@pytest.mark.parametrize("mode", ["DOCUMENTS", "CHUNKS"])
def test_keyword_rankings(server, mode):
    store, spec = create_store(server), {"search_result_mode": mode}
    rankings = {q: server.search(store, q, spec, page_size=KEYWORD_DEPTH).results for q in KEYWORD_QUERIES}
    compare(f"keyword_{mode.lower()}.txt", rankings)


def test_hybrid_rankings(tmp_path):
    rankings, near_ties = {}, []
    with serving(tmp_path, profile="english") as vertex:
        store = create_store(vertex)
        for query in HYBRID_QUERIES:
            results = vertex.search(
                store, query, relevance_score_spec={"return_relevance_score": True}
            ).results
            assert vertex.warnings == []
            rankings[query] = results[:HYBRID_DEPTH]
            scores = [result.model_scores["relevance_score"].values[0] for result in results]
            if any(abs(high - low) < NEAR_TIE for high, low in pairwise(scores[: HYBRID_DEPTH + 1])):
                near_ties.append(query)
    compare("hybrid_documents.txt", rankings)
    if os.environ.get("REWRITE_GOLDEN") == "1":
        assert not near_ties, "Another CPU may order these differently. Reword or replace them."
