"""A pytest plugin. It marks as `quick` each test that is not marked `model`, `external` or `slow`.

The first two marks also follow from a test's fixtures. `pytest -m quick` hides the models and sizes chunks by
bytes, so it downloads nothing, and gives the same result on a machine that has them.
"""

import pytest

MARKS = {
    "model": "needs a model, or the GPT-2 vocabulary",
    "external": "needs another program, such as PostgreSQL, OpenSearch or Chromium",
    "slow": "takes more than a second or two, often because it starts the command",
}
MARK_OF_FIXTURE = {
    "english": "model",
    "english_server": "model",
    "browser": "external",
    "node": "external",
    "opensearch": "external",
    "postgresql": "external",
}


def pytest_configure(config):
    config.addinivalue_line("markers", "quick: given to each test that has none of " + ", ".join(MARKS))
    for name, meaning in MARKS.items():
        config.addinivalue_line("markers", f"{name}: {meaning}")


@pytest.hookimpl(tryfirst=True)  # Before -m selects.
def pytest_collection_modifyitems(items):
    for item in items:
        for name in {MARK_OF_FIXTURE[fixture] for fixture in item.fixturenames if fixture in MARK_OF_FIXTURE}:
            item.add_marker(name)
        if not any(item.get_closest_marker(name) for name in MARKS):
            item.add_marker("quick")


@pytest.fixture(autouse=True)
def _no_mark_is_missing(request):
    """Collection cannot see a fixture that is asked for with getfixturevalue."""
    yield
    for fixture in request.fixturenames:
        if (mark := MARK_OF_FIXTURE.get(fixture)) and request.node.get_closest_marker("quick"):
            pytest.fail(f"This test uses {fixture}, so mark it or its parameter `{mark}`.")


@pytest.fixture(scope="session", autouse=True)
def _no_models_in_a_quick_run(request, tmp_path_factory):
    with pytest.MonkeyPatch.context() as patch:
        if request.config.option.markexpr == "quick":
            patch.setenv("CITEWELL_MODELS_DIR", str(tmp_path_factory.mktemp("no-models")))
            patch.setenv("CITEWELL_TOKENIZER", "bytes")
        yield
