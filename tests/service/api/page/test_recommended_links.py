"""Promotions and redirects on the search page, in Chromium."""

from playwright.sync_api import expect

from tests.helpers.harness import branch, store_name
from tests.helpers.page_checks import assert_usable
from tests.helpers.resources import add_control, list_controls


def test_links_are_offered_and_only_web_addresses_are_followed(visit, site):
    store = store_name("default")
    document = site.search(store, "annual leave").results[0].id
    links = {
        "portal": {
            "title": "<b>Book</b> leave",
            "uri": "https://hr.example/book",
            "description": "In the portal.",
        },
        "policy": {"title": "The policy", "document": f"{branch(store)}/documents/{document}"},
        "script": {"title": "Script", "uri": "javascript:alert(1)"},
    }
    when = {word: [{"query_terms": [{"value": word}]}] for word in ("leave", "password")}
    for own, link in links.items():
        add_control(site, store, "promote", {"search_link_promotion": link}, id=own, conditions=when["leave"])
    list_controls(site, store, "promote", *links)
    for word, uri in ("leave", "https://hr.example/"), ("password", "javascript:alert(1)"):
        add_control(site, store, "redirect", {"redirect_uri": uri}, id=word, conditions=when[word])
    list_controls(site, store, "redirect", *when)

    page = visit(site, "?q=annual+leave")
    shown = page.locator("#promotions a")
    expect(shown).to_have_text(["Go to hr.example", "<b>Book</b> leave", "The policy"])
    expect(shown.first).to_have_attribute("href", "https://hr.example/")
    expect(page.locator("#results h3").first).to_contain_text("Leave policy")
    assert_usable(page)
    shown.last.click()
    expect(page.locator("#source")).to_contain_text("Leave policy")
    page.get_by_role("combobox", name="Search", exact=True).fill("password")
    page.keyboard.press("Enter")
    expect(page.locator("#results li").first).to_contain_text("security")
    expect(page.locator("#promotions")).to_be_hidden()
