"""Uploading on the page, in Chromium. Each test has a store of its own on one server."""

import itertools
import os

import pytest
from playwright.sync_api import expect

from citewell_indexer.connectors.files.access_files import read_access_map
from tests.helpers.harness import branch, index, serving
from tests.helpers.page_checks import assert_usable, drop


@pytest.fixture(scope="module")
def shared(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("uploads")) as server:
        yield server


@pytest.fixture
def write(tmp_path):
    def written(name, text):
        (path := tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text)
        return path

    return written


def id_of(store):
    return store.rpartition("/")[2]


def open_status(visit, server, store):
    page = visit(server, f"?view=status&store={id_of(store)}")
    expect(page.locator("#upload-store")).to_have_value(id_of(store))
    return page


def card_of(page, store):
    return page.locator("#stores article").filter(has=page.locator(f"h3 a[href$='store={id_of(store)}']"))


def choose(page, *paths):
    page.locator("#files").set_input_files(paths)


def answer(page, button):
    page.get_by_role("dialog").get_by_role("button", name=button).click()


def ended(page, totals):
    expect(page.locator("#upload-progress")).to_have_text(totals)


def held(server, store):
    """The text of each document, by its path."""
    summaries = server.call("ListDocumentSummaries", parent=branch(store), page_size=100).documents
    return {own.path: server.call("GetOriginal", name=own.name).data.decode() for own in summaries}


def test_a_file_of_the_same_name_destroys_nothing_unasked(visit, shared, write):
    page = open_status(visit, shared, store := shared.create_store())
    choose(page, write("hr/report.txt", "Staff."))
    ended(page, "Added 1 file.")
    choose(page, write("fin/report.txt", "Money."))
    expect(page.get_by_role("dialog")).to_contain_text("Would replace report.txt")
    assert_usable(page)
    page.keyboard.press("Escape")
    ended(page, "Nothing was uploaded.")
    choose(page, write("fin/report.txt", "Money."))
    answer(page, "Keep both")
    expect(page.locator("#uploads li")).to_have_count(2)

    drop(page, write("2024/reports/q1.txt", "Old.").parent)
    expect(page.locator("#uploads li")).to_have_count(3)
    drop(page, write("2025/reports/q1.txt", "New.").parent)
    answer(page, "Keep both")
    ended(page, "Added 1 file.")
    assert held(shared, store) == {
        "report.txt": "Staff.",
        "report (2).txt": "Money.",
        "reports/q1.txt": "Old.",
        "reports/q1 (2).txt": "New.",
    }


def test_a_file_chosen_alone_replaces_the_one_in_a_folder(visit, shared, write, tmp_path):
    page = open_status(visit, shared, store := shared.create_store())
    for name in "leave.txt", "hr/rates.txt", "it/rates.txt", ".git/config.txt":
        write(f"policies/{name}", "Leave is 25 days." if name == "leave.txt" else "Rates.")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="choose a folder").press("Enter")
    chooser.value.set_files(tmp_path / "policies")
    ended(page, "Added 3 files.")
    choose(page, write("leave.txt", "Leave is 30 days."), write("rates.txt", "New rates."))
    page.get_by_label("What rates.txt replaces").select_option("policies/it/rates.txt")
    answer(page, "Replace")
    ended(page, "Replaced 2 files.")
    assert held(shared, store) == {
        "policies/leave.txt": "Leave is 30 days.",
        "policies/hr/rates.txt": "Rates.",
        "policies/it/rates.txt": "New rates.",
    }


def test_a_new_version_keeps_its_readers_unless_the_admin_says_so(visit, shared, write):
    page = open_status(visit, shared, store := shared.create_store(acl_enabled=True))

    def readers(query):
        return [user for user in ("u1", "u2") if shared.but(user=user).ids(store, query)]

    page.get_by_label("Who may read them").fill("user:u1")
    choose(page, write("pay.txt", "Apples."))
    ended(page, "Added 1 file.")
    page.get_by_label("Who may read them").fill("everyone")
    choose(page, write("pay.txt", "Beans."), write("menu.txt", "Soup."))
    expect(page.get_by_role("dialog")).to_contain_text("Its readers stay: user:u1")
    answer(page, "Replace")
    ended(page, "Added 1 file. Replaced 1 file.")
    assert (readers("beans"), readers("soup")) == (["u1"], ["u1", "u2"])
    choose(page, write("pay.txt", "Cherries."))
    page.get_by_label("Change its readers to everyone").check()
    answer(page, "Replace")
    ended(page, "Replaced 1 file.")
    assert readers("cherries") == ["u1", "u2"]


def test_readers_are_read_as_in_a_map_and_shown_back(visit, shared, write):
    page = open_status(visit, shared, store := shared.create_store(acl_enabled=True))
    choose(page, write("a.txt", "Apples."))
    expect(page.get_by_text("Say who may read the files first")).to_be_visible()
    box = page.get_by_label("Who may read them")
    box.fill("hr")
    expect(page.locator("#readers-read")).to_contain_text("'hr' is no reader.")
    for typed, groups in ("group:hr group:finance", ["hr", "finance"]), ("group:hr,", ["hr"]):
        box.fill(typed)
        read = "; ".join(f"group:{group}" for group in groups)
        expect(page.locator("#readers-read")).to_have_text(f"Read as {read}")
        choose(page, write(f"{len(groups)}.txt", "Apples."))
        expect(page.locator("#uploads p").first).to_have_text(f"Added. Readers: {read}")
        name = shared.call("ListDocumentSummaries", parent=branch(store)).documents[0].name
        (entry,) = shared.call("GetDocument", name=name).acl_info.readers
        assert [principal.group_id for principal in entry.principals] == groups


def test_bad_uploads_are_listed_after_a_reload_until_mended_or_dismissed(visit, shared, write):
    page = open_status(visit, shared, store := shared.create_store())
    os.truncate(huge := write("huge.txt", ""), 129 << 20)
    choose(
        page, huge, write("a.pdf", "No PDF."), write("b.exe", "MZ"), write("c.docx", "\0"), write("d.txt", "")
    )
    ended(page, "Added 1 file. 4 failed.")
    page.reload()
    card = card_of(page, store)
    card.get_by_text("4 files failed").click()
    causes = [
        "huge.txtIt is over 128 MB",
        "a.pdfIt cannot be read",
        "b.exeThere is no parser",
        "c.docxIt cannot",
    ]
    expect(card.locator(".failed li")).to_contain_text(causes)
    expect(card.locator(".partly li")).to_contain_text(["d.txtIt has no text"])
    assert_usable(page)
    card.get_by_role("button", name="Dismiss b.exe").click()
    expect(card.get_by_text("3 files failed")).to_be_visible()
    with page.expect_file_chooser() as chooser:
        card.get_by_role("button", name="Upload again: huge.txt").click()
    chooser.value.set_files(write("huge.txt", "Smaller."))
    expect(card.locator(".failed li bdi")).to_have_text(["a.pdf", "c.docx"])
    card.get_by_role("button", name="Dismiss all").click()
    expect(card.locator(".failed")).to_have_count(0)


def test_uploads_outlast_an_outage_and_a_reload_asks_first(visit, shared, write):
    page = open_status(visit, shared, store := shared.create_store())
    numbers, paused = itertools.count(), []

    def network(route):
        if (number := next(numbers)) == 1:
            route.abort()
        elif number == 3:  # It arrives, and its reply is lost.
            route.fetch(post_data=b"Note.")
            route.abort()
        elif number == 6:
            paused.append(route)
        else:
            route.continue_()

    page.route("**/documents:upload?*", network)
    page.get_by_role("heading", name="Status").click()  # A browser asks only one who has used the page.
    choose(page, *(write(f"{number}.txt", "Note.") for number in range(8)))
    expect(page.locator("#upload-progress")).to_contain_text("cannot be reached. Trying again")
    ended(page, "Adding 5 of 8 files…")
    with page.expect_event("dialog") as asked:
        page.evaluate("setTimeout(() => location.reload())")
    assert asked.value.type == "beforeunload"
    asked.value.dismiss()
    while not paused:
        page.evaluate("0")
    paused[0].continue_()
    ended(page, "Added 8 files.")
    assert len(held(shared, store)) == 8


def test_the_search_follows_an_upload_to_another_store(visit, shared, write):
    first, second = shared.create_store({"a": "An okapi hides."}), shared.create_store()
    page = open_status(visit, shared, first)
    page.locator("#upload-store").select_option(id_of(second))
    drop(page, write("zoo/hoofed & co.md", "# Zebras\n\nA zebra grazes.").parent)
    ended(page, "Added 1 file.")
    page.get_by_role("combobox", name="Search", exact=True).fill("zebra")
    page.keyboard.press("Enter")
    expect(page.locator("#results li")).to_contain_text(["Zebraszoo/hoofed & co.md"])


def test_a_map_warns_that_uploads_have_no_readers_and_the_page_gives_them_some(visit, shared, write):
    page = open_status(visit, shared, store := shared.create_store())
    choose(page, write("notes.txt", "A zebra grazes."))
    ended(page, "Added 1 file.")
    folder, warnings = write("drive/open/a.txt", "Apples.").parents[1], []
    write("drive/forgotten.txt", "Beans.")
    access = read_access_map(write("map.csv", "path,readers\ndrive/open,everyone\n"), print)
    index(shared.installation, id_of(store), folder, warn=warnings.append, access=access)
    assert any("1 uploaded document" in warning and "no readers" in warning for warning in warnings)

    expect(page.get_by_label("Who may read them")).to_be_visible()
    (card := card_of(page, store)).get_by_text("2 documents that nobody may read").click()
    expect(card.locator(".closed li")).to_contain_text(["forgotten.txtNo line", "notes.txtIt has no readers"])
    card.get_by_role("link", name="Go to Documents").click()
    expect(page.locator("#source-list")).to_contain_text("Readers: everyone in open · nobody elsewhere")
    page.get_by_label("Only those that nobody may read").check()
    expect(page.locator("#document-list li")).to_have_count(2)
    page.get_by_role("button", name="Change readers of notes.txt").click()
    page.get_by_label("Who may read it").fill("user:u1,")
    page.keyboard.press("Enter")
    expect(page.locator("#document-list li")).to_contain_text(["forgotten.txt"])
    expect(page.locator("#document-list li")).to_have_count(1)
    assert [len(shared.but(user=user).ids(store, "zebra")) for user in ("u1", "u2")] == [1, 0]
