"""Which questions count as the same."""

from functools import partial

import pytest

from citewell.answers.pinned.paraphrases import is_paraphrase
from citewell.app.query.pinned import means_the_same
from tests.helpers.harness import ROOT

SETS = pytest.mark.parametrize("name", ["paraphrases.txt", "paraphrases-held-out.txt"])


def pairs(name="paraphrases.txt"):
    pinned = ""
    for line in (ROOT / "benchmarks/queries" / name).read_text(encoding="utf-8").splitlines():
        if line.startswith("?"):
            pinned = line[2:]
        else:
            yield line[2:], pinned, line.startswith("+")


def measured(model, name="paraphrases.txt"):
    """The share of the paraphrases that match, and the other questions that do."""
    matched = [
        (query, same) for query, pinned, same in pairs(name) if is_paraphrase(query, pinned, (), model)
    ]
    share = sum(same for _, same in matched) / sum(same for *_, same in pairs(name))
    mistaken = [query for query, same in matched if not same]
    print(f"{name}: {share:.3f} of the paraphrases, and {len(mistaken)} other questions")
    return share, mistaken


@SETS
def test_words_alone_match_most_paraphrases_and_no_other_question(name):
    share, mistaken = measured(None, name)
    assert (share >= 0.59, mistaken) == (True, [])


@SETS
@pytest.mark.model
def test_the_models_add_paraphrases_and_no_other_question(english_server, name):
    model = partial(means_the_same, english_server.installation, iter(range(1000)), pytest.fail)
    share, mistaken = measured(model, name)
    assert (share >= 0.68, mistaken) == (True, [])


def test_an_operators_synonyms_count():
    asked = "Wo ist die Mensa?", "Wo ist die Kantine?"
    assert not is_paraphrase(*asked, (), None)
    assert is_paraphrase(*asked, [("Kantine", "Mensa")], None)


@pytest.mark.parametrize("query", ["", "?", "how", "What is it?", "please"])
def test_a_question_with_no_subject_matches_no_other(query):
    assert not is_paraphrase(query, "Who are you?", (), None)
    assert is_paraphrase("who are you", "Who are you?", (), None)
