import pytest

from citewell_indexer.domain.stores import Chunking
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.parsers import parse
from citewell_indexer.text.numbering import paragraph_number

TABLE = "# Rates\n\n| City | Nightly cap |\n|---|---|\n" + "".join(
    f"| Town{n} | {n}0 euros |\n" for n in range(1, 90)
)


def test_every_chunk_of_a_table_has_the_header_and_whole_rows_within_its_size():
    chunks = chunk_document(parse(TABLE.encode(), "text/markdown"), "en", Chunking(100), len)
    assert len(chunks) > 10
    for chunk in chunks:
        assert len(chunk.content) <= 100
        header, *rows = chunk.content.removeprefix("Rates\n\n").splitlines()
        assert header == "City | Nightly cap"
        assert rows
        assert all(row.startswith("Town") and row.endswith(" euros") for row in rows)


def test_a_summary_quotes_a_late_row_under_its_header(vertex):
    store = vertex.create_store({"rates": TABLE}, chunking={"chunk_size": 100})
    assert vertex.summary(store, "nightly cap Town77").summary_text == (
        "Rates:\n\n| City | Nightly cap |\n|---|---|\n| Town77 | 770 euros |"
    )


@pytest.mark.parametrize(
    ("text", "number"),
    [
        ("34. The court", "34"),
        ("§ 4.2 Scope", "§ 4.2"),
        ("4.2.1 Scope", "4.2.1"),
        ("[12] It follows", "12"),
        ("3.5 million people", ""),
        ("2024 was dry", ""),
    ],
)
def test_paragraph_numbers(text, number):
    assert paragraph_number(text) == number


def test_a_paragraph_keeps_its_number_across_chunks():
    text = "# § 7 Appeals\n\nAn opening.\n\n34. " + "The appeal is late. " * 20 + "\n\n35. It is dismissed."
    parsed = parse(text.encode(), "text/markdown")
    numbers = {
        chunk.slice(sentence.start, sentence.end)[-10:]: chunk.paragraph_at(sentence.start)
        for chunk in chunk_document(parsed, "en", Chunking(100), len)
        for sentence in chunk.sentences
    }
    assert (numbers["n opening."], numbers["l is late."], numbers["dismissed."]) == ("§ 7", "34", "35")
