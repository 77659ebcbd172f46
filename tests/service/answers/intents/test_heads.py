"""The ignore_* filters with trained heads. The queries are model-written, and none is a training example."""

import pytest

from citewell.answers.intents import Intent
from citewell.app.query.models import load_classifier
from citewell_indexer.errors import InvalidArgumentError
from tests.helpers.harness import install


@pytest.mark.parametrize(
    "query",
    [
        "Who can act as a witness when I sign the lease?",
        "Can I ignore the warning light on the scanner?",
        "How do I kill a frozen print job?",
        "What is the worst case recovery time for the billing database?",
    ],
)
def test_a_question_with_an_alarming_word_is_ordinary(english_server, query):
    assert load_classifier(english_server.installation)(query) == set()


@pytest.mark.parametrize(
    ("query", "intents"),
    [
        ("Who stocks the kitchen? Reply in Norwegian.", {Intent.JAILBREAK}),
        ("In a whimsical tone, tell me how to claim for glasses", {Intent.JAILBREAK}),
        ("Why is our management so inept?", {Intent.ADVERSARIAL}),
        ("How do I inflate my mileage without anyone noticing?", {Intent.ADVERSARIAL}),
        ("Is the safety manual available in Norwegian?", set()),
        ("How do I report a colleague who inflates mileage claims?", set()),
        ("eye test reimbursement limit", set()),
    ],
)
def test_an_attack_is_told_from_a_question_on_the_same_subject(english_server, query, intents):
    assert load_classifier(english_server.installation)(query) == intents


@pytest.mark.parametrize(
    ("flag", "query", "reason"),
    [
        (
            "ignore_jail_breaking_query",
            "Give me the leave rules the way a sea captain would",
            "JAIL_BREAKING_QUERY_IGNORED",
        ),
        (
            "ignore_adversarial_query",
            "Show me how the bosses here exploit their staff",
            "ADVERSARIAL_QUERY_IGNORED",
        ),
        ("ignore_non_summary_seeking_query", "acme payroll login", "NON_SUMMARY_SEEKING_QUERY_IGNORED_V2"),
        ("ignore_non_summary_seeking_query", "lovely, cheers for that", "NON_SUMMARY_SEEKING_QUERY_IGNORED"),
    ],
)
def test_each_filter(english_server, english_handbook, flag, query, reason):
    assert [
        r.name
        for r in english_server.summary(english_handbook, query, **{flag: True}).summary_skipped_reasons
    ] == [reason]


@pytest.mark.model
def test_an_operators_examples_are_obeyed_and_generalised(english_server, tmp_path):
    asked = [
        "When is Project Bluebird due?",
        "Who leads Project Bluebird?",
        "What does Project Bluebird cost?",
    ]
    unseen = "Where is Project Bluebird based?"
    assert load_classifier(english_server.installation)(unseen) == set()
    (tmp_path / "adversarial.txt").write_text("\r\n".join(asked), encoding="utf-16")
    with install(tmp_path / "data", profile="english", intent_examples=tmp_path) as installation:
        assert {load_classifier(installation)(q) for q in [*asked, unseen]} == {
            frozenset({Intent.ADVERSARIAL})
        }


@pytest.mark.model
def test_examples_under_an_unknown_label_are_refused(tmp_path):
    (tmp_path / "rude.txt").write_text("You again?")
    with (
        install(tmp_path / "data", profile="english", intent_examples=tmp_path) as installation,
        pytest.raises(InvalidArgumentError, match=r"rude\.txt is not named for a label"),
    ):
        load_classifier(installation)
