import secrets
from contextlib import ExitStack, closing

import pytest

from citewell_indexer.engines.embedded.engine import EmbeddedHost
from citewell_indexer.engines.opensearch import OpenSearchHost
from citewell_indexer.locks import file_lock
from citewell_indexer.settings import Settings
from tests.helpers.proxy import Proxy


@pytest.fixture(scope="session")
def connect(tmp_path_factory):
    """Makes a host for some nodes, as another process would. Keywords are settings, less `opensearch_`."""
    locks = tmp_path_factory.mktemp("locks")
    with ExitStack() as stack:

        def host(*urls, **settings):
            named = {f"opensearch_{name}": value for name, value in ({"seconds": 60} | settings).items()}
            made = OpenSearchHost(
                Settings(opensearch_url=urls, **named), lambda name, timeout: file_lock(locks / name, timeout)
            )
            return stack.enter_context(closing(made))

        yield host


@pytest.fixture(scope="session")
def embedded_host(tmp_path_factory):
    return EmbeddedHost(tmp_path_factory.mktemp("indexes"))


@pytest.fixture(scope="session")
def opensearch_host(opensearch, connect):
    return connect(opensearch, shards=2)


@pytest.fixture(scope="session", params=["embedded", pytest.param("opensearch", marks=pytest.mark.external)])
def host(request):
    return request.getfixturevalue(f"{request.param}_host")


@pytest.fixture
def name():
    return f"test-{secrets.token_hex(6)}"


@pytest.fixture
def engine(host, name):
    yield (engine := host.engine(name))
    engine.clear()


@pytest.fixture
def proxy(opensearch):
    with Proxy(opensearch) as started:
        yield started
