"""RankService.Rank."""

import pytest
from google.api_core.exceptions import InvalidArgument
from google.cloud import discoveryengine_v1alpha
from langchain_core.documents import Document
from langchain_google_community import VertexAIRank

from tests.helpers.harness import LOCATION, serving

RECORDS = [
    {"id": "words", "content": "Sky is a broadcaster, and its logo was blue."},
    {"id": "none", "title": "Invoices"},
    {
        "id": "answer",
        "content": "Air scatters short wavelengths of sunlight the most, which makes the sky look blue.",
    },
]


def rank(vertex, query="Why is the sky blue?", records=RECORDS, **fields):
    request = {"ranking_config": f"{LOCATION}/rankingConfigs/any", "query": query, "records": records}
    return vertex.client(vertex.api.RankServiceClient).rank(request | fields).records


def test_records_come_back_best_first_with_rounded_scores(english_server):
    ranked = rank(english_server)
    assert [record.id for record in ranked] == ["answer", "words", "none"]
    assert 1 >= ranked[0].score > ranked[1].score > ranked[2].score > 0
    assert ranked[0].score == pytest.approx(round(ranked[0].score, 2))
    assert ranked[0].content == RECORDS[2]["content"]
    (bare,) = rank(english_server, top_n=1, ignore_record_details_in_response=True)
    assert (bare.id, bare.content) == ("answer", "")


def test_the_keyword_profile_ranks_by_bm25(tmp_path):
    with serving(tmp_path) as vertex:
        ranked = rank(vertex, "scattering wavelength", RECORDS[1:])
    assert [(record.id, record.score > 0.001) for record in ranked] == [("answer", True), ("none", False)]
    assert ranked[1].score == pytest.approx(0.0001)


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"query": " "}, "query is empty"),
        ({"records": [{"id": "a"}]}, "neither title"),
        ({"records": RECORDS * 67}, "201"),
    ],
)
def test_bad_requests(english_server, fields, message):
    with pytest.raises(InvalidArgument, match=message):
        rank(english_server, **fields)


def test_langchain(english_server):
    client = english_server.but(api=discoveryengine_v1alpha).client(discoveryengine_v1alpha.RankServiceClient)
    ranker = VertexAIRank(project_id="p", client=client, top_n=1)
    (best,) = ranker.compress_documents(
        [Document(r["content"]) for r in RECORDS[::2]], "Why is the sky blue?"
    )
    assert best.page_content == RECORDS[2]["content"]
