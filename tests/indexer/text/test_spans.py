"""Everything shown is a slice of its document, in any script."""

import html
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.citations import marked_text
from citewell.answers.summary.selection import Summary
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.domain.controls import Target
from citewell_indexer.domain.stores import Chunking
from citewell_indexer.ingest.chunking import _fits, chunk_document
from citewell_indexer.models.tokens import token_counter
from citewell_indexer.parsers import parse
from citewell_indexer.settings import Settings
from citewell_indexer.text.analysis import analyze, query_stems, text_stems
from citewell_indexer.text.sentences import MAX_SENTENCE_LENGTH, split_sentences
from citewell_indexer.text.spans import Block, Kind
from citewell_indexer.text.words import word_spans, words
from tests.helpers.harness import branch, markdown

WORDS = [
    "valve",
    "Pumps",
    "naïve",
    "日本語",
    "東京都",
    "😀",
    "👩‍👩‍👧",
    "𠮷",
    "ข้าว",
    "שָׁלוֹם",
    "XK-44",
    "3.5",
    "Dr.",
    "a&b",
]
JOINS = [
    " ",
    " ",
    " ",
    "",
    ". ",
    "。",
    "? ",
    ": ",
    "\n",
    "\n\n",
    "\n\n# ",
    "\n\n## ",
    "\n- ",
    " It ",
    "x" * 600,
]
texts = st.lists(st.tuples(st.sampled_from(WORDS), st.sampled_from(JOINS)), min_size=1, max_size=150).map(
    lambda pairs: "".join(word + join for word, join in pairs)
)


@pytest.fixture(scope="module")
def count():
    return token_counter("gpt2", Settings().models_dir)


@pytest.mark.model
@settings(max_examples=150)
@given(
    texts | st.text(st.characters(exclude_categories=["Cs", "Cc"]), min_size=20),
    st.sampled_from(["text/plain", "text/markdown"]),
    st.builds(Chunking, st.integers(100, 200), st.booleans()),
    st.sampled_from(["en", "ja", "th", "xx"]),
)
def test_chunks_cover_the_text_within_their_size(count, source, mime_type, chunking, language):
    parsed = parse(source.encode(), mime_type)
    chunks = chunk_document(parsed, language, chunking, count)
    assert "".join(chunk.text for chunk in chunks) == (parsed.text if parsed.blocks else "")
    for chunk in chunks:
        assert parsed.text[chunk.span.start : chunk.span.end] == chunk.content.removeprefix(chunk.prefix)
        assert count(chunk.content) <= chunking.size
        sentences = [chunk.slice(sentence.start, sentence.end) for sentence in chunk.sentences]
        assert all(0 < len(text) <= MAX_SENTENCE_LENGTH and text == text.strip() for text in sentences)
        assert "".join("".join(sentences).split()) == "".join(chunk.text.split())


@pytest.mark.model
@given(texts, st.integers(-2, 60))
def test_counting_the_start_of_a_text_tells_what_counting_all_would(count, text, spare):
    assert _fits(text, count(text) + spare, count) == (spare >= 0)


@given(texts | st.text(), st.sampled_from(["en", "de", "tr", "ar", "th"]))
def test_every_word_is_a_slice_with_one_token_and_finds_itself(text, language):
    found = words(text)
    assert [text[start:end] for start, end in word_spans(text)] == found
    assert len(analyze(text, language).words.split()) == len(found)
    assert all(
        {s.text for s in query_stems(word, [language])} & {*text_stems(word, language)} for word in found
    )


@pytest.fixture(scope="module")
def store(server):
    return server.create_store(chunking={"chunk_size": 100})


@pytest.mark.slow
@settings(max_examples=40)
@given(st.lists(texts, min_size=2, max_size=2), st.lists(st.sampled_from(WORDS), min_size=1, max_size=3))
def test_everything_shown_is_a_slice(server, store, sources, query_words):
    query, parsed = " ".join(query_words), {}
    for id, source in zip("ab", sources, strict=True):
        document = {"name": f"{branch(store)}/documents/{id}"} | markdown(source)
        server.documents.update_document({"document": document, "allow_missing": True})
        parsed[id] = parse(source.encode(), "text/markdown").text

    spec = ContentSpec(
        snippet=True, answer_count=5, segment_count=3, previous=1, following=1, summary=SummarySpec()
    )
    found = search_and_summarize(
        server.installation, SearchParams(Target(store.rpartition("/")[2]), query, spec, OPERATOR), print
    )
    for result in found.results:
        text = parsed[result.hit.document.id]
        for piece in filter(None, [*result.answers, result.snippet]):
            assert piece.text == text[piece.span.start : piece.span.end] != ""
        if result.snippet:
            shown = html.unescape(re.sub("</?b>", "", result.snippet.html()))
            assert " ".join(result.snippet.text.split()) in shown
        for segment in result.segments:
            for chunk in [segment.chunk, *segment.neighbours.previous, *segment.neighbours.next]:
                assert chunk.content == text[chunk.span.start : chunk.span.end]
    if not isinstance(found.summary, Summary):
        return
    claims = [claim for claim in found.summary.claims if claim.kind not in (None, Kind.HEADING)]
    assert claims
    for claim in claims:
        ids = [found.summary.references[support.reference].document.id for support in claim.supports]
        assert claim.text in [parsed[id][slice(*s.span)] for id, s in zip(ids, claim.supports, strict=True)]

    on_the_wire = server.summary(store, query, include_citations=True)
    details = on_the_wire.summary_with_metadata
    spans = [
        slice(citation.start_index, citation.end_index) for citation in details.citation_metadata.citations
    ]
    assert [details.summary.encode()[span].decode() for span in spans] == [claim.text for claim in claims]
    assert on_the_wire.summary_text == marked_text(found.summary.claims)


@pytest.mark.parametrize(
    ("language", "sentences"),
    [
        ("de", ["Das Werk stammt aus dem 19. Jahrhundert.", "Es schloss 1990.", "Heute ist es ein Museum."]),
        ("pl", ["Grała Mazurki op. 41 na obchody 25. rocznicy.", "Wygrała konkurs."]),
        ("th", ["รายงานของ ไมเคิล อี. แมนน์ ออกในปี 1999"]),
        ("en", ["The fee is 20.", "30 members paid it."]),
        ("en", ["We host ASP.NET Core and .NET 8.", "Both use System.IO."]),
    ],
)
def test_an_abbreviation_or_an_ordinal_ends_no_sentence(language, sentences):
    text = " ".join(sentences)
    spans = split_sentences(text, Block(0, len(text)), language)
    assert [text[start:end] for start, end in spans] == sentences


def test_thai_is_cut_between_sentences_and_not_inside_a_name():
    sentences = [
        "พนักงานทุกคนมีสิทธิลาพักร้อนได้ปีละ 10 วันทำงาน โดยต้องยื่นคำขอล่วงหน้าต่อหัวหน้างานผ่านระบบของบริษัท",
        "อย่างไรก็ตาม คำขอที่ยาวกว่าห้าวันต้องได้รับอนุมัติจาก สมชาย ใจดี ซึ่งเป็นผู้จัดการฝ่ายทรัพยากรบุคคล "
        "และต้องบันทึกไว้ในระบบ People Portal ภายใน 3 วันทำงานนับจากวันที่ได้รับอนุมัติ",
    ]
    text = " ".join(sentences)
    assert [text[start:end] for start, end in split_sentences(text, Block(0, len(text)), "th")] == sentences


def test_a_word_inside_a_compound_counts_towards_the_answer(server):
    answer = "Für die Reisekostenabrechnung gilt eine Frist von dreißig Tagen."
    store = server.create_store({"a": f"Für den Urlaub gilt eine Frist von zwei Wochen. {answer}"})
    assert server.answers(store, "Welche Frist gilt für die Abrechnung?")[0] == answer
