"""The search page in Chromium, with an LLM and web search."""

from playwright.sync_api import expect

from tests.helpers.backends import FAIL, HANG
from tests.helpers.page_checks import assert_usable
from tests.helpers.policies import CONTRACTORS, LEAVE, QUESTION

INVENTED = "Managers get a free boat."


def test_results_and_first_sentences_do_not_wait_for_the_rest(visit, writing_site, site_backends):
    site_backends.says(f"{LEAVE} [1] ", "Contractors get ", HANG)
    page = visit(writing_site, f"?q={QUESTION}")
    expect(page.locator("#results li")).to_have_count(3)
    expect(page.locator(".claim .words")).to_have_text([LEAVE])
    expect(page.locator("#answer .skeleton")).to_be_visible()
    page.get_by_role("link", name="Citewell").click()
    expect(page.get_by_role("link", name="Browse 3 documents")).to_be_visible()
    assert site_backends.hung_up.wait(60)


def test_an_unsupported_sentence_looks_different(visit, writing_site, site_backends):
    site_backends.says(f"{CONTRACTORS} [2] {INVENTED} [1] {LEAVE} [1]")
    page = visit(writing_site, f"?q={QUESTION}", color_scheme="dark")
    expect(page.locator(".sources li")).to_have_text(["1Agency staff", "2Leave"])
    expect(page.locator(".claim")).to_have_text([f"{CONTRACTORS}1", f"{INVENTED}no source", f"{LEAVE}2"])
    expect(page.get_by_text(INVENTED, exact=True)).to_have_css("text-decoration-line", "underline")
    expect(page.locator(".note")).to_contain_text(["No source was found for"])
    assert_usable(page)

    page.get_by_label("Follow-up question").fill("And contractors?")
    page.keyboard.press("Enter")
    expect(page.locator(".sources")).to_have_count(2)
    assert len(site_backends.prompts) == 3  # One rewrites the follow-up.
    assert INVENTED in site_backends.prompt


def test_an_answer_that_breaks_off_says_so(visit, writing_site, site_backends):
    site_backends.says(f"{LEAVE} [1] ", "Contractors get ", FAIL)
    page = visit(writing_site, f"?q={QUESTION}")
    expect(page.locator("#answer .note")).to_contain_text("The answer broke off, and the rest only quotes")
    site_backends.status = 500
    page.reload()
    expect(page.locator("#answer .note")).to_contain_text("The answer only quotes its sources.")


def test_the_switch_adds_web_sources(visit, writing_site, site_backends):
    site_backends.says("The moon causes the tides. [1]")
    page = visit(writing_site, "?q=What causes the tides?")
    expect(page.locator(".withheld")).to_be_visible()
    assert site_backends.searches == []
    page.get_by_role("switch", name="Web search").click()
    page.get_by_role("link", name="Source 1: Tides").click()
    expect(page.locator("mark")).to_have_text("The moon causes the tides.")
    expect(page.get_by_role("link", name="Open the page")).to_have_attribute(
        "href", "https://sea.example/tides"
    )
    assert len(site_backends.searches) == 1


def test_there_is_no_switch_without_a_back_end(visit, fresh):
    page = visit(fresh)
    expect(page.get_by_role("link", name="Admin")).to_be_visible()
    expect(page.get_by_role("switch")).to_have_count(0)


def test_markdown_is_laid_out_and_code_keeps_its_characters(visit, writing_site, site_backends):
    site_backends.says(
        "## Leave\n\n- Run ls | wc *now*.\n  2. Ask. Wait.\n- Rest.\n\n```sh\nx = a | **b**\n\n  y\n```\n\n",
        "|Who|Days|\n|:-|-:|\n|`all`|25|",
    )
    page = visit(writing_site, f"?q={QUESTION}")
    expect(page.locator("#turns th.words")).to_have_text(["Who", "Days"])
    expect(page.locator("#turns td.words")).to_have_text(["all", "25"])
    expect(page.locator("#turns h3")).to_have_text("Leave")
    expect(page.locator(".reply > ul > li > .claim .words")).to_have_text(["Run ls | wc now.", "Rest."])
    expect(page.locator(".reply > ul > li > ol > li[value='2'] .words")).to_have_text(["Ask.", "Wait."])
    assert page.locator("#turns pre").text_content() == "x = a | **b**\n\n  y"


def test_a_link_sends_only_its_last_question_to_the_web(visit, writing_site, site_backends):
    page = visit(writing_site, f"?web=1&q={QUESTION}&then=What causes the tides?")
    expect(page.locator("#turns article")).to_have_count(2)
    expect(page.locator("#turns [aria-busy]")).to_have_count(0)
    assert [own["q"] for own in site_backends.searches] == ["What causes the tides?"]


def test_the_box_keeps_its_room_in_a_full_header(visit, writing_site):
    writing_site.create_store()
    page = visit(writing_site.with_key("admin", "someone@example.org"), "?store=policies&q=leave")
    expect(page.get_by_role("switch")).to_be_visible()
    for width in 360, 768, 920, 1024, 1280:
        page.set_viewport_size({"width": width, "height": 800})
        assert page.locator("#query").bounding_box()["width"] > 220
