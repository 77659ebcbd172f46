"""Clicks, votes, the insights view and the test set, in Chromium."""

from datetime import UTC, datetime, timedelta

import pytest
from playwright.sync_api import expect

from tests.helpers.harness import branch, eventually, markdown, record
from tests.helpers.page_checks import LOOKS, address_of, assert_usable

QUESTION = "How many days is annual leave?"


@pytest.fixture
def store(site):
    texts = {
        "leave": ("hr", "# Leave\n\nAnnual leave is 25 days."),
        "old": ("hr", "# Old rules\n\nLeave was shorter once."),
        "form": ("it", "# Forms\n\nBook leave in the portal."),
        "canteen": ("it", "# <b>Canteen</b>\n\nSoup is served at noon."),
    }
    return site.create_store({id: markdown(text) | record(team=team) for id, (team, text) in texts.items()})


def insights(site, store):
    return site.call("GetInsights", name=store)


def open_insights(visit, site, store, **look):
    page = visit(site, f"?view=insights&store={store.rpartition('/')[2]}", **look)
    expect(page.get_by_role("heading", name="Top queries")).to_be_visible()
    return page


def vote(site, store, kind, **feedback):
    event = {
        "event_type": "add-feedback",
        "user_pseudo_id": kind,
        "search_info": {"search_query": QUESTION},
        "documents": [{"id": "old"}],
        "attributes": {"answer": {"text": ["Leave was <i>shorter</i> once."]}},
        "feedback": {"feedback_type": kind, **feedback},
    }
    site.call("WriteUserEvent", parent=store, user_event=event)


def test_a_question_counts_once_whatever_is_ticked_and_its_clicks_are_sent(visit, site, store):
    page = visit(site, address_of(store, QUESTION))
    page.get_by_role("list", name="Sources").get_by_role("link").click()
    page.keyboard.press("Escape")
    page.locator("#results h3 a").last.click()
    page.keyboard.press("Escape")
    with page.expect_response(lambda reply: ":streamAnswer" in reply.url):
        page.locator("#facets").get_by_label("it").check()
    expect(page.locator("#results h3")).to_have_text(["Forms"])
    expect(page.get_by_role("button", name="Bad answer")).to_be_visible()
    eventually(lambda: insights(site, store).top_queries[0].click_count == 2)
    found = insights(site, store)
    assert ([own.search_count for own in found.top_queries], list(found.unanswered)) == ([1], [])


def test_a_vote_can_be_changed_retried_and_given_a_comment(visit, site, store):
    page = visit(site, address_of(store, QUESTION))
    up, down = (page.get_by_role("button", name=name) for name in ("Good answer", "Bad answer"))
    up.click()
    expect(up).to_have_attribute("aria-pressed", "true")
    page.route("**/userEvents:write*", lambda route: route.abort(), times=1)
    down.click()
    page.get_by_role("button", name="Try again").click()
    expect(up).to_have_attribute("aria-pressed", "false")
    assert_usable(page)
    page.get_by_label("Comment").fill("It is 28 now.")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Your comment was sent.")).to_be_visible()
    expect(down).to_be_focused()
    found = insights(site, store)
    (own,) = found.voted_down
    assert (found.voted_up_count, own.question, own.comment) == (0, QUESTION, "It is 28 now.")
    assert ("Annual leave is 25 days." in own.answer, own.sources[0].title) == (True, "Leave")


@pytest.mark.parametrize("look", LOOKS)
def test_the_view_shows_each_list_as_text(visit, site, store, look):
    for query in "<i>okapi</i>", "Giraffe", "giraffe ", "leave":
        site.search(store, query)
    old = {"event_type": "search", "user_pseudo_id": "v", "event_time": datetime.now(UTC) - timedelta(days=9)}
    old["search_info"] = {"search_query": "old"}
    site.call("ImportUserEvents", parent=store, inline_source={"user_events": [old]})
    vote(site, store, "DISLIKE", comment="<b>Wrong</b>")
    page = open_insights(visit, site, store, **LOOKS[look])
    expect(page.get_by_role("img", name="5 in all, 3 unanswered")).to_be_visible()
    expect(page.locator("#unanswered h3")).to_have_text(["giraffe", "<i>okapi</i>"])
    expect(page.locator("#voted-down li")).to_contain_text("Old rules")
    expect(page.locator("#voted-down blockquote")).to_have_text("Leave was <i>shorter</i> once.")
    expect(page.locator("#voted-down .comment")).to_have_text("Comment: <b>Wrong</b>")
    expect(page.locator("#top-queries tbody tr").first).to_have_text("giraffe20")
    expect(page.locator("#never-found li")).to_contain_text(["Canteen"])
    assert_usable(page)
    page.get_by_label("Period").select_option("7")
    expect(page.locator(".bars > div")).to_have_count(7)
    expect(page.get_by_role("img", name="4 in all")).to_be_visible()


def test_a_list_is_downloaded_and_leads_to_a_pin(visit, site, store):
    site.search(store, "=okapi & gnu")
    page = open_insights(visit, site, store)
    with page.expect_download() as download:
        page.get_by_role("button", name="Download CSV: Top queries").click()
    assert (
        download.value.path().read_bytes() == "\ufeffquery,searches,clicks\r\n'=okapi & gnu,1,0\r\n".encode()
    )
    page.get_by_role("link", name="Pin an answer").click()
    expect(page.locator("#pins-view")).to_be_visible()
    assert page.url.endswith(f"?q=%3Dokapi+%26+gnu&view=pins&store={store.rpartition('/')[2]}")


def test_a_rated_question_is_added_to_the_test_set_and_removed(visit, site, store):
    vote(site, store, "DISLIKE")
    page = open_insights(visit, site, store)
    page.get_by_role("button", name="Add to test set").click()
    dialog = page.get_by_role("dialog")
    dialog.get_by_role("radio", name="None").check()
    dialog.get_by_label("Words that the answer must hold").fill("25 days\n")
    dialog.get_by_role("button", name="Add").click()
    expect(dialog.get_by_role("alert")).to_contain_text("Name the document")
    assert_usable(page)
    dialog.get_by_label("Look for another document").fill("annual")
    page.keyboard.press("Enter")
    expect(dialog.get_by_role("radio")).to_have_count(2)
    dialog.get_by_role("radio", name="Leave").check()
    dialog.get_by_role("button", name="Add").click()
    expect(page.locator("#test-set li")).to_contain_text("Must cite Leave · Must hold “25 days”")
    (added,) = site.call("ListTestQuestions", parent=store).test_questions
    assert (added.question, added.document_id, added.must) == (QUESTION, "leave", ["25 days"])
    site.call("DeleteDocument", name=f"{branch(store)}/documents/leave")
    page.reload()
    expect(page.locator("#test-set li")).to_contain_text("its document was removed")
    page.get_by_role("button", name="Remove").click()
    expect(page.get_by_text("It has no questions yet.")).to_be_visible()
