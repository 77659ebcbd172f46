"""Answers and summaries that a model has read."""

import pytest

from citewell_indexer.models.runtime import Encoder
from tests.helpers.harness import serving
from tests.helpers.resources import add_control

STRICT = {"ignore_low_relevant_content": True}


def known_miss(reason):
    """The test asserts the right answer. It fails the run once it passes, or if it breaks in another way."""
    return pytest.mark.xfail(strict=True, raises=AssertionError, reason=reason)


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        ("How much annual leave do I get?", "25 days of paid annual leave"),
        ("How long must my passphrase be?", "at least 14 characters"),
        ("Who can see payroll data?", "Named individuals only"),
        ("Can I use SMS codes to sign in?", "Codes sent by text message are not accepted"),
        ("Employees are allowed to work in another country", "up to 20 working days"),
        ("How do I report that I opened a suspicious attachment?", "extension 4400"),
        ("Summarise the rules on passwords", "password manager"),
    ],
)
def test_each_kind_of_query_gets_its_summary(english_server, english_handbook, query, expected):
    assert expected in english_server.summary(english_handbook, query, **STRICT).summary_text
    assert english_server.warnings == []


def test_a_rule_is_preferred_to_an_allowance_that_mentions_it(english_server, english_handbook):
    summary = english_server.summary(english_handbook, "How often can I work from home?", **STRICT)
    assert "up to three days a week" in summary.summary_text
    assert english_server.warnings == []


def test_an_answer_in_more_general_words_is_not_withheld(english_server, english_handbook):
    summary = english_server.summary(english_handbook, "Who do I tell if my laptop is stolen?", **STRICT)
    assert "IT service desk within one hour" in summary.summary_text
    assert english_server.warnings == []


def test_the_reader_prefers_the_answer_to_the_sentence_with_the_querys_words(english_server):
    answer = "It was drawn up by an architect from Lisbon."
    first = "The new depot opened in spring."
    store = english_server.create_store({"a": f"Many people ask who designed the depot. {first} {answer}"})
    assert english_server.answers(store, "Who designed the depot?") == [f"{first} {answer}"]


def test_a_close_call_between_neighbours_gives_both(english_server):
    small = "Small expense claims are approved by the line manager."
    large = "Large expense claims are approved by the finance director."
    rest = "The canteen opens at noon."
    store = english_server.create_store({"a": f"{small} {large} {rest}"})
    assert english_server.answers(store, "Who approves expense claims?")[0] == f"{small} {large}"
    assert english_server.answers(store, "When does the canteen open?")[0] == rest
    apart = english_server.create_store({"a": f"{small}\n\n{large} {rest}"})
    assert english_server.answers(apart, "Who approves expense claims?")[0] in (small, large)


def test_the_reader_gets_no_more_at_once_than_it_was_trained_on(english_server, monkeypatch):
    work = "was cleaned, greased, tested under load and painted from top to bottom by the night shift"
    filler = " ".join(f"The harbour crane at berth {n} {work} in week {n + 20}." for n in range(15))
    answer = "The harbour crane was designed by Ines Carvalho."
    store = english_server.create_store({"a": f"{filler} {answer}"})
    sizes, run = [], Encoder.run
    monkeypatch.setattr(Encoder, "run", lambda self, text: sizes.append(len(text)) or run(self, text))
    assert english_server.answers(store, "Who designed the harbour crane?") == [answer]
    assert max(sizes) <= 384


@pytest.mark.parametrize(
    ("query", "reason"),
    [
        ("Who won the football world cup in 1998?", "OUT_OF_DOMAIN_QUERY_IGNORED"),
        pytest.param(
            "Which company makes the password manager?",
            "NO_RELEVANT_CONTENT",
            marks=known_miss("It quotes the rule on passwords, which has all of the question's words."),
        ),
        ("What is the notice period if I resign?", "NO_RELEVANT_CONTENT"),
        pytest.param(
            "Who invented annual leave?",
            "NO_RELEVANT_CONTENT",
            marks=known_miss("It quotes the section on annual leave, which stands out from all the others."),
        ),
    ],
)
def test_no_summary_when_the_documents_do_not_answer(english_server, english_handbook, query, reason):
    skipped = english_server.summary(english_handbook, query, **STRICT).summary_skipped_reasons
    assert [found.name for found in skipped] == [reason]


@pytest.mark.parametrize("query", ["When is the harbour crane inspected?", "The harbour crane is inspected"])
def test_the_models_work_does_not_grow_with_the_page_or_the_documents(english_server, monkeypatch, query):
    paragraph = " ".join(f"The harbour crane at berth {n} is inspected in week {n}." for n in range(10, 22))
    spec = {"extractive_content_spec": {"max_extractive_answer_count": 2}, "summary_spec": {}}
    stores = [
        english_server.create_store({f"d{n}": "\n\n".join([paragraph] * length) for n in range(count)})
        for count, length in ((5, 4), (12, 8))
    ]
    tokens, run = [], Encoder.run
    monkeypatch.setattr(Encoder, "run", lambda self, text: tokens.append(len(text)) or run(self, text))
    assert len(english_server.derived(stores[0], query, **spec)) == 5
    small, tokens[:] = sum(tokens), []
    found = english_server.derived(stores[1], query, **spec)
    assert [len(data["extractive_answers"]) for data in found.values()] == [2] * 12
    assert sum(tokens) == small


@pytest.mark.parametrize(
    ("query", "expected"),
    [
        (
            "How many vacation days do I get?",
            "Full-time employees get 25 days of paid annual leave each year.",
        ),
        ("My laptop was stolen, who do I tell?", "Reporting an incident:\nReport a lost or stolen device"),
        ("Can I claim parking fines?", "What you cannot claim:\n- Travel between"),
        ("What is the notice period if I resign?", "Nothing answers this directly. The nearest passage is:"),
    ],
)
def test_how_a_default_summary_begins(english_server, english_handbook, query, expected):
    assert english_server.summary(english_handbook, query).summary_text.startswith(expected)


def test_a_question_is_read_in_the_words_of_an_operators_synonyms(english_server):
    store = english_server.create_store(
        {"a": "# Chalet time\n\nChalet time lasts two weeks at most.", "b": "The bench is in the garden."}
    )
    add_control(english_server, store, "synonyms", {"synonyms": ["bench time", "chalet time"]})
    summary = english_server.summary(store, "How long can bench time last?", **STRICT)
    assert summary.summary_text == "Chalet time lasts two weeks at most."


@pytest.mark.model
def test_the_multilingual_profile_answers_across_languages(tmp_path):
    texts = {
        "de": "Die Kantine liegt im Erdgeschoss. Hunde dürfen ins Büro, wenn sie angeleint sind.",
        "zh": "公司成立于上海。员工每年有二十天带薪假期。停车场在大楼后面。",
    }
    with serving(tmp_path, profile="multilingual") as vertex:
        store = vertex.create_store(texts)
        assert vertex.answers(store, "年假有多少天？") == ["员工每年有二十天带薪假期。"]
        assert vertex.answers(store, "Are dogs allowed in the office?") == [
            "Hunde dürfen ins Büro, wenn sie angeleint sind."
        ]
        assert vertex.warnings == []
