"""Engines, controls and serving configs."""

import pytest
from google.api_core.exceptions import FailedPrecondition, InvalidArgument, MethodNotImplemented, NotFound

from tests.helpers.harness import facet_counts, markdown, readable_by, record
from tests.helpers.resources import COLLECTION, add_control, create_engine, update_schema


@pytest.fixture
def stores(vertex):
    policies = {
        "leave": markdown("Staff get 25 days of annual leave.") | record(team="hr", year=2024),
        "x": markdown("The car park closes at nine.") | record(team="site", year=2020),
    }
    faq = {"x": {"answer": "Leave is booked in the portal.", "team": "hr", "year": 2022, "votes": 3}}
    return vertex.create_store(policies), vertex.create_records(faq)


def test_one_search_over_several_stores(vertex, stores):
    engine = create_engine(vertex, *stores)
    spec, facets = {"summary_spec": {}}, [{"facet_key": {"key": "team"}}]
    response = vertex.search(engine, "How many days of annual leave?", spec, facet_specs=facets)
    names = [f"{stores[0]}/branches/0/documents/leave", f"{stores[1]}/branches/0/documents/x"]
    assert [result.document.name for result in response.results] == names
    assert [own.document for own in response.summary.summary_with_metadata.references] == names
    assert facet_counts(response) == {"team": [("hr", 2)]}
    pages = [vertex.search(engine, "", order_by="year", page_size=1, offset=n).results[0] for n in range(3)]
    assert [page.document.struct_data["year"] for page in pages] == [2020, 2022, 2024]
    assert vertex.ids(engine, "", filter="votes > 1") == ["x"]
    assert vertex.ids(engine, "", data_store_specs=[{"data_store": stores[0], "filter": "year > 2021"}]) == [
        "leave"
    ]


def test_an_engine_from_creation_to_deletion(vertex, stores):
    client, engine = vertex.client(vertex.api.EngineServiceClient), create_engine(vertex, *stores)
    assert client.get_engine(name=engine) in list(client.list_engines(parent=COLLECTION))
    with pytest.raises(FailedPrecondition, match="UpdateEngine"):
        vertex.stores.delete_data_store(name=stores[1])
    ids = [stores[0].rpartition("/")[2]]
    changed = client.update_engine(
        engine={"name": engine, "data_store_ids": ids}, update_mask={"paths": ["data_store_ids"]}
    )
    assert (changed.display_name, changed.data_store_ids) == ("All", ids)
    assert vertex.ids(engine, "leave") == ["leave"]
    with pytest.raises(NotFound, match="nowhere"):
        client.update_engine(engine={"name": engine, "data_store_ids": ["nowhere"]})
    client.delete_engine(name=engine).result()
    with pytest.raises(NotFound):
        vertex.search(engine, "leave")


def test_a_control_acts_once_the_serving_config_lists_it(vertex, stores):
    synonyms = {"synonyms": ["pto", "annual leave"]}
    add_control(vertex, stores[0], "synonyms", synonyms, active=False)
    assert not vertex.ids(stores[0], "pto")
    engine = create_engine(vertex, *stores)
    control = add_control(vertex, engine, "synonyms", synonyms)
    response = vertex.search(engine, "pto")
    assert ([r.id for r in response.results], response.applied_controls) == (["leave"], [control.name])
    vertex.client(vertex.api.ControlServiceClient).delete_control(name=control.name)
    assert not vertex.ids(engine, "pto")


def test_filter_and_boost_controls_obey_their_conditions(vertex, stores):
    store, client = stores[0], vertex.client(vertex.api.ControlServiceClient)
    when = [{"query_terms": [{"value": "car"}], "active_time_range": [{"start_time": {"seconds": 1}}]}]
    control = add_control(
        vertex, store, "filter", {"filter": "year > 2021", "data_store": store}, conditions=when
    )
    assert (vertex.ids(store, "car leave"), vertex.ids(store, "park")) == (["leave"], ["x"])
    stored = client.get_control(name=control.name)
    assert (stored.conditions, stored.associated_serving_config_ids) == (
        control.conditions,
        ["default_search"],
    )
    expired = {"name": control.name, "conditions": [{"active_time_range": [{"end_time": {"seconds": 1}}]}]}
    client.update_control(control=expired, update_mask={"paths": ["conditions"]})
    first, last = vertex.ids(store, "car leave")
    add_control(
        vertex,
        store,
        "boost",
        {"filter": f'document_id: ANY("{last}")', "data_store": store, "fixed_boost": 1},
    )
    assert vertex.ids(store, "car leave") == [last, first]
    assert [own.display_name for own in client.list_controls(parent=store)] == ["boost", "filter"]


def test_a_bad_control(vertex, stores):
    with pytest.raises(InvalidArgument, match=r"filter_action.*position"):
        add_control(vertex, stores[0], "filter", {"filter": "year >", "data_store": stores[0]})
    with pytest.raises(MethodNotImplemented, match="query_regex"):
        add_control(vertex, stores[0], "boost", {"fixed_boost": 1}, conditions=[{"query_regex": "a.*"}])


PLANS = {"a": {"text": "plan", "status": "draft"}, "b": {"text": "plan", "status": "final"}}
NO_DRAFTS = 'NOT status: ANY("draft")'


@pytest.mark.parametrize("of_engine", [False, True])
def test_a_schema_may_not_disarm_a_control(vertex, of_engine):
    store, schemas = vertex.create_records(PLANS), vertex.client(vertex.api.SchemaServiceClient)
    owner = create_engine(vertex, store) if of_engine else store
    add_control(vertex, owner, "filter", {"filter": NO_DRAFTS, "data_store": store})
    assert vertex.warnings == []
    text = {"text": {"type": "string", "searchable": True}}
    for properties in text | {"status": {"type": "string", "retrievable": True}}, text:
        with pytest.raises(FailedPrecondition, match=r"control 'filter' of .* 'status'"):
            update_schema(schemas, store, properties, dynamic="false")
    assert vertex.ids(owner, "plan") == ["b"]
    update_schema(schemas, store, text | {"status": {"type": "string", "indexable": True}})
    assert vertex.ids(owner, "plan") == ["b"]


def test_a_control_warns_of_a_field_that_the_store_lacks(vertex):
    store, client = vertex.create_records(PLANS), vertex.client(vertex.api.ControlServiceClient)
    action = {"filter": 'NOT stauts: ANY("draft")', "data_store": store}
    control = {"display_name": "No drafts", "filter_action": action}
    made = client.create_control(parent=store, control=control, control_id="typo")
    assert vertex.warned("'typo' names the field 'stauts'")
    client.update_control(control=made)
    assert vertex.warned("'typo' names the field 'stauts'")


def test_a_filter_control_lets_nothing_by_that_it_cannot_test(vertex):
    store = vertex.create_records({}, acl_enabled=True)
    add_control(vertex, store, "filter", {"filter": NO_DRAFTS, "data_store": store})
    documents = [
        {"id": "coded"} | record(text="plan", status=0) | readable_by("user:ann"),
        {"id": "bare"} | record(text="plan") | readable_by("everyone"),
    ]
    vertex.import_documents(store, documents).result()
    ann, bob = vertex.but(user="ann"), vertex.but(user="bob")
    assert ann.ids(store, "plan") == bob.ids(store, "plan") == ["bare"]
    assert ann.warned("'filter' cannot test the field 'status'")
    assert bob.warnings == []


def test_an_error_names_the_store_whose_field_does_not_fit(vertex):
    numbers, texts = (vertex.create_records({"a": {"year": year}}) for year in (2020, "soon"))
    with pytest.raises(InvalidArgument, match=f"'year' of the data store '{texts.rpartition('/')[2]}' holds"):
        vertex.search(create_engine(vertex, numbers, texts), "", filter="year > 1")


@pytest.mark.parametrize("typed", ["vacation", "annual leave", "furlough"])
def test_a_synonym_weighs_as_much_as_what_was_typed(vertex, typed):
    texts = {"vacation": "vacation house rules", "annual leave": "annual leave rules"}
    texts["furlough"] = "furlough house rules"
    filler = ["vacation"] * 3 + ["other"] * 20
    store = vertex.create_records(
        {text.split()[0]: {"text": own} for text, own in texts.items()}
        | {f"o{n}": {"text": f"{word} and some more words"} for n, word in enumerate(filler)}
    )
    add_control(vertex, store, "synonyms", {"synonyms": list(texts)})
    scored = {"relevance_score_spec": {"return_relevance_score": True}}
    results = vertex.search(store, typed, {"snippet_spec": {"return_snippet": True}}, **scored).results[:3]
    scores = [result.model_scores["relevance_score"].values[0] for result in results]
    assert results[0].id == typed.split()[0]
    assert {result.id for result in results} == {"vacation", "annual", "furlough"}
    assert scores[2] == pytest.approx(scores[0], abs=0.03)
    assert all("<b>" in r.document.derived_struct_data["snippets"][0]["snippet"] for r in results)


def test_a_stop_word_may_stand_for_a_phrase(vertex):
    store = vertex.create_store({"a": "Ask the information technology team.", "b": "It is in the post."})
    add_control(vertex, store, "synonyms", {"synonyms": ["it", "information technology"]})
    assert vertex.ids(store, "it helpdesk") == ["a"]
