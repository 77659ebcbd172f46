"""Engines, controls and serving configs."""

import pytest
from google.api_core.exceptions import FailedPrecondition, InvalidArgument, MethodNotImplemented, NotFound

from tests.harness import LOCATION, facet_counts, markdown, record

COLLECTION = f"{LOCATION}/collections/default_collection"


def create_engine(vertex, *stores):
    ids = [store.rpartition("/")[2] for store in stores]
    engine = {"display_name": "All", "data_store_ids": ids, "solution_type": "SOLUTION_TYPE_SEARCH"}
    client = vertex.client(vertex.api.EngineServiceClient)
    return client.create_engine(parent=COLLECTION, engine=engine, engine_id=f"of-{ids[0]}").result().name


def add_control(vertex, owner, kind, action, *, active=True, **fields):
    control = {
        "display_name": kind,
        "solution_type": "SOLUTION_TYPE_SEARCH",
        f"{kind}_action": action,
        **fields,
    }
    made = vertex.client(vertex.api.ControlServiceClient).create_control(
        parent=owner, control=control, control_id=kind
    )
    if active:
        config = {"name": f"{owner}/servingConfigs/default_search", f"{kind}_control_ids": [kind]}
        vertex.client(vertex.api.ServingConfigServiceClient).update_serving_config(
            serving_config=config, update_mask={"paths": [f"{kind}_control_ids"]}
        )
    return made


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
    with pytest.raises(MethodNotImplemented, match="redirect_action"):
        add_control(vertex, stores[0], "redirect", {"redirect_uri": "https://intranet.example"})
