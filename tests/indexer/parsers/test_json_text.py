import json

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.json_text import parse


def read(value):
    return parse(json.dumps(value).encode())


def test_values_keep_their_names(outline):
    parsed = parse(
        b'{"office": {"city": "Oslo"}, "title": "VPN", "v": 1.10, "on": true, "os": ["a", "b"], "x": null}'
    )
    assert outline(parsed) == [
        ("list_item", "title: VPN"),
        ("list_item", "v: 1.10"),
        ("list_item", "on: true"),
        ("list_item", "os: a, b"),
        ("heading", "office"),
        ("list_item", "city: Oslo"),
    ]
    assert parsed.title == "VPN"


def test_flat_objects_are_rows(outline):
    assert outline(read({"rates": [{"city": "Oslo", "rate": 200}, {"rate": 150, "city": "Rome"}]})) == [
        ("heading", "rates"),
        ("table_header", "city | rate"),
        ("table_row", "Oslo | 200"),
        ("table_row", "Rome | 150"),
    ]


def test_objects_with_prose_are_sections(outline):
    answer = "Ask first. " * 20 + "Then go."
    assert outline(read([{"q": "Leave?", "a": f"<p>{answer}</p><p>Enjoy.</p>"}, {"q": "Pay?", "a": ""}])) == [
        ("heading", "Item 1"),
        ("list_item", "q: Leave?"),
        ("paragraph", f"a: {answer}"),
        ("paragraph", "Enjoy."),
        ("heading", "Item 2"),
        ("list_item", "q: Pay?"),
    ]


def test_a_bad_line_costs_that_line_only():
    parsed = parse('{"a": 1, "b": "é"}\r\n\r\n{"a": \r\n{"a": 3, "b": 4}\r\n'.encode("utf-16"))
    assert parsed.text == "a | b\n1 | é\n3 | 4"
    assert parsed.notes[0].startswith("Line 3 is not valid JSON")


@pytest.mark.parametrize(
    ("data", "cause"),
    [(b'{\n"a": 1\n"b": 2}', "line 3"), (b'[\n{"a": 1}\n{"a": 2}\n]', "line 3"), (b"[" * 100_000, "deeply")],
    ids=["object", "array", "deep"],
)
def test_unreadable_files(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        parse(data)


WORDS = st.sampled_from(["", "a", "b", "\ud83d", "\0", "long " * 50])
VALUES = st.recursive(
    WORDS | st.none(), lambda inner: st.lists(inner) | st.dictionaries(WORDS, inner), max_leaves=12
)


@settings(derandomize=True, deadline=None)
@given(VALUES)
def test_no_value_is_lost_in_any_shape(outline, value):
    parsed = read([value, {"a": value, "kept": "Anchor"}])
    outline(parsed)
    assert "Anchor" in parsed.text
