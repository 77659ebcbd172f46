"""FrontendService, and signed links."""

import pytest
import requests
from google.api_core.exceptions import FailedPrecondition, InvalidArgument

from tests.helpers.drive import packed
from tests.helpers.harness import EXAMPLES, LOCATION, branch, index, readable_by, record, serving, store_name

FACT = "Full-time employees get 25 days of paid annual leave each year."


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
    assert evidence.text == claim.text == FACT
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
    with pytest.raises(InvalidArgument, match=r"The file 'a\.txt' has content.*NO_CONTENT"):
        upload(vertex, vertex.create_store(content_config="NO_CONTENT"), "a.txt", b"Text.")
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


def test_a_snippet_has_its_place_and_a_passage_its_headings(vertex, handbook):
    spec = {"snippet_spec": {"return_snippet": True}}
    config = f"{handbook}/servingConfigs/x"
    reply = vertex.call("SearchWithEvidence", serving_config=config, query="leave", content_search_spec=spec)
    assert len(reply.snippets) == len(reply.response.results) > 1
    for own in reply.snippets:
        passage = vertex.call("GetPassage", name=own.document, start=own.start, end=own.end, context=10_000)
        assert (passage.text, passage.page) == (own.text, own.page)
        whole = passage.before + passage.text + passage.after
        assert passage.headings[-1] in [whole[span.start : span.end] for span in passage.heading_spans]


def test_an_answer_streams_its_references_its_claims_and_its_end(vertex, handbook):
    def ask(query, **fields):
        config = f"{handbook}/servingConfigs/x"
        return vertex.call("StreamAnswerWithEvidence", serving_config=config, query=query, **fields)

    earlier = [{"question": "How much annual leave do I get?"}]
    first, heading, *claims, last = ask("Can I carry it over?", earlier_turns=earlier, web_search=True)
    assert (heading.claim.text, heading.claim.heading, len(heading.claim.evidence)) == (
        "Carrying days over",
        True,
        0,
    )
    assert "carry up to five unused days" in "".join(own.claim.before + own.claim.text for own in claims)
    for (evidence,) in (own.claim.evidence for own in claims):
        assert first.references[evidence.reference_index].document == evidence.document
    assert last.done
    assert "CITEWELL_SEARXNG_URL" in last.warnings[0]
    (only,) = ask("leave", filter='file_type: ANY("xlsx")')
    assert (only.done, len(only.skipped_reasons)) == (True, 1)
    for query, turns, cause in (
        (" ", [], "query is empty"),
        ("Why?", earlier * 51, "earlier_turns is too long"),
    ):
        with pytest.raises(InvalidArgument, match=cause):
            ask(query, earlier_turns=turns)


def test_suggested_facets_are_labels_of_readable_documents_and_can_all_be_used(vertex):
    def item(n, reader, **fields):
        common = {
            "sku": f"x{n}",
            "price": n % 2,
            "note": "long " * 20,
            "new": True,
            "tags": ["a", f"{n % 2}"],
        }
        return record(**common | fields) | readable_by(reader)

    documents = {f"d{n}": item(n, "everyone") for n in range(4)}
    documents |= {f"s{n}": item(n + 4, "user:u2", plot="coup") for n in range(2)}
    store = vertex.create_store(documents, content_config="NO_CONTENT", acl_enabled=True)
    assert vertex.but(user="u1").call("SuggestFacets", name=store).keys == ["tags", "new"]
    assert (keys := vertex.call("SuggestFacets", name=store).keys) == ["tags", "new", "plot"]
    assert (
        len(vertex.search(store, "", facet_specs=[{"facet_key": {"key": key}} for key in keys]).facets) == 3
    )


@pytest.mark.slow
def test_missed_queries_are_those_with_no_filter_and_no_result(tmp_path):
    with serving(tmp_path) as server:
        store = server.create_records({"a": {"name": "zebra"}})
        for query in "okapi", "Élan", " élan", "ÉLAN", "okapi", "gnu", "zebra", "":
            server.search(store.replace("/p/", f"/p{len(query)}/"), query)
        server.search(store, "zebra", filter='name: ANY("gnu")')
        missed = server.call("ListMissedQueries", parent=LOCATION, page_size=2).missed_queries
        assert [(own.query, own.count) for own in missed] == [("élan", 3), ("okapi", 2)]
        assert missed[0].searched.endswith(store.partition("/dataStores")[2])
        assert len(server.call("ListMissedQueries", parent=LOCATION).missed_queries) == 3
