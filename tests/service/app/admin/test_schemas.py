"""SchemaService."""

import json

import pytest
from google.api_core.exceptions import InvalidArgument

from tests.helpers.harness import branch, readable_by, record
from tests.helpers.resources import update_schema


@pytest.fixture
def schemas(vertex):
    return vertex.client(vertex.api.SchemaServiceClient)


def types(schemas, store):
    (schema,) = schemas.list_schemas(parent=store)
    assert schema == schemas.get_schema(name=f"{store}/schemas/default_schema")
    return {name: own["type"] for name, own in json.loads(schema.json_schema)["properties"].items()}


def test_types_come_from_the_data_and_a_wrong_value_fails_its_document_alone(vertex, schemas):
    store = vertex.create_records(
        {"a": {"n": 1, "day": "2024-02-03", "ok": True, "tags": ["x"], "t": "2024"}}
    )
    assert types(schemas, store) == {
        "n": "number",
        "day": "datetime",
        "ok": "boolean",
        "tags": "array",
        "t": "string",
    }
    documents = [{"id": "b"} | record(n="many"), {"id": "c"} | record(n=2.5)]
    (error,) = vertex.import_documents(store, documents).result().error_samples
    assert "'n' has the type number" in error.message
    assert '"many"' in error.message
    assert vertex.ids(store, "", order_by="n") == ["a", "c"]
    with pytest.raises(InvalidArgument, match="'day' has the type datetime"):
        vertex.documents.create_document(parent=branch(store), document_id="d", document=record(day="soon"))


def test_flags_and_key_properties_act_on_what_is_already_stored(vertex, schemas):
    store = vertex.create_records({"a": {"name": "Kettle", "cost": 7, "note": "dented"}})
    assert vertex.ids(store, "dented") == ["a"]
    properties = {
        "name": {"type": "string", "keyPropertyMapping": "title", "retrievable": True},
        "cost": {"type": "integer", "indexable": True},
        "note": {"type": "string", "retrievable": True},
    }
    assert json.loads(update_schema(schemas, store, properties).json_schema)["properties"] == properties
    assert not vertex.ids(store, "dented")
    (result,) = vertex.search(store, "kettle", filter="cost = 7").results
    assert dict(result.document.struct_data) == {"name": "Kettle", "note": "dented"}
    assert result.document.derived_struct_data["title"] == "Kettle"
    with pytest.raises(InvalidArgument, match="'note' is not indexable"):
        vertex.search(store, "", filter='note: ANY("dented")')

    schemas.delete_schema(name=f"{store}/schemas/default_schema").result()
    assert vertex.ids(store, "dented", filter='note: ANY("dented")') == ["a"]


def test_a_schema_that_the_data_does_not_fit_changes_nothing(vertex, schemas):
    store = vertex.create_records({"a": {"zip": "A1. Correct"}})
    with pytest.raises(
        InvalidArgument,
        match=r"'a' does not fit.*new schema, but its value is .A1. Correct.\. Correct or delete",
    ):
        update_schema(schemas, store, {"zip": {"type": "number"}})
    with pytest.raises(InvalidArgument, match="'zip' needs a type"):
        update_schema(schemas, store, {"zip": {"type": "array"}})
    assert types(schemas, store) == {"zip": "string"}


def test_a_schema_can_come_first(vertex, schemas):
    definition = {"dynamic": "false", "properties": {"day": {"type": "string", "indexable": True}}}
    started = vertex.create_records({}, starting_schema={"struct_schema": definition})
    created = vertex.create_records({})
    schemas.create_schema(
        parent=created, schema={"struct_schema": definition}, schema_id="default_schema"
    ).result()
    for store in started, created:
        vertex.import_documents(store, [{"id": "a"} | record(day="2024-02-03", other=1)]).result()
        assert types(schemas, store) == {"day": "string"}
        assert vertex.ids(store, "", filter='day: ANY("2024-02-03")') == ["a"]


@pytest.mark.parametrize(
    ("properties", "message"),
    [({"status": {"type": "string", "retrievable": True}}, "not indexable"), ({}, "not in the store's")],
)
def test_only_one_whose_documents_have_a_field_is_told_that_it_cannot_be_tested(vertex, properties, message):
    store = vertex.create_store(
        {
            "a": record(status="draft") | readable_by("user:ann"),
            "b": record(text="plan") | readable_by("everyone"),
        },
        content_config="NO_CONTENT",
        acl_enabled=True,
        starting_schema={"struct_schema": {"properties": properties, "dynamic": "false"}},
    )
    for client in vertex, vertex.but(user="ann"):
        with pytest.raises(InvalidArgument, match=f"'status' is {message}"):
            client.search(store, "", filter='NOT status: ANY("draft")')
    bob = vertex.but(user="bob")
    assert (bob.ids(store, "", filter='NOT status: ANY("draft")'), bob.warnings) == (["b"], [])


def test_keys_that_do_nothing_get_a_warning(vertex, schemas):
    properties = {
        "a": {"type": "string", "indexible": True, "dynamicFacetable": True},
        "b": {"type": "array", "items": {"type": "string", "Searchable": True, "filterable": True}},
        "c": {"type": "string", "title": "C", "description": "", "nullable": True, "dynamicFacetable": False},
    }
    schema = {"json_schema": json.dumps({"properties": properties})}
    store = vertex.create_records({}, starting_schema=schema)
    at_creation = vertex.warnings
    schemas.update_schema({"schema": {"name": f"{store}/schemas/default_schema", **schema}})
    assert vertex.warnings == at_creation
    assert len(vertex.warnings) == 4
    assert vertex.warned("'indexible' of the field 'a' was ignored. Did you mean indexable?")
    assert vertex.warned("'Searchable' of the field 'b' was ignored. Did you mean searchable?")
    assert vertex.warned("'dynamicFacetable' of the field 'a'")
    assert vertex.warned("'filterable' of the field 'b'")
