import pytest
from playwright.sync_api import expect

from tests.helpers.backends import Backends
from tests.helpers.harness import EXAMPLES, index, serving
from tests.helpers.policies import llm_settings, with_policies

expect.set_options(timeout=60_000)  # It only keeps a failing test from hanging.


@pytest.fixture
def visit(browser):
    """Opens a page. The test fails if it throws, breaks its own policy, or asks any host but loopback."""
    contexts, faults = [], []

    def opened(server, address="", *, signed_in=True, **options):
        contexts.append(
            context := browser.new_context(**{"viewport": {"width": 1440, "height": 900}} | options)
        )
        context.set_default_timeout(60_000)
        context.route(lambda url: not url.startswith("http://127.0.0.1:"), refuse)
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", lambda dialog: dialog.type == "beforeunload" or faults.append(dialog))
        page.on("console", lambda line: "Content Security Policy" in line.text and faults.append(line.text))
        page.goto(f"{server.url}/{address}")
        if server.key and signed_in:
            page.get_by_label("API key").fill(server.key)
            page.keyboard.press("Enter")
            expect(page.get_by_role("button", name="Sign out")).to_be_visible()
        return page

    def refuse(route):
        faults.append(route.request.url)
        route.abort()

    yield opened
    for context in contexts:
        context.close()
    assert faults == []


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A server whose default store has examples/."""
    with serving(tmp_path_factory.mktemp("site")) as server:
        index(server.installation, "default", EXAMPLES)
        yield server


@pytest.fixture
def fresh(tmp_path):
    with serving(tmp_path / "data") as server:
        yield server


@pytest.fixture
def site_backends():
    with Backends() as running:
        yield running


@pytest.fixture
def writing_site(site_backends, tmp_path):
    """A server with an LLM and SearXNG."""
    with serving(tmp_path / "data", **llm_settings(site_backends), searxng_url=site_backends.url) as server:
        yield with_policies(server)
