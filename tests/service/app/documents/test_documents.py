import pytest
from google.api_core.exceptions import AlreadyExists, InvalidArgument, NotFound

from tests.helpers.harness import branch, content, plain


@pytest.fixture
def store(vertex):
    return vertex.create_store({"a": plain("Apples are stored cold.") | {"struct_data": {"team": "orchard"}}})


def name(store, id):
    return f"{branch(store)}/documents/{id}"


def update(vertex, store, id, document, *paths, **fields):
    request = {"document": {"name": name(store, id)} | document, "update_mask": {"paths": paths}}
    return vertex.documents.update_document(request | fields)


def test_a_document_comes_back_as_it_was_sent_and_is_found_at_once(vertex, store):
    sent = plain("Pears ripen.\r\n") | {"json_data": '{"year":  2024, "id": 12345678901234567890}'}
    created = vertex.documents.create_document(parent=branch(store), document_id="doc_1", document=sent)
    assert created.name == f"{store}/branches/0/documents/doc_1"
    stored = vertex.documents.get_document(name=created.name)
    assert (stored.content.raw_bytes, stored.content.mime_type) == (b"Pears ripen.\r\n", "text/plain")
    assert stored.json_data == sent["json_data"]
    (result,) = vertex.search(store, "pears").results
    assert result.document.struct_data["year"] == 2024


def test_a_duplicate_is_refused_and_changes_nothing(vertex, store):
    with pytest.raises(AlreadyExists, match="UpdateDocument"):
        vertex.documents.create_document(parent=branch(store), document_id="a", document=plain("Pears."))
    assert vertex.ids(store, "apples") == ["a"]


@pytest.mark.parametrize(
    ("paths", "found", "gone"),
    [
        ([], "pears kitchen", "apples orchard"),
        (["struct_data"], "apples kitchen", "pears orchard"),
        (["content"], "pears orchard", "apples kitchen"),
    ],
)
def test_an_update_replaces_what_its_mask_names(vertex, store, paths, found, gone):
    update(vertex, store, "a", plain("Pears ripen.") | {"struct_data": {"team": "kitchen"}}, *paths)
    assert [vertex.ids(store, word) for word in found.split()] == [["a"], ["a"]]
    assert vertex.ids(store, gone) == []


def test_a_fetched_document_can_be_sent_back(vertex, store):
    document = vertex.documents.get_document(name=name(store, "a"))
    document.struct_data = {"title": "Fruit"}
    vertex.documents.update_document(document=document)
    assert vertex.derived(store, "apples") == {"a": {"title": "Fruit"}}


def test_a_failed_update_loses_nothing(vertex, store):
    with pytest.raises(InvalidArgument):
        update(vertex, store, "a", content("not a PDF", "application/pdf"))
    with pytest.raises(InvalidArgument, match="update_mask"):
        update(vertex, store, "a", plain("Pears."), "colour")
    assert vertex.ids(store, "apples") == ["a"]


def test_a_missing_document_is_updated_only_with_allow_missing(vertex, store):
    with pytest.raises(NotFound, match="'b'"):
        update(vertex, store, "b", plain("Pears."))
    update(vertex, store, "b", plain("Pears."), "struct_data", allow_missing=True)
    assert vertex.ids(store, "pears") == ["b"]


def test_delete(vertex, store):
    vertex.documents.delete_document(name=name(store, "a"))
    assert vertex.search(store, "apples").total_size == 0
    for call in vertex.documents.get_document, vertex.documents.delete_document:
        with pytest.raises(NotFound):
            call(name=name(store, "a"))


def test_list_pages_through_everything(vertex):
    ids = [f"d{n:03}" for n in range(105)]
    store = vertex.create_store({id: {"struct_data": {"n": id}} for id in ids}, content_config="NO_CONTENT")
    pages = list(vertex.documents.list_documents(parent=branch(store)).pages)
    assert [len(page.documents) for page in pages] == [100, 5]
    assert [document.struct_data["n"] for page in pages for document in page.documents] == ids


def test_a_record_is_searched_by_its_fields_as_they_are_now(vertex):
    record = {"struct_data": {"title": "Kettle", "sku": 88123, "parts": [{"finish": ["steel", "brushed"]}]}}
    store = vertex.create_store({"k": record}, content_config="NO_CONTENT")
    assert [vertex.ids(store, word) for word in ("kettles", "88123", "brushed")] == [["k"]] * 3
    update(vertex, store, "k", {"struct_data": {"title": "Toaster"}}, "struct_data")
    assert (vertex.ids(store, "toaster"), vertex.ids(store, "kettle brushed")) == (["k"], [])


def test_an_import_upserts_and_a_bad_document_fails_alone(vertex, store):
    documents = [
        {"id": "a"} | plain("Plums."),
        {"id": "broken"} | content("not a PDF", "application/pdf"),
        plain("No id."),
        {"id": "json", "json_data": "{"} | plain("Figs."),
        {"id": "b"} | plain("More plums."),
    ]
    for _ in range(2):
        operation = vertex.import_documents(store, documents)
        samples, counts = operation.result().error_samples, operation.metadata
        assert (counts.success_count, counts.failure_count, counts.total_count) == (2, 3, 5)
        assert [sample.code for sample in samples] == [3, 3, 3]
        for sample, cause in zip(samples, ["'broken'", "document_id", "json_data"], strict=True):
            assert cause in sample.message
        assert sorted(vertex.ids(store, "")) == sorted(vertex.ids(store, "plums")) == ["a", "b"]


def test_an_import_may_be_larger_than_grpcs_default_limit(vertex, store):
    documents = [{"id": f"big{n}"} | plain("Quince." + " " * 999_000) for n in range(5)]
    assert vertex.import_documents(store, documents).metadata.success_count == 5
