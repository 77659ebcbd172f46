"""These tests run the real models, which are downloaded on first use."""

import pytest

from citewell.app.documents.embedding import embed_store
from tests.harness import EXAMPLES, index, serving, store_name
from tests.models.embeddings_server import embeddings_server


@pytest.fixture(scope="session")
def vertex(tmp_path_factory):
    with serving(tmp_path_factory.mktemp("data"), profile="english") as client:
        yield client


@pytest.fixture(scope="session")
def handbook(vertex):
    index(vertex.installation, "handbook", EXAMPLES)
    embed_store(vertex.installation, "handbook")
    return store_name("handbook")


@pytest.fixture
def remote(vertex):
    """An embeddings server that runs the English embedder."""
    models = vertex.installation.models
    with embeddings_server(models.embedder(models.roles.embedder)) as server:
        yield server
