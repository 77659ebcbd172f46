"""order_by, boosts and facets."""

from datetime import UTC, datetime, timedelta

import pytest
from google.api_core.exceptions import InvalidArgument

from citewell.search import tiers
from tests.helpers.harness import facet_counts, markdown, record

LAMPS = {
    f"l{n:03}": {"text": "lamp " + "wide " * (n % 7), "price": n % 50, "shelf": f"S{n % 12}", "rank": n}
    for n in range(420)
} | {"bare": {"text": "lamp"}}


@pytest.fixture(scope="module")
def lamps(server):
    return server.create_records(LAMPS)


PARTS = {
    f"p{n}": {"text": "part " + "wide " * (n % 4), "half": n % 2, "third": n % 3, "lot": n * 7 % 401, "n": n}
    for n in range(1300)
}


@pytest.fixture(scope="module")
def parts(server):
    return server.create_records(PARTS)


def every_page(vertex, store, query, **fields):
    request = {"serving_config": f"{store}/servingConfigs/x", "query": query, "page_size": 100, **fields}
    return [result.id for result in vertex.searches.search(request)]


def boost(condition="", amount=0.0, **curve):
    spec = {"condition": condition, "boost": amount, "boost_control_spec": curve or None}
    return {"boost_spec": {"condition_boost_specs": [spec]}}


def test_pages_follow_several_keys_and_what_lacks_them_comes_last(vertex, lamps):
    wanted = sorted(LAMPS.keys() - {"bare"}, key=lambda id: (-LAMPS[id]["price"], LAMPS[id]["rank"]))
    assert every_page(vertex, lamps, "lamp", order_by="price desc, rank") == [*wanted, "bare"]


def test_order_by_text(vertex, lamps):
    shelves = [LAMPS[id].get("shelf") for id in every_page(vertex, lamps, "", order_by="shelf")]
    assert shelves == [*sorted(shelves[:-1]), None]


def test_a_boost_lifts_from_far_down_and_neither_adds_nor_drops(vertex, lamps):
    plain = every_page(vertex, lamps, "lamp")
    boosted = every_page(vertex, lamps, "lamp", **boost(f'document_id: ANY("{plain[-1]}")', 1))
    assert boosted[0] == plain[-1]
    assert sorted(boosted) == sorted(plain) == sorted(LAMPS)
    assert vertex.ids(lamps, "lamp", **boost('document_id: ANY("bare")', -1))[0] != "bare" == plain[0]


BOOSTS = [
    ("half = 1", 1.0, lambda part: part["half"] == 1),
    ("third = 0", 0.5, lambda part: part["third"] == 0),
    ("lot < 100", -0.25, lambda part: part["lot"] < 100),
    ("n >= 1000", 0.5, lambda part: part["n"] >= 1000),
    ("lot > 350", -1.0, lambda part: part["lot"] > 350),
]


@pytest.mark.slow
@pytest.mark.parametrize("query", ["", "part wide"])
@pytest.mark.parametrize(("count", "read_whole"), [(1, 20_000), (3, 20_000), (5, 20_000), (5, 400)])
def test_fixed_boosts_order_every_page(server, parts, monkeypatch, query, count, read_whole):
    monkeypatch.setattr(tiers, "_READ_WHOLE", read_whole)
    specs = [{"condition": condition, "boost": amount} for condition, amount, _ in BOOSTS[:count]]
    fields = {"boost_spec": {"condition_boost_specs": specs}}
    request = {"serving_config": f"{parts}/servingConfigs/x", "query": query, "page_size": 100}
    scored = server.searches.search(request | {"relevance_score_spec": {"return_relevance_score": True}})
    worth = {
        result.id: (result.model_scores["relevance_score"].values[0] + 0.01)
        * 3 ** sum(amount for _, amount, meets in BOOSTS[:count] if meets(PARTS[result.id]))
        for result in scored
    }
    found = every_page(server, parts, query, **fields)
    assert sorted(found) == sorted(PARTS)
    assert [worth[id] for id in found] == pytest.approx(sorted(worth.values(), reverse=True))
    assert server.ids(parts, query, offset=633, page_size=41, **fields) == found[633:674]


def test_a_curve_and_a_fixed_boost_neither_add_nor_drop(server, parts):
    points = [{"attribute_value": "0", "boost_amount": -0.2}, {"attribute_value": "400", "boost_amount": 0.2}]
    fields = boost(field_name="lot", attribute_type="NUMERICAL", control_points=points)
    fields["boost_spec"]["condition_boost_specs"].append({"condition": "half = 1", "boost": 1})
    found = every_page(server, parts, "", **fields)
    assert sorted(found) == sorted(PARTS)
    assert [PARTS[id]["half"] for id in found] == [1] * 650 + [0] * 650


def test_a_long_filter_with_several_keys_and_facets(server, parts):
    long = " OR ".join(f"n: IN({low}, {low + 2})" for low in range(0, 1200, 3))
    kept = [id for id, part in PARTS.items() if part["n"] < 1200 and part["third"] < 2]
    wanted = sorted(kept, key=lambda id: (PARTS[id]["half"], -PARTS[id]["lot"], PARTS[id]["n"]))
    assert every_page(server, parts, "part", filter=long, order_by="half, lot desc, n") == wanted
    key = {
        "key": "third",
        "intervals": [{"maximum": 0}, {"minimum": 2}, {"exclusive_minimum": 1, "maximum": 1}],
    }
    specs = [{"facet_key": key}, {"facet_key": key, "excluded_filter_keys": ["n"]}]
    facets = server.search(parts, "part", filter=long, facet_specs=specs).facets
    assert [[value.count for value in facet.values] for facet in facets] == [[400, 0, 0], [434, 433, 0]]


def test_a_threshold_warns_when_its_cap_cuts(vertex, parts):
    def search(filter, **fields):
        reply = vertex.search(parts, "part", filter=filter, relevance_threshold="LOW", **fields)
        return reply.total_size, vertex.warned("only the best 1,000")

    assert search("n < 1000") == (1000, False)
    assert search("n < 1001") == (1000, True)
    wider = {"facet_key": {"key": "half", "intervals": [{}]}, "excluded_filter_keys": ["n"]}
    assert search("n < 5", facet_specs=[wider]) == (5, True)


def test_a_much_better_match_still_wins(vertex):
    store = vertex.create_records(
        {"good": {"text": "brass desk lamp shade"}, "weak": {"text": "desk " + "filler " * 50, "new": True}}
        | {f"other{n}": {"text": "desk chair"} for n in range(5)}
    )
    assert vertex.ids(store, "brass desk lamp shade", **boost('new = "true"', 1))[0] == "good"


def test_freshness(vertex):
    ages = {"old": 400, "new": 1, "middle": 20}
    store = vertex.create_records(
        {
            id: {"text": "news", "day": (datetime.now(UTC) - timedelta(days)).isoformat()}
            for id, days in ages.items()
        }
    )
    points = [
        {"attribute_value": "2DT12H", "boost_amount": 0.8},
        {"attribute_value": "60D", "boost_amount": 0},
    ]
    fresh = boost(field_name="day", attribute_type="FRESHNESS", control_points=points)
    assert vertex.ids(store, "news", **fresh) == ["new", "middle", "old"]


def test_a_numerical_curve(vertex, lamps):
    points = [{"attribute_value": "400", "boost_amount": 0}, {"attribute_value": "419", "boost_amount": 1}]
    curve = boost(field_name="rank", attribute_type="NUMERICAL", control_points=points)
    assert vertex.ids(lamps, "", page_size=3, **curve) == ["l419", "l418", "l417"]


def test_facets_count_every_match_and_not_the_page(vertex, lamps):
    def shelves(filter="", spec=None, **key):
        specs = [{"facet_key": {"key": "shelf", **key}, **(spec or {})}]
        return facet_counts(vertex.search(lamps, "lamp", page_size=1, filter=filter, facet_specs=specs))[
            "shelf"
        ]

    assert shelves() == [(f"S{n}", 35) for n in range(12)]
    assert shelves(spec={"limit": 2}, order_by="value desc") == [("S11", 35), ("S10", 35)]
    assert shelves("rank > 10 AND rank < 24", {"limit": 1}, order_by="count desc") == [("S11", 2)]
    assert shelves(prefixes=["s1"], case_insensitive=True) == [("S1", 35), ("S10", 35), ("S11", 35)]
    assert shelves(contains=["0"], restricted_values=["S0", "S2"]) == [("S0", 35)]
    chosen = 'shelf: ANY("S1") AND rank < 3'
    assert shelves(chosen) == [("S1", 1)]
    assert shelves(chosen, {"excluded_filter_keys": ["shelf"]}) == [("S0", 1), ("S1", 1), ("S2", 1)]


def test_intervals_keep_their_order(vertex, lamps):
    intervals = [{"exclusive_minimum": 409}, {"minimum": 0, "exclusive_maximum": 5}, {"maximum": -1}]
    (facet,) = vertex.search(
        lamps, "", facet_specs=[{"facet_key": {"key": "rank", "intervals": intervals}}]
    ).facets
    assert [(type(v.interval).to_dict(v.interval), v.count) for v in facet.values] == [
        *zip(intervals, [10, 5, 0], strict=True)
    ]


def test_facets_count_documents_when_the_results_are_chunks(vertex):
    store = vertex.create_store(
        {"a": markdown("# A\n\nLamp.\n\n# B\n\nLamp.") | record(kind="x")}, chunking={}
    )
    specs = [{"facet_key": {"key": "kind"}}]
    response = vertex.search(store, "lamp", {"search_result_mode": "CHUNKS"}, facet_specs=specs)
    assert (response.total_size, facet_counts(response)) == (2, {"kind": [("x", 1)]})


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"order_by": "price sideways"}, "order_by"),
        (boost("price > 1", 1.5), "-1 to 1"),
        (boost("price >", 1), r"boost_spec\[0\]"),
        (
            boost(field_name="price", attribute_type="FRESHNESS", control_points=[{"attribute_value": "1D"}]),
            "datetime",
        ),
        ({"facet_specs": [{"facet_key": {"key": "price"}}]}, "intervals"),
        ({"facet_specs": [{"facet_key": {"key": "shelf", "intervals": [{"minimum": 1}]}}]}, "holds text"),
        (
            {"facet_specs": [{"facet_key": {"key": "price", "intervals": [{"minimum": 2, "maximum": 1}]}}]},
            "lower",
        ),
        ({"facet_specs": [{"facet_key": {"key": "shelf"}}] * 101}, "Keep to 100"),
    ],
)
def test_an_error_names_its_cause(vertex, lamps, fields, message):
    with pytest.raises(InvalidArgument, match=message):
        vertex.search(lamps, "lamp", **fields)
