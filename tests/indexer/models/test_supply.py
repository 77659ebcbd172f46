"""Where models come from, and what happens without them."""

import shutil
import socket

import pytest

from tests.helpers.harness import EXAMPLES, run, serving

pytestmark = pytest.mark.model

QUESTION = "How long must my passphrase be?"
ANSWER = "  Passwords and sign-in:\n  Passwords must be at least 14 characters long"


@pytest.fixture
def offline(tmp_path):
    """Variables for a machine with an empty cache and no route to the hub."""
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        yield {
            "HF_ENDPOINT": f"http://127.0.0.1:{closed.getsockname()[1]}",
            "HF_HUB_CACHE": tmp_path / "hub",
            "CITEWELL_PROFILE": "english",
        }


def test_pulled_models_work_with_no_network(tmp_path, offline):
    pulled = run("models", "pull", "--to", "models", cwd=tmp_path, CITEWELL_PROFILE="english")
    assert "deepset/tinyroberta-squad2 (327 MB)" in pulled.stdout
    assert "cross-encoder/nli-deberta-v3-xsmall (292 MB)" in pulled.stdout
    shutil.rmtree(tmp_path / "models/cross-encoder/nli-deberta-v3-xsmall")  # A search never needs it.
    done = run("search", QUESTION, "--index", EXAMPLES, "--models-dir", "models", cwd=tmp_path, **offline)
    assert done.stdout.startswith(ANSWER)
    assert "Warning" not in done.stderr


def test_without_its_models_it_answers_by_keyword_and_gives_the_remedy(tmp_path, offline):
    query = "How long must passwords be?"
    done = run("search", query, "--index", EXAMPLES, cwd=tmp_path, CITEWELL_MODELS_DIR="", **offline)
    assert done.stdout.startswith(ANSWER)
    assert "keyword alone" in done.stderr
    assert "citewell models pull --to" in done.stderr


def test_a_damaged_model_is_named_and_the_search_goes_on(tmp_path):
    (tmp_path / "reader").mkdir()
    for name in ("config.json", "tokenizer.json", "model.safetensors"):
        (tmp_path / "reader" / name).write_text("cut short")
    with serving(tmp_path / "data", reader=str(tmp_path / "reader")) as vertex:
        assert vertex.answers(vertex.create_store({"a": "The gate is blue."}), "Which gate?") == [
            "The gate is blue."
        ]
        assert vertex.warned("Download its files again")
