"""FrontendService, and signed links."""

import pytest
import requests
from google.api_core.exceptions import FailedPrecondition, InvalidArgument

from tests.harness import EXAMPLES, branch, index, store_name
from tests.ingest.test_source_options import packed


def upload(vertex, store, file_name, data, **document):
    return vertex.call(
        "UploadDocument", parent=branch(store), file_name=file_name, data=data, document=document or None
    )


def test_a_claim_leads_to_its_words_and_its_original(vertex, handbook):
    reply = vertex.call(
        "SearchWithEvidence",
        serving_config=f"{handbook}/servingConfigs/x",
        query="How much annual leave do I get?",
        content_search_spec={"summary_spec": {}},
    )
    claim = reply.claims[0]
    (evidence,) = claim.evidence
    assert evidence.text == claim.text == "Full-time employees get 25 days of paid annual leave each year."
    passage = vertex.call(
        "GetPassage", name=evidence.document, start=evidence.start, end=evidence.end, context=20
    )
    assert (passage.text, passage.page, passage.headings[-1]) == (claim.text, 2, evidence.heading)
    whole = vertex.call("GetPassage", name=evidence.document, end=passage.document_length).text
    assert passage.before + passage.text + passage.after == whole[evidence.start - 20 : evidence.end + 20]

    response = requests.get(vertex.call("CreateOriginalLink", name=evidence.document).url)
    assert response.content == (EXAMPLES / "leave.pdf").read_bytes()
    assert response.headers["content-type"] == "application/pdf"


def test_a_large_upload_comes_back_in_pieces(vertex):
    store, data = vertex.create_store(), b"<p>Zebra crossing.</p><!--" + b"x" * 7_000_000 + b"-->"
    document = upload(vertex, store, "site/Road signs.html", data, struct_data={"year": 2024})
    found = vertex.search(store, "zebra", filter='year = 2024 AND folder: ANY("site")').results
    assert [result.document.derived_struct_data["title"] for result in found] == ["Road signs"]
    pieces = [vertex.call("GetOriginal", name=document.name, offset=n * 3_000_000) for n in range(3)]
    assert b"".join(piece.data for piece in pieces) == data
    assert (pieces[0].size, pieces[0].file_name) == (len(data), "Road signs.html")
    assert upload(vertex, store, "site/Road signs.html", b"<p>Pelican.</p>").id == document.id
    assert (vertex.ids(store, "zebra"), vertex.ids(store, "pelican", filter="year = 2024")) == (
        [],
        [document.id],
    )


def test_an_original_never_runs_as_our_page(vertex):
    name = upload(
        vertex, vertex.create_store(), 'a"\r\nb é.html', b"<script>alert(1)</script><p>Text.</p>"
    ).name
    headers = requests.get(vertex.call("CreateOriginalLink", name=name).url).headers
    assert headers["content-disposition"] == "attachment; filename*=UTF-8''a%22%0D%0Ab%20%C3%A9.html"
    assert (headers["content-type"], headers["x-content-type-options"]) == (
        "application/octet-stream",
        "nosniff",
    )
    assert headers["content-security-policy"].startswith("sandbox;")


def test_a_bad_upload_or_span(vertex):
    store = vertex.create_store()
    with pytest.raises(InvalidArgument, match=r"no parser for 'a\.exe'"):
        upload(vertex, store, "a.exe", b"x")
    with pytest.raises(InvalidArgument, match=r"The file 'a\.pdf' cannot be read"):
        upload(vertex, store, "a.pdf", b"x")
    upload(vertex, store, "empty.txt", b"")
    assert vertex.warned("has no text")
    with pytest.raises(InvalidArgument, match="text ends at"):
        vertex.call("GetPassage", name=upload(vertex, store, "a.txt", b"Text.").name, start=99, end=100)


def test_status_and_a_file_that_has_changed(vertex, tmp_path):
    (tmp_path / "a.txt").write_text("Apples.")
    (tmp_path / "b.pdf").write_text("Not a PDF.")
    index(vertex.installation, store_id := f"status-{int(vertex.rest)}", tmp_path)
    status = vertex.call("GetStoreStatus", name=store_name(store_id))
    assert (status.document_count, status.failure_count) == (1, 1)
    assert status.failures[0].file.endswith("b.pdf")
    (tmp_path / "a.txt").write_text("Salaries.")
    with pytest.raises(FailedPrecondition, match="changed since it was indexed"):
        vertex.call("GetOriginal", name=vertex.search(store_name(store_id), "").results[0].document.name)


def test_the_original_of_a_file_in_an_archive(server, tmp_path):
    inner = packed({"b.txt": "Beans.", "c.txt": "Cherries."})
    (tmp_path / "e.zip").write_bytes(packed({"a.txt": "Apples.", "old/in.zip": inner}))
    index(server.installation, "packed", tmp_path)
    name = server.search(store_name("packed"), "cherries").results[0].document.name
    assert server.call("GetOriginal", name=name).data == b"Cherries."
    (tmp_path / "e.zip").write_bytes(packed({"a.txt": "Apples."}))
    with pytest.raises(FailedPrecondition, match="no longer in its archive"):
        server.call("GetOriginal", name=name)
