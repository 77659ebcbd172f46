"""Sections and passages, whatever the chunks that they were stored in."""

import random

import pytest

from citewell.answers.extract.passages import passages_of
from citewell.answers.extract.sections import sections_of
from citewell_indexer.domain.stores import Chunking
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.parsers import parse
from citewell_indexer.text.spans import Kind

WORDS = {
    "en": [
        "valve",
        "crane",
        "harbour",
        "night",
        "shift",
        "checks",
        "every",
        "week",
        "with",
        "the",
        "manager",
        "of",
        "records",
    ],
    "ru": [
        "кран",
        "порт",
        "ночная",
        "смена",
        "проверяет",
        "каждую",
        "неделю",
        "вместе",
        "с",
        "начальником",
        "склада",
    ],
    "th": ["พนักงาน", "ทุกคน", "มีสิทธิ", "ลาพักร้อน", "หัวหน้างาน", "ผ่านระบบ", "ของบริษัท", "ได้รับอนุมัติ"],
}


def document(draw, language):
    def sentence():
        return " ".join(draw.choices(WORDS[language], k=draw.randint(3, 45))).capitalize() + "."

    def several(make, gap):
        return gap.join(make() for _ in range(draw.randint(1, 8)))

    blocks = [
        lambda: several(sentence, " "),
        lambda: f"## {sentence()[:30]}",
        lambda: sentence()[:-1] + ":\n\n" + several(lambda: f"- {sentence()}", "\n"),
        lambda: "| A | B |\n|-|-|\n" + several(lambda: f"| {draw.random()} | {sentence()[:40]} |", "\n"),
    ]
    return "\n\n".join(draw.choice(blocks)() for _ in range(12))


def passages(text, language, size):
    parsed = parse(text.encode(), "text/markdown")
    chunks = chunk_document(parsed, language, Chunking(size, False), lambda part: len(part.encode()) // 3)
    return parsed, [passage for section in sections_of(chunks, language) for passage in passages_of(section)]


@pytest.mark.parametrize("language", WORDS)
@pytest.mark.parametrize("seed", range(15))
def test_passages_are_verbatim_cover_the_text_and_do_not_depend_on_the_chunk_size(seed, language):
    text = document(random.Random(seed), language)
    parsed, found = passages(text, language, 100)
    assert [own.sentences for own in found] == [own.sentences for own in passages(text, language, 500)[1]]
    assert all(parsed.text[slice(*own.span)] == own.text for own in found)
    body = "".join(parsed.text[b.start : b.end] for b in parsed.blocks if b.kind is not Kind.HEADING)
    assert "".join("".join(own.text for own in found).split()) == "".join(body.split())


def test_a_part_of_a_long_table_is_read_under_its_lead_in_and_header():
    rows = "\n".join(f"| City number {n} | {100 + n} euros a night |" for n in range(80))
    *_, last = passages(
        f"# Travel\n\n## Hotels\n\nThe limits:\n\n| City | Limit |\n|-|-|\n{rows}", "en", 100
    )[1]
    assert last.under_headings("Travel").startswith(
        "Travel > Hotels\nThe limits:\nCity | Limit\nCity number 6"
    )


def test_each_question_of_an_faq_page_opens_a_passage():
    found = passages("Is it free?\n\nYes.\n\nIt always was.\n\n**Who can come?**\n\nAnyone.", "en", 500)[1]
    assert [own.text for own in found] == [
        "Is it free?\n\nYes.\n\nIt always was.",
        "Who can come?\n\nAnyone.",
    ]
