import pytest
from google.api_core.exceptions import AlreadyExists, InvalidArgument, NotFound

from tests.helpers.harness import LOCATION


def test_a_store_keeps_its_configuration_under_any_project(vertex):
    name = vertex.create_store(chunking={"chunk_size": 120, "include_ancestor_headings": True})
    id = name.rpartition("/")[2]
    assert name == f"{LOCATION}/collections/default_collection/dataStores/{id}"
    store = vertex.stores.get_data_store(name=f"projects/123/locations/eu/dataStores/{id}")
    assert store.name == f"projects/123/locations/eu/collections/default_collection/dataStores/{id}"
    layout = store.document_processing_config.chunking_config.layout_based_chunking_config
    assert (layout.chunk_size, layout.include_ancestor_headings) == (120, True)
    assert (store.content_config.name, store.default_schema_id) == ("CONTENT_REQUIRED", "default_schema")


def test_the_default_is_no_content_and_an_id_is_taken_once(vertex):
    request = {
        "parent": LOCATION,
        "data_store_id": f"taken-{int(vertex.rest)}",
        "data_store": {"display_name": "Taken"},
    }
    assert vertex.stores.create_data_store(request).result().content_config.name == "NO_CONTENT"
    with pytest.raises(AlreadyExists, match="data_store_id"):
        vertex.stores.create_data_store(request)


def test_list(vertex):
    made = {vertex.create_store() for _ in range(11)}
    pages = list(vertex.stores.list_data_stores(parent=LOCATION).pages)
    listed = [store.name for page in pages for store in page.data_stores]
    assert len(pages[0].data_stores) == 10
    assert len(listed) == len(set(listed))
    assert made <= set(listed)


def test_only_the_display_name_can_change(vertex):
    store = vertex.stores.get_data_store(name=vertex.create_store(chunking={}))
    store.display_name = "Renamed"
    vertex.stores.update_data_store(data_store=store)
    assert vertex.stores.get_data_store(name=store.name) == store
    store.content_config = "NO_CONTENT"
    with pytest.raises(InvalidArgument, match="content_config"):
        vertex.stores.update_data_store(data_store=store)


def test_a_deleted_store_leaves_nothing_for_its_successor(vertex):
    name = vertex.create_store({"a": "Secret plans."})
    id = name.rpartition("/")[2]
    vertex.stores.delete_data_store(name=name).result()
    assert not list(vertex.installation.settings.data_dir.glob(f"indexes/{id}-*/"))
    with pytest.raises(NotFound):
        vertex.search(name, "secret")
    vertex.stores.create_data_store(parent=LOCATION, data_store_id=id, data_store={"display_name": "Again"})
    assert vertex.search(name, "").total_size == 0
