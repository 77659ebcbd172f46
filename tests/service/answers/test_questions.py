import pytest

from citewell.answers.questions import Question, in_conversation


@pytest.mark.parametrize(
    ("follow_up", "leans"),
    [
        ("and for contractors?", True),
        ("What about interns?", True),
        ("Can I carry it over?", True),
        ("In Germany?", True),
        ("Why?", True),
        ("What will the weather be like there?", True),
        ("Is there a gym in the office?", False),
        ("What is the deadline?", True),
        ("What is Kubernetes?", False),
        ("How do I reset my password?", False),
        ("What is the IT policy?", False),
        ("parking permit", False),
        ("Can employees use their own car?", False),
        ("I lost my laptop, how do I report it?", False),
        ("thanks", False),
    ],
)
def test_only_a_follow_up_is_spelt_out(follow_up, leans):
    assert ("leave" in in_conversation(["How much annual leave do I get?", follow_up]).spelt_out) == leans


def test_a_chain_of_follow_ups_goes_back_to_the_question_that_began_it():
    asked = [
        "Where is the canteen?",
        "How much annual leave is there?",
        "and for contractors?",
        "and interns?",
    ]
    question = in_conversation(asked)
    assert question.spelt_out == " ".join(asked[1:])
    assert [turn.weight for turn in question.earlier] == [0.6, 0.6, 0.3]


@pytest.mark.parametrize(
    ("text", "parts"),
    [
        ("How long is leave and when must I ask?", ["How long is leave", "when must I ask?"]),
        ("Do I need a card, and can I expense wifi?", ["Do I need a card", "can I expense wifi?"]),
        ("Wie lange gilt er? Wer stellt ihn aus?", ["Wie lange gilt er?", "Wer stellt ihn aus?"]),
        ("Who fixes my desk and my chair?", ["Who fixes my desk?", "Who fixes my chair?"]),
        ("What are the terms and conditions?", None),
        ("What if I leave and do the paperwork later?", None),
        ("I lost my badge and what do I do?", None),
        ("Where is the canteen? Thanks a lot.", None),
    ],
)
def test_a_question_in_two_parts(text, parts):
    assert [part.text for part in Question(text).parts()] == (parts or [text])
