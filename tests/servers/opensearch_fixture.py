"""The fixture `opensearch`, for a conftest.py to import."""

import os

import pytest

from tests.servers.opensearch import distribution, opensearch_nodes


@pytest.fixture(scope="session")
def opensearch():
    """The URL of one node. Others may be using it, so give each index a name of its own."""
    if url := os.environ.get("TEST_OPENSEARCH_URL"):
        yield url
    elif distribution():
        with opensearch_nodes() as (node,):
            yield node.url
    else:
        pytest.skip("needs OpenSearch: put it on the PATH, or set SERVERS_PREFIX or TEST_OPENSEARCH_URL")
