"""Ranking by words and meaning together."""

import pytest

from citewell.search import ranking
from tests.helpers.harness import branch, markdown, record

NOTES = {
    "dogs": "Dogs are welcome in the office if they are kept on a lead.",
    "bikes": "Bicycles can be locked in the shed behind reception.",
    "illness": "If you are sick, tell your manager before nine and stay at home.",
    "invoices": "Suppliers are paid thirty days after we receive their invoice.",
}
SCORES = {"relevance_score_spec": {"return_relevance_score": True}}


@pytest.fixture(scope="module")
def notes(english_server):
    return english_server.create_store(NOTES, chunking={})


def scores(response):
    return [result.model_scores["relevance_score"].values[0] for result in response.results]


def test_a_document_is_found_by_its_meaning_alone(english_server, notes):
    response = english_server.search(
        notes, "bringing a puppy to work", {"snippet_spec": {"return_snippet": True}}
    )
    assert ([result.id for result in response.results], response.total_size) == (["dogs"], 1)
    assert response.results[0].document.derived_struct_data["snippets"][0]["snippet"] == NOTES["dogs"]
    assert english_server.warnings == []


@pytest.mark.parametrize("query", ["qzxv wrrpl", "xylophone", "Jupiter's moons", '"puppy"', "ZZ-9912"])
def test_nonsense_and_missing_exact_text_find_nothing(english_server, notes, english_handbook, query):
    assert english_server.ids(notes, query) == english_server.ids(english_handbook, query) == []


def test_an_exact_identifier_beats_a_closer_meaning(english_server):
    store = english_server.create_store(
        {
            "similar": "To replace the seal of the pump XK-4417, drain the pump and pull the old seal out.",
            "exact": "Shelf nine holds gloves, rags and XK-4471.",
        }
    )
    assert english_server.ids(store, "replace the pump seal XK-4471") == ["exact", "similar"]


def test_a_deleted_or_replaced_document_is_not_found_by_its_old_meaning(english_server):
    store = english_server.create_store(
        {"dogs": NOTES["dogs"], "pets": "Staff may bring their pets to the workplace."}
    )
    assert set(english_server.ids(store, "bringing a puppy to work")) >= {"dogs", "pets"}
    english_server.documents.delete_document(name=f"{branch(store)}/documents/dogs")
    content = {"mime_type": "text/plain", "raw_bytes": b"The boiler is serviced in May."}
    english_server.import_documents(store, [{"id": "pets", "content": content}]).result()
    response = english_server.search(store, "bringing a puppy to work")
    assert (list(response.results), response.total_size) == ([], 0)


@pytest.mark.parametrize("mode", ["DOCUMENTS", "CHUNKS"])
def test_pages_neither_overlap_nor_skip_beyond_the_fused_depth(english_server, mode):
    topics = ["car", "garden", "invoice", "dog", "train"]
    texts = {f"d{n}": f"Parking {'and the ' * (n % 7)}{topics[n % 5]}." for n in range(130)}
    store = english_server.create_store(texts | {"garage": "Leave your vehicle in the garage."}, chunking={})

    def listed(size):
        request = {
            "serving_config": f"{store}/servingConfigs/x",
            "query": "car parking",
            "page_size": size,
            "content_search_spec": {"search_result_mode": mode},
        }
        pages = list(english_server.searches.search(request).pages)
        assert {page.total_size for page in pages} == {131}
        return [result.id or result.chunk.name for page in pages for result in page.results]

    assert listed(17) == listed(100)
    assert len(set(listed(17))) == 131


def test_a_boost_reaches_below_the_fused_depth_and_keeps_what_meaning_found(english_server):
    texts = {f"d{n}": markdown(f"Car parking, bay {n}.") | record(odd=n % 2) for n in range(420)}
    store = english_server.create_store(texts | {"garage": "Leave your vehicle in the garage."})
    request = {"serving_config": f"{store}/servingConfigs/x", "query": "car parking", "page_size": 100}
    plain = list(english_server.searches.search(request | SCORES))
    worth = {
        r.id: (r.model_scores["relevance_score"].values[0] + 0.01) * 3 ** (r.id[-1] in "13579") for r in plain
    }
    boost = {"boost_spec": {"condition_boost_specs": [{"condition": "odd = 1", "boost": 1}]}}
    found = [worth.pop(result.id) for result in english_server.searches.search(request | boost)]
    assert (found, worth) == (pytest.approx(sorted(found, reverse=True)), {})


@pytest.fixture(scope="module")
def tenants(english_server):
    """Far more documents match by meaning than are fused, and one tenant's are much closer than the rest."""
    texts = {
        "near": ["Where to park your car: car parking is behind the office."] * 2,
        "many": [f"Leave your vehicle in the garage, in bay {n}." for n in range(450)],
        "small": ["Visitors' vehicles go in the yard.", NOTES["invoices"]],
    }
    return english_server.create_store(
        {
            f"{tenant}{n}": markdown(text) | record(tenant=tenant)
            for tenant, own in texts.items()
            for n, text in enumerate(own)
        },
        chunking={},
    )


BY_TENANT = {"facet_specs": [{"facet_key": {"key": "tenant"}}]}


@pytest.mark.parametrize(
    "options",
    [
        {},
        {"content_search_spec": {"search_result_mode": "CHUNKS"}},
        {"order_by": "tenant desc"},
        {"boost_spec": {"condition_boost_specs": [{"condition": 'tenant: ANY("small")', "boost": 0.5}]}},
    ],
    ids=["documents", "chunks", "ordered", "boosted"],
)
def test_a_filter_only_narrows_and_gives_its_facets_count(english_server, tenants, options):
    def search(test=""):
        request = {"serving_config": f"{tenants}/servingConfigs/x", "query": "car parking", "page_size": 100}
        pages = list(english_server.searches.search(request | BY_TENANT | options | {"filter": test}).pages)
        ids = [own.id or own.chunk.name.split("/")[-3] for page in pages for own in page.results]
        assert {page.total_size for page in pages} == {len(ids)} == {len(set(ids))}
        return set(ids), {own.value: own.count for own in pages[0].facets[0].values}

    everything, counts = search()
    assert counts == {"near": 2, "many": 450, "small": 1}
    for tenant, count in counts.items():
        own = {key for key in everything if key.startswith(tenant)}
        assert search(f'tenant: ANY("{tenant}")') == (own, {tenant: count})


def test_a_filter_lets_in_no_afterthought(english_server):
    store = english_server.create_store(
        {key: markdown(text) | record(topic=key) for key, text in NOTES.items()}
    )
    for topic in NOTES:
        found = english_server.ids(store, "bringing a puppy to work", filter=f'topic: ANY("{topic}")')
        assert found == (["dogs"] if topic == "dogs" else [])


def test_a_narrow_filter_keeps_its_matches_when_too_many_are_near_to_count(
    english_server, tenants, monkeypatch
):
    monkeypatch.setattr(ranking, "MOST_BY_MEANING", 410)
    assert english_server.search(tenants, "car parking", **BY_TENANT).total_size == 410
    assert "may show more than its count" in english_server.warnings[0]
    assert english_server.ids(tenants, "car parking", filter='tenant: ANY("small")') == ["small0"]
    assert english_server.warnings == []


def test_relevance_falls_with_the_rank_and_the_threshold_cuts_the_tail(english_server, english_handbook):
    query = "How many days of annual leave do employees get?"
    everything = scores(english_server.search(english_handbook, query, **SCORES))
    assert everything == sorted(everything, reverse=True)
    assert 0 <= everything[-1] < 0.55 <= everything[0] <= 1
    high = english_server.search(english_handbook, query, relevance_threshold="HIGH", **SCORES)
    assert scores(high) == [score for score in everything if score >= 0.55]
    assert high.total_size == len(high.results)
    assert (
        english_server.ids(english_handbook, "How many days does a comet shine?", relevance_threshold="HIGH")
        == []
    )
