"""The ways of the embedding servers that people run."""

import pytest

from citewell_indexer.errors import OutageError
from citewell_indexer.models.embedders import RemoteEmbedder
from tests.helpers.embeddings_server import embeddings_server
from tests.helpers.word_embedder import WordEmbedder


@pytest.fixture
def remote():
    with embeddings_server(WordEmbedder()) as server:
        yield server


@pytest.fixture
def embedder(remote):
    return RemoteEmbedder("m", remote.settings["embeddings_base_url"], "sesame")


def test_a_rate_limit_is_waited_out_only_within_the_deadline(remote, embedder):
    remote.limits = ["0", "0.01"]
    assert embedder.embed(["kettle"]).any()
    remote.limits = ["60"]
    with pytest.raises(OutageError, match="429"):
        embedder.embed_query("kettle")
    assert remote.texts == ["kettle"]
