"""citewell.Client, against a real server that has keys."""

import socket
import subprocess
import sys
from dataclasses import FrozenInstanceError
from datetime import date

import pytest
import trustme

import citewell
from citewell import Client
from citewell.app.admin import accounts
from citewell.app.query.search import search_and_summarize
from citewell.client import Answer, CitewellError
from citewell_indexer.errors import (
    AlreadyExistsError,
    InvalidArgumentError,
    NotFoundError,
    PermissionDeniedError,
    UnauthenticatedError,
    UnavailableError,
    UnimplementedError,
)
from citewell_indexer.store.accounts import Role
from tests.helpers.harness import EXAMPLES, LOCATION, index, serving

QUESTION = "How many weeks of parental leave can I take?"
ANSWER = "Every new parent can take 16 weeks of parental leave on full pay, after a birth or an adoption."
PRODUCTS = {
    "kettle": {"title": "Steel kettle", "kind": "kitchen", "price": 30, "sold": True},
    "pan": {"title": "Steel pan", "kind": "kitchen", "price": 45.5, "sold": False},
    "spade": {"title": "Steel spade", "kind": "garden", "price": 20, "sold": True},
}


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A server of its own, since a key would lock the other tests out of theirs."""
    with serving(tmp_path_factory.mktemp("data")) as vertex:
        index(vertex.installation, "default", EXAMPLES)
        yield vertex.but(key=accounts.create_key(vertex.installation, Role.ADMIN))


@pytest.fixture(scope="module")
def client(served):
    with Client(served.address, key=served.key) as client:
        client.create_store("products", records=True)
        for document_id, fields in PRODUCTS.items():
            client.put_record(document_id, fields, store="products")
        yield client


def connect(served, role=Role.ADMIN, **options):
    return Client(served.address, key=accounts.create_key(served.installation, role), **options)


def ids(found):
    return [result.document_id for result in found.results]


def test_importing_the_package_does_not_import_the_client():
    script = "import citewell, sys; print('grpc' in sys.modules, citewell.Client and 'numpy' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).split() == ["False", "False"]
    assert not hasattr(citewell, "Server")


def test_a_result(client):
    found = client.search(QUESTION)
    first = found.results[0]
    assert (first.store, first.link) == ("default", (EXAMPLES / "leave.pdf").as_uri())
    assert first.title
    assert first.answers == (Answer(text=ANSWER, page=3),)
    assert "16 weeks of parental leave" in first.snippet
    assert "<b>" in first.snippet_html
    assert (first.chunk, found.summary, found.corrected_query, found.warnings) == (None, None, None, ())
    assert client.search(QUESTION, answers=0).results[0].answers == ()
    with pytest.raises(FrozenInstanceError):
        first.title = ""


def test_chunks(client):
    whole, part = (client.search(QUESTION, chunks=chunks).results[0] for chunks in (False, True))
    assert (part.document_id, part.title, part.link) == (whole.document_id, whole.title, whole.link)
    assert part.answers == whole.answers
    assert "16 weeks" in part.chunk.text
    assert part.chunk.page == 3


def test_evidence_leads_to_its_passage(client):
    found = client.search(QUESTION, summary=True)
    assert found.summary.text == f"{ANSWER} [1]"
    claim = found.summary.claims[0]
    (evidence,) = claim.evidence
    assert (claim.text, evidence.marker, evidence.page) == (ANSWER, 1, 3)
    assert (evidence.document_id, evidence.link) == (found.results[0].document_id, found.results[0].link)

    passage = client.passage(evidence.document_id, evidence.start, evidence.end, context=20)
    assert (passage.text, passage.page, passage.title) == (evidence.text, 3, evidence.title)
    assert passage.headings[-1] == evidence.heading
    assert 0 < len(passage.before) <= 20
    assert client.passage(evidence.document_id, evidence.start, evidence.end, context=0).before == ""


@pytest.mark.parametrize(
    ("source", "text", "claims"),
    [
        ("1. Fetch hay.\n2. Wait.", "1. Fetch hay. [1]\n2. Wait. [1]", ["1. Fetch hay.", "2. Wait."]),
        (
            "| Food | Kilos |\n|-|-|\n| Hay | 9 |",
            "| Food | Kilos [1] |\n|---|---|\n| Hay | 9 [1] |",
            ["Food | Kilos", "Hay | 9"],
        ),
        ("```\nfeed --hay\n  --now\n```", "```\nfeed --hay\n  --now\n```\n[1]", ["feed --hay\n  --now"]),
    ],
    ids=["list", "table", "code"],
)
def test_the_text_has_the_layout_and_every_claim_has_its_evidence(served, request, source, text, claims):
    with connect(served, store=f"layout-{request.node.callspec.id}") as client:
        client.create_store()
        client.upload("a.md", data=f"# Mornings\n\nTo feed a zebra:\n\n{source}".encode())
        summary = client.search("How do I feed a zebra?", summary=True).summary
        assert summary.text == f"Mornings:\nTo feed a zebra: [1]\n\n{text}"
        assert [claim.text for claim in summary.claims] == ["To feed a zebra:", *claims]
        for claim in summary.claims:
            (own,) = claim.evidence
            assert (client.passage(own.document_id, own.start, own.end).text, own.heading) == (
                claim.text,
                "Mornings",
            )


@pytest.mark.parametrize("query", ["zeppelin", "How many moons does a planet have in a year?"])
def test_there_is_no_summary_without_an_answer(client, query):
    assert client.search(query, summary=True).summary is None


def test_filter_order_facets_and_pages(client):
    def search(**options):
        return client.search("steel", store="products", **options)

    assert ids(search(filter="price < 40", order_by="price desc")) == ["kettle", "spade"]
    found = search(order_by="price", limit=1, offset=1, facets=["kind", "sold"])
    assert (ids(found), found.total) == (["kettle"], 3)
    assert list(found.facets["kind"].items()) == [("kitchen", 2), ("garden", 1)]
    assert found.facets["sold"] == {"true": 2, "false": 1}
    assert list(search(facets="kind").facets) == ["kind"]


def test_an_engine_tells_the_store_of_each_result(served, client):
    engine = {"display_name": "All", "data_store_ids": ["default", "products"]}
    served.call("CreateEngine", parent=LOCATION, engine_id="all", engine=engine)
    found = client.search("kettle leave", engine="all")
    assert {result.store for result in found.results} == {"default", "products"}


def test_corrections_completions_and_warnings(client):
    assert client.search("parentel leave").corrected_query == "parental leave"
    assert any(own.startswith("parental") for own in client.complete("paren"))
    assert client.search("leave", limit=500).warnings == (
        "page_size was lowered from 500 to its limit, 100.",
    )


def test_a_warning_is_unescaped(client, monkeypatch):
    def warning(installation, request, warn):
        warn("Größe\\年")
        return search_and_summarize(installation, request, warn)

    monkeypatch.setattr("citewell.app.conversation.sessions.search_and_summarize", warning)
    assert client.search("leave").warnings == ("Größe\\年",)


def test_a_record_from_creation_to_deletion(served):
    with connect(served, store="records") as client:
        client.create_store(records=True)
        fields = {"title": "Zoë", "sizes": [1, 2.5], "box": {"count": 3}, "day": date(2025, 3, 1)}
        assert client.put_record("a", fields).document_id == "a"
        (result,) = client.search("", filter='day = "2025"').results
        assert result.fields == fields | {"day": "2025-03-01"}
        assert [type(n) for n in (*result.fields["sizes"], result.fields["box"]["count"])] == [
            int,
            float,
            int,
        ]
        assert result.snippet == ""

        client.put_record("a", {"title": "Other"})
        assert [result.fields for result in client.search("").results] == [{"title": "Other"}]
        client.delete_document("a")
        assert client.status().document_count == 0


def test_uploads(served, tmp_path):
    with connect(served, store="uploads") as client:
        client.create_store()
        (path := tmp_path / "notes.txt").write_text("Apples keep for months.")
        stored = client.upload(path, fields={"year": 2024})
        path.write_text("Apples keep if x <b> y & z.")
        assert client.upload(path) == stored
        (result,) = client.search("apples").results
        assert (result.document_id, result.fields) == (stored.document_id, {"year": 2024})
        assert (result.snippet, result.answers[0].page) == ("Apples keep if x <b> y & z.", None)

        assert client.upload("other/notes.txt", data=b"Pears do not.") != stored
        assert ids(client.search("", filter='folder: ANY("other")')) == ids(client.search("pears"))
        large = b"<p>Plums are many.</p><!--" + b"x" * 5_000_000 + b"-->"  # Over gRPC's usual limit.
        assert client.upload("large.html", data=large, document_id="large").document_id == "large"
        assert client.status().document_count == 3


def test_status_names_failed_files(served, client, tmp_path):
    (tmp_path / "good.txt").write_text("Apples.")
    (tmp_path / "bad.pdf").write_bytes(b"%PDF-1.7 and no more")
    index(served.installation, "mixed", tmp_path)
    status = client.status("mixed")
    assert (status.document_count, status.chunk_count, status.failure_count) == (1, 1, 1)
    assert status.failures[0].file.endswith("bad.pdf")
    assert status.failures[0].cause


def test_each_user_reads_only_their_own(served, client):
    odd = "zoë 100%41@example.com"
    accounts.set_users(served.installation, {"u1": ["finance"]})
    client.create_store("guarded", acl=True)
    readers = {"odd": [f"user:{odd}"], "finance": "group:finance", "open": ["everyone"], "shut": []}
    for name, own in readers.items():
        text = f"Budget {name}ness.".encode()
        client.upload(f"{name}.txt", data=text, document_id=name, readers=own, store="guarded")

    with connect(served, Role.FRONTEND, store="guarded") as frontend:
        assert set(ids(frontend.search("budget", user=odd))) == {"odd", "open"}
        assert set(ids(frontend.search("budget", user="u1"))) == {"finance", "open"}
        assert frontend.search("budget").total == 0
        assert frontend.complete("oddn", user=odd)
        assert not frontend.complete("oddn", user="u1")
        assert frontend.passage("odd", 0, 6, user=odd).text == "Budget"
        with pytest.raises(NotFoundError):
            frontend.passage("odd", 0, 6, user="u1")


@pytest.mark.parametrize(
    ("call", "kind", "message"),
    [
        (lambda c: c.search("x", store="missing"), NotFoundError, "missing"),
        (lambda c: c.delete_document("missing"), NotFoundError, "missing"),
        (lambda c: c.create_store("default"), AlreadyExistsError, "default"),
        (lambda c: c.search("x", filter="title:"), InvalidArgumentError, "filter"),
        (lambda c: c.search("x", order_by="GEO_DISTANCE(a, 1, 2)"), UnimplementedError, "GEO_DISTANCE"),
        (lambda c: c.search("x", store="a", engine="b"), InvalidArgumentError, "one or the other"),
        (lambda c: c.search("x", limit=0), InvalidArgumentError, "1 or more"),
        (lambda c: c.search("x", user=""), InvalidArgumentError, "user is empty"),
        (lambda c: c.search("x", store=""), InvalidArgumentError, "no store id"),
        (lambda c: c.delete_document("a/b"), InvalidArgumentError, "no document id"),
        (lambda c: c.put_record("a", {}, readers=["finance"]), InvalidArgumentError, "no reader"),
        (lambda c: c.put_record("a", {"tags": {1}}), InvalidArgumentError, "holds a set"),
        (lambda _: Client("http://127.0.0.1:8080"), InvalidArgumentError, "is a URL"),
        (lambda _: Client(key="“key”"), InvalidArgumentError, "Copy it again"),
    ],
)
def test_a_mistake_raises_its_own_class(client, call, kind, message):
    with pytest.raises(CitewellError, match=message) as caught:
        call(client)
    assert caught.type is kind


def test_keys(served):
    with Client(served.address) as client, pytest.raises(UnauthenticatedError, match="no API key"):
        client.search("leave")
    with connect(served, Role.SEARCH) as client, pytest.raises(PermissionDeniedError, match="admin key"):
        client.status()
    with Client(served.address, key=f"{served.key}\n") as client:
        assert client.search("leave").total


def test_a_server_that_is_down_is_named():
    with socket.socket() as unused:
        unused.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{unused.getsockname()[1]}"
        with Client(address) as client, pytest.raises(UnavailableError, match=f"Cannot reach .* {address}"):
            client.search("leave")


def test_a_server_that_is_silent_times_out():
    with (
        socket.create_server(("127.0.0.1", 0)) as silent,
        Client(f"127.0.0.1:{silent.getsockname()[1]}", timeout=0.2) as client,
        pytest.raises(UnavailableError, match=r"within 0\.2 s"),
    ):
        client.search("leave")


def test_a_server_that_is_busy_keeps_its_message(client, monkeypatch):
    def busy(*_):
        raise UnavailableError("The database is busy.")

    monkeypatch.setattr("citewell.app.conversation.sessions.search_and_summarize", busy)
    with pytest.raises(UnavailableError, match=r"^The database is busy\.$"):
        client.search("leave")


def test_tls(tmp_path):
    authority, roots, pair = trustme.CA(), tmp_path / "ca.pem", tmp_path / "server.pem"
    authority.cert_pem.write_to_path(roots)
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pair)
    with serving(tmp_path / "data", tls_cert=pair, tls_key=pair) as served:
        with connect(served, tls=roots) as client:
            client.create_store()
        for tls in False, True:
            with connect(served, tls=tls) as client, pytest.raises(UnavailableError, match="`tls`"):
                client.status()
