"""What a reader sees after an edit, a scroll or a filter, and in a spreadsheet."""

import re

from playwright.sync_api import expect

from tests.helpers.harness import branch, content, markdown, plain, record
from tests.helpers.page_checks import LOOKS, address_of, assert_usable

FARE = "A ferry ticket costs 12 euros."
RULES = f"# Ferries\n\nBoats leave at dawn.\n\n{FARE}\n\n# Pets\n\nDogs travel free."


def test_a_citations_address_follows_its_sentence_or_says_that_it_changed(visit, site):
    store = site.create_store({"z": RULES})
    page = visit(site, address_of(store, "What does a ferry ticket cost?"))
    source = page.get_by_role("region", name="Source")
    addresses = [
        page.locator(link).last.get_attribute("href") for link in ("#turns a.marker", "#results h3 a")
    ]

    def open_after(text, address):
        site.call("UpdateDocument", document={"name": f"{branch(store)}/documents/z", **markdown(text)})
        page.goto(f"{site.url}/{address}")
        expect(source.locator(".prose")).to_be_visible()

    for address in addresses:
        assert re.search(r"&span=\d+-\d+-[0-9a-f]{20}$", address)
        open_after("# News\n\n" + "The 🦓 pier is new. " * 300 + "\n\n" + RULES, address)
        expect(source.locator("mark")).to_contain_text(FARE)
        expect(source.locator("mark")).to_be_in_viewport()
        expect(source.locator(".note")).to_contain_text("still in it")
    for text in RULES.replace("12", "15"), "Closed.":
        open_after(text, addresses[0])
        expect(source.locator(".note")).to_contain_text("This document has changed")
        expect(source.locator("mark")).to_have_count(0)
    for address in addresses[0], addresses[0].rpartition("-")[0]:  # The second has only offsets.
        open_after(RULES, address)
        expect(source.locator("mark")).to_have_text(FARE)
        expect(source.locator(".note")).to_have_count(0)


def test_a_search_or_a_next_page_starts_at_the_top(visit, site):
    store = site.create_store({f"d{n}": plain(f"Zebra {n} eats grass. Lion {n} sleeps.") for n in range(30)})
    page = visit(site, address_of(store, "zebra"), viewport={"width": 1440, "height": 500})
    page.get_by_role("link", name="Next").scroll_into_view_if_needed()
    expect(page.locator("#answer")).not_to_be_in_viewport()
    page.keyboard.press("/")
    page.keyboard.type("lion\n")
    expect(page.locator(".claim").first).to_contain_text("Lion")
    expect(page.locator(".claim").first).to_be_in_viewport(ratio=1)
    page.get_by_role("link", name="Next").click()
    expect(page.get_by_text("Page 2 of 3")).to_be_attached()
    expect(page.locator("#results li").first).to_be_in_viewport(ratio=1)


def test_a_filter_is_named_can_be_dropped_and_keeps_the_follow_ups(visit, site):
    texts = {
        "a": (FARE, "sea"),
        "b": ("A ferry ticket is valid for a day.", "sea"),
        "c": ("A bus ticket costs 3 euros.", "road"),
        "d": ("Bicycles need a lamp at night.", "road"),
    }
    store = site.create_store({id: plain(text) | record(team=team) for id, (text, team) in texts.items()})
    page = visit(site, address_of(store, "ticket") + "&then=How long is a ferry ticket valid?")
    chip = page.get_by_role("button", name="Remove the filter team: sea")
    page.get_by_role("checkbox", name="sea").check()
    expect(page.get_by_role("heading", name="2 results")).to_be_visible()
    expect(page.locator("#turns article").nth(1)).to_contain_text("valid for a day")
    chip.click()
    expect(page.get_by_role("heading", name="3 results")).to_be_visible()
    expect(page.locator("#turns article")).to_have_count(2)

    page.get_by_role("checkbox", name="sea").check()
    page.get_by_role("combobox", name="Search", exact=True).fill("bicycles lamp")
    page.keyboard.press("Enter")
    expect(page.locator("#answer")).to_contain_text("Your filters leave some documents out.")
    expect(chip).to_be_in_viewport()
    assert_usable(page)
    page.get_by_role("button", name="Ask without them").click()
    expect(page.locator(".claim .words")).to_have_text(texts["d"][0])
    expect(chip).to_be_hidden()


def test_a_row_far_down_a_spreadsheet_opens_under_its_column_names(visit, site):
    rows = [f"Town {n},,{n}" for n in range(900)]
    rows[700] = "Zermatt,Skis <b>,410"
    store = site.create_store({"s": content("\n".join(["City,Extras,Limit", *rows]), "text/csv")})
    page = visit(site, address_of(store, "Zermatt limit"), **LOOKS["phone"])
    assert "410\nTown 701" in page.locator(".snippet").inner_text()
    for link in "#results h3 a", "#turns .sources a":
        page.locator(link).tap()
        page.reload()
        expect(page.locator("#source th")).to_have_text(["City", "Extras", "Limit"])
        expect(page.locator("#source .cited").first.locator("td")).to_have_text(
            ["Zermatt", "Skis <b>", "410"]
        )
        expect(page.locator("#source tbody tr").first.locator("td")).to_have_count(3)
        for part in "thead", ".cited":
            expect(page.locator(f"#source {part}").first).to_be_in_viewport(ratio=0.9)
        page.keyboard.press("Escape")
    page.go_back()
    expect(page.locator("#source th")).to_have_count(3)
    assert_usable(page)


def test_a_row_that_is_too_wide_keeps_its_citation_in_view_and_is_spelt_out(visit, site):
    lines = ["City," + ",".join(f"Quarter{n}" for n in range(9)), "Bern" + ",1" * 9, "Zug" + ",2" * 8 + ",77"]
    store = site.create_store({"s": content("\n".join(lines), "text/csv")})
    page = visit(site, address_of(store, "Zug"), **LOOKS["phone"])
    expect(page.locator(".reply a.marker").last).to_be_in_viewport(ratio=0.9)
    page.locator(".reply a.marker").last.tap()
    expect(page.locator("#source dl")).to_contain_text("Quarter877")
    expect(page.locator("#source dd").first).to_be_in_viewport(ratio=1)
    assert_usable(page)


def test_a_corrected_question_has_one_question_mark(visit, site):
    page = visit(site, "?q=How long is a pasword?")
    expect(page.locator("#spelling")).to_contain_text("Did you mean How long is a password? Showing")
