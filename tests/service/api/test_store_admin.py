"""The RPCs with which an admin looks after documents and sources."""

import threading
import unicodedata

import pytest
from google.api_core.exceptions import AlreadyExists, InvalidArgument, NotFound

from citewell.app.documents.sources import due_sources, request_sync, source_states, sync_if_due
from tests.helpers.drive import packed
from tests.helpers.harness import LOCATION, branch, index, install, readable_by, store_name


def upload(vertex, store, name, data=b"Text.", **fields):
    return vertex.call("UploadDocument", parent=branch(store), file_name=name, data=data, **fields)


def listed(vertex, store, **fields):
    return vertex.call("ListDocumentSummaries", parent=branch(store), **fields)


def test_an_upload_can_refuse_to_replace_and_can_be_repeated(vertex):
    first = upload(vertex, store := vertex.create_store(), "a.txt", keep_existing=True)
    assert upload(vertex, store, "a.txt", keep_existing=True).index_time == first.index_time
    with pytest.raises(AlreadyExists, match=r"another file called 'a\.txt'"):
        upload(vertex, store, "a.txt", b"Other.", keep_existing=True)
    assert vertex.call("GetOriginal", name=first.name).data == b"Text."


def test_earlier_versions_and_free_names(vertex):
    store = vertex.create_store()
    for name in "a.txt", "a (2).txt", "hr/b.txt", "c.txt", "hr/d.txt":
        upload(vertex, store, name)
    names = "a.txt", "a.txt", "x/a.txt", "b.txt", "x\\c.txt", "it/d.txt", ""
    reply = vertex.call("PrepareUpload", parent=branch(store), files=[{"file_name": name} for name in names])
    assert [
        ([old.path for old in file.earlier], file.free_name, bool(file.error)) for file in reply.files
    ] == [
        (["a.txt"], "a (3).txt", False),
        ([], "a (4).txt", False),
        ([], "x/a.txt", False),
        (["hr/b.txt"], "b.txt", False),
        (["c.txt"], "x/c.txt", False),
        ([], "it/d.txt", False),
        ([], "", True),
    ]


def test_a_failed_upload_is_listed_once_until_a_good_version_arrives(server):
    store = server.create_store()
    for name in "hr/a.docx", "hr/a.docx", "it/b.docx":
        with pytest.raises(InvalidArgument):
            upload(server, store, name, b"\0")
    failures = server.call("GetStoreStatus", name=store).failures
    assert [(own.file, own.kind) for own in failures] == [("hr/a.docx", "upload"), ("it/b.docx", "upload")]
    for name in "a.docx", "fin/b.docx":
        upload(server, store, name, document={"content": {"mime_type": "text/plain"}})
    assert [own.file for own in server.call("GetStoreStatus", name=store).failures] == ["it/b.docx"]


def test_skips_and_dismissals_last_from_run_to_run(server, tmp_path):
    (tmp_path / "pack.zip").write_bytes(packed({"a.txt": "Apples.", "b.exe": "MZ"}))
    for name in "c.exe", "d.exe", "e.docx":
        (tmp_path / name).write_bytes(b"\0")
    store = store_name("skips")

    def after_a_run():
        index(server.installation, "skips", tmp_path)
        status = server.call("GetStoreStatus", name=store)
        return sorted(own.file.rpartition("/")[2] for own in status.skipped), status.failure_count

    assert after_a_run() == after_a_run() == (["b.exe", "c.exe", "d.exe"], 1)
    server.call("DismissProblems", name=store, file=(tmp_path / "c.exe").as_uri(), skipped=True)
    server.call("DismissProblems", name=store)
    (tmp_path / "d.exe").unlink()
    assert after_a_run() == (["b.exe"], 0)
    assert [
        len(state.failures) for state in source_states(server.installation) if state.store.id == "skips"
    ] == [1]
    (tmp_path / "pack.zip").write_bytes(packed({"a.txt": "Apples."}))
    assert after_a_run() == ([], 0)


def test_documents_are_found_by_any_part_of_their_name(server, tmp_path):
    names = "Q1 100%.txt", "a_b.txt", "axb.txt", unicodedata.normalize("NFD", "Résumé.txt"), "Отчёт.txt"
    for name in names:
        (tmp_path / name).write_text("Text.")
    index(server.installation, "named", tmp_path)
    upload(
        server,
        store := store_name("named"),
        "Ärger/休暇.md",
        b"# Holiday plan\n\nText.",
        document={"struct_data": {"note": "holiday\0"}},
    )

    def found(query):
        return [own.path.rpartition("/")[2] for own in listed(server, store, query=query).documents]

    queries = "100% q1", "A_B", "résumé", "отчёт", "ärger/", "休暇", "holiday"
    assert list(map(found, queries)) == [[name] for name in (*names[:2], *names[3:], *["休暇.md"] * 3)]
    first = listed(server, store, page_size=4)
    rest = listed(server, store, page_token=first.next_page_token)
    assert ([own.path for own in first.documents[:1]], len(rest.documents)) == (["Ärger/休暇.md"], 2)
    with pytest.raises(InvalidArgument, match="at most 10 words"):
        found("a " * 11)


def test_an_admin_who_reads_as_a_user_sees_no_title_that_is_closed_to_them(server):
    store = server.create_store(acl_enabled=True)
    upload(
        server, store, "a.md", b"# Takeover\n\nText.", document=readable_by("group:board user:u1", "everyone")
    )
    (seen,) = listed(server.but(user="u2"), store).documents
    assert (seen.path, seen.title, seen.readers) == ("a.md", "", "group:board; user:u1 and also everyone")
    assert [
        len(listed(own, store, query="takeover").documents) for own in (server, server.but(user="u2"))
    ] == [1, 0]


def test_readers_that_may_be_a_slip(server):
    assert (
        server.call("ParseReaders", parent=LOCATION, text="Group: hr, finance").readers == "group:hr, finance"
    )
    assert server.warned("read as one name")
    with pytest.raises(InvalidArgument, match="No reader is named"):
        server.call("ParseReaders", parent=LOCATION, text=" ; ")


def test_a_sync_that_one_process_asks_for_is_made_once_by_another(tmp_path):
    (folder := tmp_path / "drive").mkdir()
    (folder / "a.txt").write_text("Apples.")
    with install(tmp_path / "data") as here, install(tmp_path / "data") as there:
        index(here, "default", folder)
        (folder / "b.txt").write_text("Beans.")
        request_sync(here, "default", "drive")
        assert [source.name for source in due_sources(there)] == ["drive"]
        for installation in there, here:
            sync_if_due(installation, "drive", threading.Event())
        (state,) = source_states(here)
        assert (state.source.last_run.counts, due_sources(here)) == ({"added": 1, "unchanged": 1}, [])


def test_a_source_is_reached_only_through_its_own_store(vertex, tmp_path):
    (tmp_path / "a.txt").write_text("Apples.")
    index(vertex.installation, store_id := f"owner-{int(vertex.rest)}", tmp_path, name=store_id)
    for rpc in "SyncSource", "DeleteSource":
        with pytest.raises(NotFound, match="fills the data store"):
            vertex.call(rpc, name=f"{store_name('other')}/sources/{store_id}")
    (source,) = vertex.call("ListSources", parent=store_name(store_id)).sources
    assert (source.location, source.document_count) == (str(tmp_path), 1)
