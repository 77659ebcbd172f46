import os

import pytest
from hypothesis import settings

from tests.harness import EXAMPLES, index, install, serving, store_name
from tests.servers.opensearch_fixture import opensearch  # noqa: F401
from tests.servers.postgresql import postgresql_server, programs

settings.register_profile("seeded", derandomize=True, deadline=None, database=None)
settings.load_profile("seeded")

# The developer's own settings must not reach the tests, except for where the models are.
for name in [name for name in os.environ if name.startswith("CITEWELL_") and name != "CITEWELL_MODELS_DIR"]:
    del os.environ[name]


def pytest_make_parametrize_id(val, argname):
    # A file's bytes may hold the time, as a ZIP's do, and every worker must give a test the same name.
    return argname if isinstance(val, bytes) else None


@pytest.fixture(scope="session")
def server(tmp_path_factory):
    """One server with the keyword profile, and its gRPC client. Each test makes its own stores."""
    with serving(tmp_path_factory.mktemp("data")) as client:
        yield client


@pytest.fixture(params=["grpc", "rest"])
def vertex(request, server):
    return server.but(rest=request.param == "rest")


@pytest.fixture(scope="session")
def handbook(server):
    """The store of examples/. Do not change it."""
    index(server.installation, "handbook", EXAMPLES)
    return store_name("handbook")


@pytest.fixture
def installation(tmp_path):
    with install(tmp_path / "data") as opened:
        yield opened


@pytest.fixture(scope="session")
def postgresql():
    """The URL of a server. Others may be using it, so make a database of your own."""
    if url := os.environ.get("TEST_POSTGRESQL_URL"):
        yield url
    elif programs():
        with postgresql_server() as started:
            yield started.url
    else:
        pytest.skip("needs PostgreSQL: put initdb on the PATH, or set SERVERS_PREFIX or TEST_POSTGRESQL_URL")
