"""Imports from files, purges and ChunkService, through Google's client."""

import hashlib
import json

import pytest
from google.api_core import exceptions
from google.cloud import discoveryengine_v1alpha

from citewell.app.admin.operations import cancel_operation
from citewell.app.documents.imports import Import, begin_import
from citewell.app.documents.indexing import ensure_store
from tests.helpers.harness import branch, eventually, install, plain, readable_by, record, serving, store_name

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def root(tmp_path_factory):
    return tmp_path_factory.mktemp("imports")


@pytest.fixture(scope="module")
def rooted(root, tmp_path_factory):
    copy = tmp_path_factory.mktemp("copy")
    settings = {"import_roots": [root.as_uri(), "gs://bucket/open"], "uri_map": [f"gs://bucket={copy}"]}
    for name in ("open", "opened"):
        (copy / name).mkdir()
        (copy / name / "a.txt").write_text("Apples.")
    with serving(root / "data", **settings) as vertex:
        yield vertex


@pytest.fixture(params=["grpc", "rest"])
def importer(request, rooted):
    return rooted.but(rest=request.param == "rest")


@pytest.fixture
def folder(root, request):
    (path := root / request.node.name.replace("[", "-").rstrip("]")).mkdir()
    return path


def import_from(importer, store, uri, schema, **fields):
    source = {"input_uris": [uri], "data_schema": schema}
    operation = importer.documents.import_documents({"parent": branch(store), "gcs_source": source, **fields})
    eventually(operation.done)
    return operation


def test_files_are_imported_with_counts_samples_and_googles_ids(importer, folder):
    for name, text in {"a.txt": "Apples.", "b.pdf": "Not a PDF.", "c.md": "Cherries."}.items():
        (folder / name).write_text(text)
    store = importer.create_store()
    operation = import_from(importer, store, f"{folder.as_uri()}/*", "content")
    counts = operation.metadata
    assert (counts.success_count, counts.failure_count, counts.total_count) == (2, 1, 3)
    assert "b.pdf" in operation.result().error_samples[0].message
    assert importer.ids(store, "apples") == [
        hashlib.sha256((folder / "a.txt").as_uri().encode()).hexdigest()[:32]
    ]
    assert import_from(importer, store, f"{folder.as_uri()}/*.md", "content").metadata.total_count == 1


def test_full_reconciliation_removes_the_rest_unless_the_source_is_in_doubt(importer, folder):
    store = importer.create_store({"old": {"struct_data": {"n": 0}}}, content_config="NO_CONTENT")
    path = folder / "r.jsonl"
    for text in ("", '{"sku": "a"}\n{"sku":'):
        path.write_text(text)
        samples = import_from(
            importer, store, path.as_uri(), "custom", id_field="sku", reconciliation_mode="FULL"
        )
        assert any("Nothing was removed" in sample.message for sample in samples.result().error_samples)
        assert "old" in importer.ids(store, "")
    path.write_text(json.dumps({"sku": "b"}))
    import_from(importer, store, path.as_uri(), "custom", id_field="sku", reconciliation_mode="FULL").result()
    assert importer.ids(store, "") == ["b"]


def test_a_removal_that_was_refused_is_made_by_the_next_full_import(importer, folder):
    store = importer.create_store(content_config="NO_CONTENT")

    def import_in_full(**texts):
        for name, text in texts.items():
            (folder / f"{name}.jsonl").write_text(text)
        import_from(importer, store, f"{folder.as_uri()}/*", "custom", reconciliation_mode="FULL")
        return sorted(importer.ids(store, ""))

    assert import_in_full(a='{"_id": "a"}\n{"_id": "gone"}') == ["a", "gone"]
    assert import_in_full(a='{"_id": "a"}', b="{") == ["a", "gone"]
    assert import_in_full(b='{"_id": "b"}') == ["a", "b"]
    # A record may have moved to a file whose export failed.
    assert import_in_full(b='{"_id": "c"}', d="") == ["a", "b", "c"]


def test_a_pattern_that_matches_nothing_is_named(importer, folder):
    (folder / "a.txt").write_text("Apples.")
    store = importer.create_store({"old": "Old."})
    texts, pdfs = f"{folder.as_uri()}/*.txt", f"{folder.as_uri()}/*.pdf"
    (sample,) = import_from(importer, store, pdfs, "content").result().error_samples
    assert f"{pdfs}: No file matches" in sample.message
    source = {"input_uris": [texts, pdfs], "data_schema": "content"}
    operation = importer.documents.import_documents(
        {"parent": branch(store), "gcs_source": source, "reconciliation_mode": "FULL"}
    )
    eventually(operation.done)
    assert "has no file that matches *.pdf" in operation.result().error_samples[-1].message
    assert "old" in importer.ids(store, "")


def test_nothing_outside_the_import_roots_is_read(importer, vertex, root, folder, tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("Secret.")
    (folder / "link.txt").symlink_to(secret)
    (folder / "linked").symlink_to(tmp_path)
    store = importer.create_store()
    outside = [
        secret.as_uri(),
        f"{folder.as_uri()}/link.txt",
        f"{folder.as_uri()}/linked/secret.txt",
        f"{root.as_uri()}/{'../' * 12}{secret}",
        f"{root.as_uri()}/{'%2e%2e/' * 12}{secret}",
        f"{root.as_uri()}/data/citewell.db",
        "gs://bucket/opened/a.txt",
        "gs://bucket/open/../opened/a.txt",
    ]
    for uri in outside:
        with pytest.raises(exceptions.PermissionDenied, match="IMPORT_ROOTS"):
            import_from(importer, store, uri, "content")
        with pytest.raises(exceptions.PermissionDenied):
            document = {"content": {"mime_type": "text/plain", "uri": uri}}
            importer.documents.create_document(parent=branch(store), document_id="a", document=document)
    lines = [
        {"id": f"d{n}", "content": {"mimeType": "text/plain", "uri": uri}} for n, uri in enumerate(outside)
    ]
    (folder / "list.jsonl").write_text("\n".join(map(json.dumps, lines)))
    assert import_from(importer, store, f"{folder.as_uri()}/list.jsonl", "").metadata.failure_count == len(
        outside
    )
    import_from(importer, store, f"{folder.as_uri()}/link*", "content")
    assert importer.ids(store, "") == []
    with pytest.raises(exceptions.PermissionDenied):
        import_from(vertex, vertex.create_store(), folder.as_uri(), "content")

    document = {"content": {"mime_type": "text/plain", "uri": "gs://bucket/open/a.txt"}}
    importer.documents.create_document(parent=branch(store), document_id="a", document=document)
    assert importer.derived(store, "apples")["a"]["link"] == "gs://bucket/open/a.txt"


@pytest.mark.parametrize(
    ("schema", "fields"),
    [
        ("xml", {}),
        ("content", {"id_field": "a"}),
        ("csv", {"id_field": "a", "auto_generate_ids": True}),
        ("csv", {}),
    ],
)
def test_a_request_that_cannot_work_is_refused_at_once(importer, root, schema, fields):
    with pytest.raises(exceptions.InvalidArgument):
        import_from(importer, importer.create_store(), root.as_uri(), schema, **fields)


def test_an_import_is_carried_out_by_the_next_server_unless_it_was_cancelled(tmp_path):
    for name in "ab":
        (tmp_path / f"{name}.txt").write_text("Text.")
    with install(tmp_path / "data", import_roots=[str(tmp_path)]) as installation:
        ensure_store(installation, "s", print)
        cancelled, kept = (
            begin_import(installation, "s", Import(((tmp_path / f"{n}.txt").as_uri(),)), "") for n in "ab"
        )
        assert cancel_operation(installation, cancelled.id)
    with serving(tmp_path / "data", import_roots=[str(tmp_path)]) as vertex:

        def poll(operation):
            return vertex.documents.get_operation(
                {"name": f"{branch(store_name('s'))}/operations/{operation.id}"}
            )

        eventually(lambda: poll(kept).done)
        assert "cancelled" in poll(cancelled).error.message
        assert [data["title"] for data in vertex.derived(store_name("s"), "text").values()] == ["b"]


def test_a_purge_only_counts_unless_it_is_forced(vertex):
    store = vertex.create_store(
        {f"d{n}": {"struct_data": {"n": n}} for n in range(501)}, content_config="NO_CONTENT"
    )

    def purge(**fields):
        return vertex.documents.purge_documents({"parent": branch(store), **fields}).result()

    dry = purge(filter="*")
    assert (dry.purge_count, len(dry.purge_sample), vertex.search(store, "").total_size) == (501, 100, 501)
    named = {"documents": [dry.purge_sample[0], f"{branch(store)}/documents/missing"]}
    assert purge(inline_source=named, force=True).purge_count == 1
    assert purge(inline_source={}, force=True).purge_count == 0
    for bad in ("", "n > 1"):
        with pytest.raises(exceptions.InvalidArgument):
            purge(filter=bad, force=True)
    assert purge(filter="*", force=True).purge_count == 500
    assert vertex.ids(store, "") == []


def test_chunks_are_listed_in_order_and_got_by_name(vertex):
    store = vertex.create_store(
        {"a": "".join(f"# Part {n}\n\nText {n}.\n\n" for n in range(12))}, chunking={}
    )
    client = vertex.but(api=discoveryengine_v1alpha).client(discoveryengine_v1alpha.ChunkServiceClient)
    document = f"{branch(store)}/documents/a"
    chunks = list(client.list_chunks({"parent": document, "page_size": 5}))
    assert [chunk.id for chunk in chunks] == [f"c{n}" for n in range(1, 13)]
    assert client.get_chunk(name=chunks[10].name).content == "Part 10\n\nText 10."
    for missing in ("c13", "c0", "x"):
        with pytest.raises(exceptions.NotFound):
            client.get_chunk(name=f"{document}/chunks/{missing}")


def stored(importer, store, document_id):
    document = importer.documents.get_document(name=f"{branch(store)}/documents/{document_id}")
    readers = [own.user_id for entry in document.acl_info.readers for own in entry.principals]
    return document.content.raw_bytes, dict(document.struct_data or {}), readers, document.parent_document_id


def version(text, year, user, parent):
    return plain(text) | record(year=year) | readable_by(f"user:{user}") | {"parent_document_id": parent}


@pytest.mark.parametrize("part", range(4))
def test_a_mask_changes_one_part_and_a_new_document_is_stored_whole(rooted, part):
    store = rooted.create_store({"a": version("Apples.", 1, "u", "p")}, acl_enabled=True)
    old, new = stored(rooted, store, "a"), (b"Pears.", {"year": 2}, ["v"], "q")
    assert old == (b"Apples.", {"year": 1}, ["u"], "p")
    mask = {"paths": [("content", "struct_data", "acl_info", "parent_document_id")[part]]}
    documents = [{"id": own} | version("Pears.", 2, "v", "q") for own in "ab"]
    assert not rooted.import_documents(store, documents, update_mask=mask).result().error_samples
    assert stored(rooted, store, "a") == (*old[:part], new[part], *old[part + 1 :])
    assert stored(rooted, store, "b") == new
    assert ("a" in rooted.ids(store, "", filter="year = 2")) == (part == 1)


def test_a_list_of_fields_alone_updates_files(importer, folder):
    store = importer.create_store({own: plain("Apples.") | record(year=1) for own in ("a", "b", "gone")})
    lines = [
        {"id": "a", "structData": {"year": 2}, "parentDocumentId": "b"},
        {"id": "b", "structData": {"year": "x"}},
    ]
    (path := folder / "fields.jsonl").write_text("\n".join(map(json.dumps, lines)))
    options = {"update_mask": {"paths": ["struct_data", "parent_document_id"]}, "reconciliation_mode": "FULL"}
    operation = import_from(importer, store, path.as_uri(), "document", **options)
    assert (operation.metadata.success_count, operation.metadata.failure_count) == (1, 1)
    assert stored(importer, store, "a") == (b"Apples.", {"year": 2}, [], "b")
    assert stored(importer, store, "b")[1] == {"year": 1}
    assert sorted(importer.ids(store, "apples")) == ["a", "b"]


def test_a_masked_import_does_not_stand_for_the_whole(rooted, folder):
    store, path = rooted.create_store(content_config="NO_CONTENT"), folder / "records.jsonl"
    for text, mask in ("Apples", []), ("Pears", ["parent_document_id"]):
        path.write_text(json.dumps({"id": "a", "structData": {"text": text}, "parentDocumentId": text}))
        operation = import_from(rooted, store, path.as_uri(), "document", update_mask={"paths": mask})
        assert not operation.result().error_samples
    assert stored(rooted, store, "a") == (b"", {"text": "Apples"}, [], "Pears")
    import_from(rooted, store, path.as_uri(), "document")
    assert rooted.ids(store, "pears") == ["a"]


def test_a_parent_stays_until_a_write_names_it(importer):
    store = importer.create_store()
    name = f"{branch(store)}/documents/a"
    child = plain("Apples.") | {"parent_document_id": "book"}
    importer.documents.create_document(parent=branch(store), document_id="a", document=child)
    importer.documents.update_document(
        document={"name": name} | plain("Pears."), update_mask={"paths": ["content"]}
    )
    assert importer.search(store, "pears").results[0].document.parent_document_id == "book"
    importer.import_documents(store, [{"id": "a"} | plain("Pears.")]).result()
    assert stored(importer, store, "a")[3] == ""
    with pytest.raises(exceptions.InvalidArgument, match="parent_document_id"):
        importer.documents.update_document(document=child | {"name": name, "parent_document_id": name})
    with pytest.raises(exceptions.InvalidArgument, match="update_mask names 'title'"):
        importer.import_documents(store, [], update_mask={"paths": ["title"]})
