"""Pinned answers and synonyms, edited in Chromium."""

from playwright.sync_api import expect

from tests.helpers.harness import branch, markdown
from tests.helpers.page_checks import PHONE, assert_usable

PARKING = "Parking costs 4 euros a day."
TRAVEL = f"# Travel\n\n## Cars\n\nTake the north gate. {PARKING} Bicycles are free."


def opened(visit, site, view, rest="", **options):
    store = site.create_store({"travel": TRAVEL})
    return store, visit(site, f"?view={view}&store={store.rpartition('/')[2]}{rest}", **options)


def test_an_admin_picks_an_answer_and_is_told_when_its_source_changes(visit, site):
    store, page = opened(visit, site, "pins", "&q=What does parking cost?")
    page.get_by_role("button", name="Find passages").click()
    page.get_by_label("Text of Travel").evaluate(
        "text => text.setSelectionRange(text.value.indexOf('Parking'), text.value.indexOf('a day'))"
    )
    page.get_by_role("button", name="Pin the selected words").click()
    assert_usable(page)
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".pin .prose")).to_have_text(f"Cars:\n{PARKING}")

    page.get_by_role("link", name="What does parking cost?").click()
    answer = page.get_by_role("region", name="Answer", exact=True)
    expect(answer).to_contain_text("Pinned by an admin")
    answer.get_by_role("link", name="Source 1: Travel").click()
    expect(page.locator("#source mark")).to_have_text(PARKING)

    edited = {"name": f"{branch(store)}/documents/travel", **markdown(TRAVEL.replace("north", "south"))}
    site.documents.update_document({"document": edited})
    page.get_by_role("link", name="Admin").click()
    page.get_by_role("link", name="1 pinned answer to check").click()
    expect(page.get_by_text("Its source has changed.")).to_be_visible()
    page.get_by_role("button", name="It still holds").click()
    expect(page.get_by_text("Its source has changed.")).to_have_count(0)


def test_a_written_answer_stays_text_and_can_be_edited_and_removed(visit, site):
    store, page = opened(visit, site, "pins", **PHONE)
    page.get_by_role("button", name="Pin an answer").click()
    page.get_by_role("textbox", name="Question").fill("Is there a <b>gym</b>?\nWhere can I train?")
    page.get_by_role("button", name="Save").click()
    expect(page.get_by_role("alert")).to_contain_text("Either write the answer")
    page.get_by_label("Answer, in your own words").fill("No <script>gym</script>.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".pin .prose")).to_have_text("No <script>gym</script>.")
    assert_usable(page)

    page.get_by_role("button", name="Edit").click()
    page.get_by_label("Answer, in your own words").fill("Yes, upstairs.")
    page.get_by_role("button", name="Save").click()
    expect(page.locator(".pin .prose")).to_have_text("Yes, upstairs.")
    assert site.summary(store, "where do I train").summary_text == "Yes, upstairs."

    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("None yet.")).to_be_visible()


def test_synonyms_act_as_soon_as_they_are_saved(visit, site):
    store, page = opened(visit, site, "synonyms", **PHONE)
    page.get_by_label("New synonyms").fill("velo, bicycle")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Saved.")).to_be_visible()
    assert site.ids(store, "velo") == ["travel"]
    assert_usable(page)
    assert len({tab.bounding_box()["y"] for tab in page.locator("#admin-tabs a").all()}) == 1

    page.get_by_label("Synonyms: velo, bicycle").fill("pushbike, bicycle")
    page.keyboard.press("Enter")
    expect(page.get_by_label("Synonyms: pushbike, bicycle")).to_be_visible()
    assert (site.ids(store, "velo"), site.ids(store, "pushbike")) == ([], ["travel"])

    page.get_by_role("button", name="Remove").click()
    page.get_by_role("dialog").get_by_role("button", name="Remove").click()
    expect(page.get_by_text("Removed.")).to_be_visible()
    assert site.ids(store, "pushbike") == []
