"""Every test here runs on both databases."""

import pytest

from tests.harness import install
from tests.servers.postgresql import new_database


@pytest.fixture(params=["sqlite", "postgresql"])
def database_url(request):
    return new_database(request.getfixturevalue("postgresql")) if request.param == "postgresql" else ""


@pytest.fixture
def reopen(tmp_path, database_url):
    """Opens the test's installation once more, as another process would."""
    return lambda **settings: install(tmp_path / "data", database_url=database_url, **settings)


@pytest.fixture
def installation(reopen):
    with reopen() as opened:
        yield opened
