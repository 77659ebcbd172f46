import textwrap

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell_indexer.parsers.parsed import Parsed
from citewell_indexer.parsers.plain import parse

PROSE = (
    "Employees may work remotely for up to three days a week. Each team agrees on one day when all of its "
    "members are in the London office. A fully remote arrangement needs the approval of a Head of Department."
)


def test_an_empty_file():
    assert parse(b"") == Parsed("", ())


def test_the_text_is_verbatim_but_for_line_ends_the_mark_and_nul():
    parsed = parse("\ufeff  One  two\r\n\r\nthree\0\rfour \n".encode())
    assert (parsed.text, parsed.title) == ("  One  two\n\nthree\nfour \n", "")


@pytest.mark.parametrize("width", range(30, 130, 7))
def test_wrapped_prose_is_one_block(outline, width):
    paragraph = textwrap.fill(PROSE, width)
    assert outline(parse(f"{paragraph}\n \n{paragraph}\n".encode())) == [("paragraph", paragraph)] * 2


def test_wrapped_japanese_is_one_block(outline):
    text = textwrap.fill("正社員は毎年二十五日の有給休暇を取得できます。" * 3, 20)
    assert outline(parse(text.encode())) == [("paragraph", text)]


def test_a_title_is_not_part_of_the_paragraph_under_it(outline):
    paragraph = textwrap.fill(PROSE, 70)
    assert [text for _, text in outline(parse(f"Remote work\n{paragraph}".encode()))] == [
        "Remote work",
        paragraph,
    ]


@pytest.mark.parametrize(
    "lines",
    [
        ["apples", "pears", "plums"],
        [
            "2025-01-01 10:00:01 INFO started the worker pool",
            "2025-01-01 10:00:02 WARN the queue is filling.",
        ],
        ["laptop,finance,issued in the spring of 2024", "monitor,legal,issued in the autumn of 2023"],
        ["The office opens at eight in the morning.", "The canteen closes at three on Fridays."],
        ["Owner: the facilities team in the north wing", "Review date: the first Monday of March."],
        ["connection to the primary was refused", "connection to the replica was accepted"],
    ],
)
def test_lines_that_stand_alone(outline, lines):
    assert [text for _, text in outline(parse("\n".join(lines).encode()))] == lines


def test_list_items_keep_their_continuations(outline):
    assert outline(parse(b"Bring:\n- a laptop and\n  Its charger\n2) a pen\nThanks")) == [
        ("paragraph", "Bring:"),
        ("list_item", "- a laptop and\n  Its charger"),
        ("list_item", "2) a pen"),
        ("paragraph", "Thanks"),
    ]


@settings(derandomize=True, deadline=None)
@given(
    st.lists(
        st.sampled_from([PROSE[:40], "a", "日本", "- ", "1. ", ".", " ", "\n", "\t", "\f", "\u2028", "\xa0"])
    )
)
def test_blocks_cover_the_text(outline, pieces):
    parsed = parse("".join(pieces).encode())
    assert parsed.text == "".join(pieces)
    outline(parsed)


def test_a_clause_starts_a_block_and_a_reference_does_not(outline):
    first = "§ 4.1 Leave is agreed in advance, in the way set out in\n§ 7.3 of the staff rules."
    second = "§ 4.2 Leave that is not taken by the end of March will\nlapse without payment."
    assert [text for _, text in outline(parse(f"{first}\n{second}".encode()))] == [first, second]
