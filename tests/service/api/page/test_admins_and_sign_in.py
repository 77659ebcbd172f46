"""The status view and signing in, in Chromium."""

import re

import pytest
from playwright.sync_api import expect

from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.harness import EXAMPLES, branch, index, plain, readable_by, serving
from tests.helpers.issuer import Issuer
from tests.helpers.page_checks import LOOKS, address_of, assert_usable, drop
from tests.helpers.word_embedder import WordEmbedder


def test_an_empty_installation_is_filled_by_drag_and_drop(visit, fresh, tmp_path):
    (folder := tmp_path / "zoo" / "hoofed").mkdir(parents=True)
    (folder / "zebra & co+.txt").write_text("A zebra has four legs.")
    (folder / ".hidden.txt").write_text("A zebra hides.")
    (folder / "broken.pdf").write_text("No PDF.")
    page = visit(fresh)
    expect(page.get_by_text("citewell index /path/to/documents")).to_be_visible()
    assert_usable(page)
    page.get_by_role("link", name="Upload files").click()
    expect(page.get_by_text("There is no data store yet.")).to_be_visible()
    drop(page, EXAMPLES / "leave.pdf", tmp_path / "zoo")
    expect(page.get_by_text("Added 2 files. 1 failed.")).to_be_visible()
    expect(page.locator("#uploads .problem")).to_contain_text("zoo/hoofed/broken.pdf")
    expect(page.locator("#stores")).to_contain_text("2 documents")
    page.get_by_role("combobox", name="Search").fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator("#results h3")).to_have_text(["zebra & co+"])


@pytest.mark.parametrize("look", LOOKS)
def test_status_lists_failed_files(visit, fresh, tmp_path, look):
    (folder := tmp_path / "drive").mkdir()
    (folder / "<b>broken.pdf").write_text("No PDF.")
    index(fresh.installation, "default", folder, EXAMPLES)
    page = visit(fresh, "?view=status", **LOOKS[look])
    page.get_by_text("1 file failed").click()
    expect(page.locator("#stores li")).to_contain_text("broken.pdf")
    expect(page.locator(".source-runs").first).to_contain_text(re.compile("drive files.*Last run.*1 failed"))
    assert_usable(page)


def test_status_follows_the_embedding_until_it_has_finished(visit, tmp_path):
    with embeddings_server(WordEmbedder()) as remote, serving(tmp_path, **remote.settings) as server:
        store = server.create_store({"a": plain("A zebra grazes."), "b": plain("A zebra bolts.")})
        remote.fault = 503, {}
        server.call("CreateDocument", parent=branch(store), document_id="c", document=plain("Kettles boil."))
        page = visit(server, "?view=status")
        bar = page.get_by_role("progressbar", name="Embedded 2 of 3 chunks.")
        expect(bar).to_have_js_property("position", 2 / 3)
        assert_usable(page)
        remote.fault = None
        expect(page.get_by_text("Indexing has finished")).to_be_visible()
        expect(page.get_by_role("progressbar")).to_have_count(0)


def closed_store(server):
    texts = {"u1": "A zebra grazes.", "u2": "A zebra bolts."}
    return server.create_store(
        {u: plain(t) | readable_by(f"user:{u}") for u, t in texts.items()}, acl_enabled=True
    )


def test_a_key_signs_in_to_the_same_search_and_shows_only_its_documents(visit, fresh):
    store = closed_store(fresh)
    reader = fresh.with_key("search", "u1")
    page = visit(reader, address_of(store, "zebra"), signed_in=False)
    page.get_by_label("API key").fill("cw_000000000000_00000000")
    page.keyboard.press("Enter")
    expect(page.get_by_role("alert")).to_contain_text("The API key is not valid.")
    assert_usable(page)
    page.get_by_label("API key").fill(f" {reader.key} ")
    page.keyboard.press("Enter")
    expect(page.locator("#results li")).to_contain_text(["A zebra grazes."])
    expect(page.locator("#results li")).to_have_count(1)
    expect(page.get_by_role("link", name="Admin")).to_have_count(0)
    page.goto(f"{fresh.url}/?view=status")
    expect(page.get_by_role("heading", name="For admins only")).to_be_visible()
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    assert page.evaluate("sessionStorage.length") == 0


@pytest.mark.parametrize(("audience", "secret"), [("page", None), ("api", "sesame")])
def test_the_code_flow_comes_back_to_the_same_search(visit, tmp_path, audience, secret):
    settings = {"oidc_audience": audience, "oidc_client_id": "page", "oidc_client_secret": secret or ""}
    with Issuer() as issuer, serving(tmp_path, oidc_issuer=issuer.url, **settings) as server:
        address = address_of(closed_store(server.with_key("admin")), "zebra")
        page = visit(server, "?code=planted&state=planted")
        button = page.get_by_role("button", name="Sign in with your organisation")
        expect(button).to_be_visible()
        page.goto(f"{server.url}/{address}")

        issuer.refuses = True
        button.click()
        expect(page.get_by_role("alert")).to_have_text("You were not signed in: access_denied")
        issuer.refuses, issuer.secret = False, "another"
        button.click()
        expect(page.get_by_role("alert")).to_contain_text("invalid_client")
        issuer.secret = secret
        button.click()
        expect(page.locator("#results li")).to_contain_text(["A zebra grazes."])
        expect(page.locator("#user")).to_have_text("Ada")
        expect(page).to_have_url(f"{server.url}/{address}")

        page.evaluate("token => sessionStorage.setItem('citewell.credential', token)", issuer.token(exp=1))
        page.locator("#results h3 a").click()
        expect(page.get_by_role("alert")).to_contain_text("expired")
        assert "grazes" not in page.content()
