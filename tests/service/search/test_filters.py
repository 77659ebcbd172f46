"""The filter grammar, by example and against a naive evaluator."""

import json
import operator
import random
from itertools import combinations

import pytest
from google.api_core.exceptions import InvalidArgument, MethodNotImplemented
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.helpers.harness import facet_counts, index, markdown, record, store_name

HOTELS = {
    "a": {
        "city": "Bern",
        "stars": 3,
        "price": 99.5,
        "open": True,
        "built": "2023-06-01",
        "tags": ["spa", "gym"],
    },
    "b": {"city": "Zürich", "stars": 5, "price": 100, "open": False, "built": "2024-01-01T00:00:00Z"},
    "c": {
        "city": 'Say "hi" \\',
        "stars": 4,
        "pet-friendly": True,
        "owner": {"name": "Acme"},
        "tags": ["spa"],
    },
}


@pytest.fixture(scope="module")
def hotels(server):
    return server.create_records(HOTELS)


@pytest.mark.parametrize(
    ("filter", "ids"),
    [
        ('city: ANY("Bern", "Zürich")', "ab"),
        ('city: ANY("bern")', ""),
        (r'city:ANY("Say \"hi\" \\")', "c"),
        ('tags: ANY("gym")', "a"),
        ('NOT tags: ANY("gym")', "bc"),
        ('-tags: ANY("spa")', "b"),
        ("stars: IN(3, 5)", "ac"),
        ("stars: IN(3e, 5i)", "bc"),
        ("price: IN(*, 100.0e)", "a"),
        ("price: IN(1e2, *)", "b"),
        ("stars>=4", "bc"),
        ('open = "true"', "a"),
        ('pet-friendly = "true"', "c"),
        ('owner.name: ANY("Acme")', "c"),
        ('built = "2023"', "a"),
        ('built > "2023"', "b"),
        ('built < "2024-01-01T00:00:01+00:00"', "ab"),
        ("built >= 1704067200000000", "b"),
        ('built: ANY("2021", "2022", "2023-06", "2023")', "a"),
        ('built: ANY("2022", "2023-05", "2023-07", "2024-01-01T00:00:00Z")', "b"),
        ("stars: ANY(3, 5, 6)", "ab"),
        ('document_id: ANY("c")', "c"),
        ("stars = 3 OR stars = 4 AND price > 0", "a"),
        ("(stars = 3 OR stars = 5) AND NOT (price < 100)", "b"),
        ("  ", "abc"),
    ],
)
def test_examples(vertex, hotels, filter, ids):
    assert "".join(sorted(vertex.ids(hotels, "", filter=filter))) == ids


@pytest.mark.parametrize(
    ("filter", "message"),
    [
        ("stars > ", "position"),
        ('stars > 3 AND city != "x"', "position 20"),
        ('city = "Bern"', r"position 1.*holds text.*ANY"),
        ('stars > 1 AND town: ANY("x")', "position 15.*'town' is not in the store's schema"),
        ('stars > "3"', "holds numbers"),
        ('built > "soon"', "ISO 8601"),
        ("open = 1", "boolean"),
        ("(" * 21 + "stars > 1" + ")" * 21, "20"),
        ("(" * 20_000 + "stars > 1" + ")" * 20_000, "20"),
        (" OR ".join(["stars = 1"] * 501), "500"),
        ("x" * 1_000_000, "50,000"),
    ],
    ids=range(11),
)
def test_an_error_names_its_cause(vertex, hotels, filter, message):
    with pytest.raises(InvalidArgument, match=message):
        vertex.search(hotels, "", filter=filter)


def test_distances_are_refused(vertex, hotels):
    for fields in {"filter": 'city: GEO_DISTANCE("Bern", 500)'}, {"order_by": "GEO_DISTANCE(city, 1, 2)"}:
        with pytest.raises(MethodNotImplemented, match="GEO_DISTANCE is not supported"):
            vertex.search(hotels, "", **fields)


def test_coordinates_compare_as_numbers(vertex):
    schema = {"struct_schema": {"properties": {"place": {"type": "geolocation", "indexable": True}}}}
    places = {"bern": {"latitude": 46.95, "longitude": 7.45}, "lima": {"latitude": -12, "longitude": -77}}
    records = {id: {"place": place} for id, place in (places | {"vague": {"address": "Bern"}}).items()}
    store = vertex.create_records(records, starting_schema=schema)
    with pytest.raises(MethodNotImplemented) as refusal:
        vertex.search(store, "", filter="place: GEO_DISTANCE(47, 7, 500)")
    advised = refusal.value.message.partition("as in ")[2].rstrip(".")
    assert vertex.ids(store, "", filter=advised) == ["bern"]
    assert vertex.ids(store, "", order_by="place.latitude") == ["lima", "bern", "vague"]


@pytest.mark.parametrize("own", [5, "b"])
def test_document_id_is_the_id_even_if_a_record_has_such_a_field(vertex, own):
    store = vertex.create_records({"a": {"document_id": own}, "b": {"text": "x"}})
    assert [vertex.ids(store, "", filter=f'document_id: ANY("{id}")') for id in "ab"] == [["a"], ["b"]]


def test_the_filters_of_a_request_share_one_limit(vertex, hotels):
    long = f'city: ANY("{"x" * 40_000}") OR stars = 3 OR price = 100'
    facets = [
        {"facet_key": {"key": "city"}, "excluded_filter_keys": [key]} for key in ("city", "tags", "stars")
    ]
    assert vertex.search(hotels, "", filter=long, facet_specs=facets[:2] * 50).total_size == 2
    for fields in (
        {"facet_specs": facets},
        {"boost_spec": {"condition_boost_specs": [{"condition": long}] * 2}},
    ):
        with pytest.raises(InvalidArgument, match="all to 100,000"):
            vertex.search(hotels, "", filter=long, **fields)


def test_facets_may_widen_a_search_in_thirty_ways(vertex, hotels):
    keys = ["stars", "price", "built", "open", "city"]
    filter = 'stars > 0 AND price > 0 AND built > "2000" AND open = "true" AND city: ANY("Bern")'
    sets = [own for size in range(1, 6) for own in combinations(keys, size)]
    specs = [{"facet_key": {"key": "city"}, "excluded_filter_keys": own} for own in sets]
    assert len(vertex.search(hotels, "", filter=filter, facet_specs=specs[:30]).facets) == 30
    with pytest.raises(InvalidArgument, match=r"31 different sets.*Keep to 30"):
        vertex.search(hotels, "", filter=filter, facet_specs=specs)


def test_a_filter_restricts_summaries_and_chunks(vertex):
    texts = {2023: "Staff get 20 days of leave.", 2024: "Staff get 25 days of leave."}
    store = vertex.create_store(
        {f"d{y}": markdown(text) | record(year=y) for y, text in texts.items()}, chunking={}
    )
    for mode in "DOCUMENTS", "CHUNKS":
        spec = {"summary_spec": {}, "search_result_mode": mode}
        response = vertex.search(store, "How many days of leave?", spec, filter="year = 2023")
        assert (response.summary.summary_text, response.total_size) == (texts[2023], 1)


def test_files_have_fields_of_their_own(server, tmp_path):
    (tmp_path / "hr" / "old").mkdir(parents=True)
    (tmp_path / "hr" / "old" / "a.txt").write_text("Leave.")
    (tmp_path / "hr" / "b.md").write_text("---\nauthor: Payroll\n---\n# Pay\n\nLeave.")
    (tmp_path / "hr" / "c.html").write_text("<p>Leave.</p>")
    index(server.installation, "built-in", tmp_path / "hr")
    store, specs = (
        store_name("built-in"),
        [{"facet_key": {"key": k}} for k in ("file_type", "folder", "author")],
    )
    assert facet_counts(server.search(store, "leave", facet_specs=specs)) == {
        "file_type": [("html", 1), ("md", 1), ("txt", 1)],
        "folder": [("hr", 3), ("hr/old", 1)],
        "author": [("Payroll", 1)],
    }
    assert len(server.ids(store, "", filter='folder: ANY("hr/old") AND modified_time > "2020"')) == 1
    assert not server.ids(store, "", filter='modified_time < "2020"')


_random = random.Random(5)
TEXTS = ["red", "Red", "dark red", 'q"\\', "蓝", "1", "AND"]
NUMBERS = [-2.5, -1, 0, 0.1, 1, 2, 1e15]
RECORDS = {
    f"r{n}": {
        name: value
        for name, value in {
            "colour": _random.choice(TEXTS),
            "tags": _random.sample(TEXTS, _random.randrange(4)),
            "size": _random.choice(NUMBERS),
            "sizes": _random.sample(NUMBERS, _random.randrange(3)),
            "new": _random.random() < 0.5,
        }.items()
        if _random.random() < 0.8
    }
    for n in range(60)
}
COMPARISONS = {"<": operator.lt, "<=": operator.le, "=": operator.eq, ">=": operator.ge, ">": operator.gt}


def some(field, test):
    def holds(fields):
        value = fields.get(field, [])
        return any(map(test, value if isinstance(value, list) else [value]))

    return holds


def any_of(field, values):
    listed = ", ".join(json.dumps(value, ensure_ascii=False) for value in values)
    return f"{field}: ANY({listed})", some(field, values.__contains__)


def compared(field, sign, number):
    return f"{field} {sign} {number}", some(field, lambda value: COMPARISONS[sign](value, number))


def within(field, ends, low_mark, high_mark):
    low, high = sorted(ends)
    above = operator.gt if low_mark == "e" else operator.ge
    below = operator.le if high_mark == "i" else operator.lt
    text = f"{field}: IN({low}{low_mark}, {high}{high_mark})"
    return text, some(field, lambda value: above(value, low) and below(value, high))


def joined(groups):
    """An OR of ANDs, with no brackets around the ANDs."""
    text = " OR ".join(" AND ".join(own for own, _ in group) for group in groups)
    return f"({text})", lambda fields: any(all(holds(fields) for _, holds in group) for group in groups)


def negated(word, test):
    return f"{word}({test[0]})", lambda fields: not test[1](fields)


numbers, marks, sized = (
    st.sampled_from(NUMBERS),
    st.sampled_from(["", "i", "e"]),
    st.sampled_from(["size", "sizes"]),
)
filters = st.recursive(
    st.builds(
        any_of, st.sampled_from(["colour", "tags"]), st.lists(st.sampled_from(TEXTS), min_size=1, max_size=3)
    )
    | st.builds(compared, sized, st.sampled_from(list(COMPARISONS)), numbers)
    | st.builds(within, sized, st.tuples(numbers, numbers), marks, marks)
    | st.booleans().map(lambda wanted: (f'new = "{json.dumps(wanted)}"', some("new", wanted.__eq__))),
    lambda inner: (
        st.builds(negated, st.sampled_from(["NOT ", "-"]), inner)
        | st.lists(st.lists(inner, min_size=1, max_size=3), min_size=1, max_size=3).map(joined)
    ),
    max_leaves=8,
)


@pytest.fixture(scope="module")
def assorted(server):
    return server.create_records(RECORDS)


@pytest.mark.slow
@settings(max_examples=250)
@given(test=filters)
def test_the_engine_agrees_with_a_naive_evaluator(server, assorted, test):
    text, holds = test
    wanted = {id for id, fields in RECORDS.items() if holds(fields)}
    ranges = [(-1, 1), (0, 2), (0.1, 0.1), (2, 1e15)]
    intervals = [{"minimum": low, "maximum": high} for low, high in ranges]
    specs = [{"facet_key": {"key": "tags"}}, {"facet_key": {"key": "sizes", "intervals": intervals}}]
    response = server.search(assorted, "", filter=text, page_size=100, facet_specs=specs)
    assert [value.count for value in response.facets[1].values] == [
        sum(any(low <= size <= high for size in RECORDS[id].get("sizes", [])) for id in wanted)
        for low, high in ranges
    ]
    assert ({result.id for result in response.results}, response.total_size) == (wanted, len(wanted))
    tags = [tag for id in wanted for tag in RECORDS[id].get("tags", [])]
    assert dict(facet_counts(response)["tags"]) == {tag: tags.count(tag) for tag in tags}
