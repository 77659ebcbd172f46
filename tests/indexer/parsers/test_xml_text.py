import pytest

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.xml_text import parse


def test_prose_stays_in_sentences(outline):
    parsed = parse(
        b'<article xmlns="urn:doc" xml:lang="en"><title>Leave</title><section><title>Days</title>'
        b"<para>You get <b>25</b> da<!-- x -->ys.</para><tip>Ask <i>early</i>.</tip></section></article>"
    )
    assert outline(parsed) == [
        ("heading", "Leave"),
        ("heading", "Days"),
        ("paragraph", "You get 25 days."),
        ("paragraph", "Ask early."),
    ]
    assert (parsed.title, [block.level for block in parsed.blocks[:2]]) == ("Leave", [1, 2])


def test_values_keep_their_names():
    parsed = parse(b'<order id="7"><total unit="EUR">12</total><billing><city>Oslo</city></billing></order>')
    assert parsed.text == "order: id: 7\ntotal: 12 (unit: EUR)\n\nbilling\n\ncity: Oslo"


def test_values_after_a_nested_element_do_not_fall_under_its_heading():
    parsed = parse(b"<order><billing><city>Oslo</city></billing><total>12</total></order>")
    assert parsed.text == "total: 12\n\nbilling\n\ncity: Oslo"


def test_flat_records_are_rows(outline):
    data = b'<rates><r id="1"><city>Oslo</city></r><r id="2"><city>Rome</city></r></rates>'
    assert outline(parse(data)) == [
        ("table_header", "id | city"),
        ("table_row", "1 | Oslo"),
        ("table_row", "2 | Rome"),
    ]


@pytest.mark.parametrize(
    ("stated", "real"), [("koi8-r", "koi8-r"), ("utf-16", "utf-16"), ("utf-16", "utf-8"), ("utf-8", "cp1251")]
)
def test_encodings(stated, real):
    text = "Отпуск согласуется с руководителем заранее."
    assert parse(f'<?xml version="1.0" encoding="{stated}"?><p>{text}</p>'.encode(real)).text == text


def test_entities_are_not_expanded_or_fetched(tmp_path):
    secret = tmp_path / "secret.txt"
    secret.write_text("Secret")
    doctype = f'<!DOCTYPE p SYSTEM "p.dtd" [<!ENTITY a "Inner"><!ENTITY b SYSTEM "{secret.as_uri()}">]>'
    assert parse(f"{doctype}<p>&a; &b; &amp; caf&eacute;</p>".encode()).text == "&a; &b; & café"


@pytest.mark.parametrize(
    "data", [b"", b"<a><b></a>", b"<a>" * 5000 + b"</a>" * 5000], ids=["empty", "open", "deep"]
)
def test_unreadable_files(data):
    with pytest.raises(UnreadableError, match="XML"):
        parse(data)


def test_the_deepest_nesting_that_is_accepted():
    assert parse(b"<a>" * 250 + b"<p>Text</p>" + b"</a>" * 250).text == "Text"
    assert parse(b"<p>" * 250 + b"Text" + b"</p>" * 250).text == "Text"
