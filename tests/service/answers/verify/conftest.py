import pytest

from citewell.app.query.models import judge as judge_of
from tests.helpers.harness import install


@pytest.fixture(scope="session")
def english(tmp_path_factory):
    """An installation with the real checker, which is downloaded on first use."""
    with install(tmp_path_factory.mktemp("data"), profile="english") as opened:
        yield opened


@pytest.fixture(scope="session")
def keyword(tmp_path_factory):
    with install(tmp_path_factory.mktemp("data")) as opened:
        yield opened


@pytest.fixture(params=[pytest.param("english", marks=pytest.mark.model), "keyword"])
def judge(request):
    return judge_of(request.getfixturevalue(request.param), pytest.fail)
