"""The Documents tab, and how Status follows what commands do, in Chromium."""

import sqlite3
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest
from playwright.sync_api import expect

from citewell.app.documents.connected_sources import SourceRequest
from citewell.app.documents.indexing import RunContext, index_paths
from citewell.app.documents.sources import add_source
from citewell_indexer.connectors.files.saving import IndexRequest
from tests.helpers.harness import EXAMPLES, index, serving, store_name
from tests.helpers.page_checks import LOOKS, assert_usable


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("documents")) as server:
        yield server


def folder_of(tmp_path, name, files):
    for path, text in files.items():
        (file := tmp_path / name / path).parent.mkdir(parents=True, exist_ok=True)
        file.write_text(text)
    return tmp_path / name


def confirm(page, button):
    page.get_by_role("dialog").get_by_role("button", name=button).click()


def test_documents_are_paged_found_and_removed_for_good(visit, shared, tmp_path):
    files = {f"note {number:02}.txt": "Apples." for number in range(30)} | {"Löhne/<b>März.txt": "Beans."}
    index(shared.installation, "paged", folder := folder_of(tmp_path, "paged", files))
    page = visit(shared, "?view=documents&store=paged")
    entries = page.locator("#document-list li")
    expect(page.get_by_role("heading", name="31 documents in paged")).to_be_visible()
    expect(entries).to_have_count(25)
    page.get_by_role("button", name="Next").click()
    expect(entries).to_have_count(6)
    page.get_by_label("Find a document").fill("löhne MÄRZ")
    expect(entries).to_have_count(1)
    expect(entries).to_contain_text("paged/Löhne/<b>März.txt")
    entries.get_by_role("link").click()
    expect(page.locator("#source")).to_contain_text("Beans.")
    page.go_back()
    entries.get_by_role("button", name="Remove").click()
    confirm(page, "Cancel")
    assert shared.ids(store_name("paged"), "beans")
    entries.get_by_role("button", name="Remove").click()
    confirm(page, "Remove")
    expect(page.get_by_text("No document matches.")).to_be_visible()

    (folder / "new.txt").write_text("Cherries.")
    page.get_by_label("Find a document").fill("new.txt")
    page.get_by_role("button", name="Sync now: paged").click()
    expect(entries).to_contain_text(["new.txt"])
    expect(page.locator("#source-list")).to_contain_text("1 added, 30 unchanged, 1 skipped")
    assert not shared.ids(store_name("paged"), "beans")

    page.get_by_role("button", name="Remove the source paged").click()
    expect(page.get_by_role("dialog")).to_contain_text("31 documents")
    confirm(page, "Remove")
    expect(page.get_by_role("heading", name="0 documents in paged")).to_be_visible()
    assert (folder / "new.txt").exists()


@pytest.mark.parametrize("look", LOOKS)
def test_what_failed_or_was_skipped_is_listed_and_retried(visit, shared, tmp_path, look):
    files = {"a.txt": "Apples.", "b c.docx": "\0", "setup.exe": "MZ"}
    index(shared.installation, look, folder := folder_of(tmp_path, look, files))
    page = visit(shared, f"?view=documents&store={look}", **LOOKS[look])
    page.get_by_text("1 file skipped").click()
    page.get_by_text("1 file failed").click()
    expect(page.locator(".problems li")).to_contain_text(
        ["b c.docx", "setup.exeThere is no parser for its type."]
    )
    assert_usable(page)
    if look == "desktop":
        (folder / "b c.docx").unlink()
        page.get_by_role("button", name="Retry").click()
        expect(page.locator(".problems summary")).to_have_text(["1 file skipped"])


def test_rows_that_failed_are_called_rows(visit, shared, tmp_path):
    with closing(sqlite3.connect(tmp_path / "shop.db")) as database, database:
        database.execute("CREATE TABLE items (id, name)")
        database.executemany("INSERT INTO items VALUES (?, ?)", [(1, "Kettle"), (2, "x" * 1_100_000)])
    options = {"query": "SELECT * FROM items", "id_field": "id"}
    request = SourceRequest("shop", "sql", f"sqlite:///{tmp_path}/shop.db", options)
    add_source(shared.installation, "shop", request, print, None)
    page = visit(shared, "?view=documents&store=shop")
    page.get_by_role("button", name="Sync now: shop").click()
    expect(page.locator(".problems summary")).to_have_text(["1 row failed"])


def test_the_page_follows_the_first_store_and_shows_a_run_of_part_of_a_source(visit, fresh, tmp_path):
    home, status = visit(fresh), visit(fresh, "?view=status")
    expect(home.get_by_role("heading", name="No documents yet")).to_be_visible()
    expect(status.get_by_text("There is no data store yet.")).to_be_visible()
    index(
        fresh.installation,
        "default",
        folder := folder_of(tmp_path, "drive", {"hr/a.txt": "Apples."}),
        EXAMPLES,
    )
    expect(home.get_by_role("heading", name="Answers that you can check")).to_be_visible()
    expect(status.get_by_text("Indexing has finished")).to_be_visible()

    may_go_on = threading.Event()
    context = RunContext(print, lambda _: may_go_on.wait())
    with ThreadPoolExecutor() as pool:
        run = pool.submit(
            index_paths, fresh.installation, "default", IndexRequest((str(folder / "hr"),)), context
        )
        try:
            expect(status.get_by_role("progressbar", name="Syncing drive")).to_be_visible()
            expect(status.get_by_text("Indexing has finished")).to_have_count(0)
        finally:
            may_go_on.set()
    assert run.result().succeeded == 1
    expect(status.get_by_text("Indexing has finished")).to_be_visible()
