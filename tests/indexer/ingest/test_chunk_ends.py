"""A chunk ends at the most natural place that fits, and never inside a word. The texts are model-written."""

import math
import random

import pytest

from citewell_indexer.domain.stores import Chunking
from citewell_indexer.ingest.chunking import chunk_document
from citewell_indexer.parsers import parse
from citewell_indexer.text.sentences import cut
from citewell_indexer.text.spans import Span
from citewell_indexer.text.words import word_spans

# Each language's phrases, and what may stand between two of them.
SCRIPTS = {
    "th": ("พนักงานทุกคน มีสิทธิลาพักร้อน ต้องแจ้งผู้จัดการ ล่วงหน้าสามวัน ค่าเดินทาง โรงพยาบาล", [""] * 30 + [" "]),
    "zh": ("所有员工 可以申请年假 必须提前通知 部门经理 报销差旅费用 𠮷祥物", [""] * 60 + ["，", "。"]),
    "ja": (
        "従業員は 有給休暇を 申請できます コンピューター マネージャーに 連絡してください",
        [""] * 60 + ["、"],
    ),
    "km": ("បុគ្គលិក ទាំងអស់ មានសិទ្ធិ ឈប់សម្រាក", [""]),
    "hi": ("कर्मचारियों छुट्टी प्रबंधक स्वीकृति", [" ", "-", "/"]),
    "ru": ("сотрудники командировочные высококвалифицированный отпуск", ["-", "/", "—"] * 9 + [" ", ". "]),
    "en": (f"reimbursement C++ naïve 👩‍👩‍👧 {'long' * 20}", ["-", "/", "_", "."] * 9 + [" ", ", "]),
}
BLOCKS = ["{}", "# Leave\n\n## Rules\n\n- {}", "| Rule | Note |\n|---|---|\n| {} | yes |", "```\n{}\n```"]


def count(text):
    """As uneven as a tokenizer, to which other scripts cost many times what English does."""
    return math.ceil(sum(0.25 if letter.isascii() else 2 for letter in text))


def pieces(text, length):
    return [text[start:end] for start, end in cut(text, Span(0, len(text)), length)]


@pytest.mark.parametrize("language", SCRIPTS)
def test_no_chunk_or_sentence_ends_inside_a_word(language):
    phrases, joins = SCRIPTS[language]
    for seed in range(40):
        draw = random.Random(seed)
        text = "".join(
            draw.choice(phrases.split()) + draw.choice(joins) for _ in range(draw.randint(20, 150))
        )
        parsed = parse(draw.choice(BLOCKS).format(text).encode(), "text/markdown")
        chunking = Chunking(draw.choice([100, 500, draw.randint(100, 500)]), draw.random() < 0.5)
        chunks = chunk_document(parsed, language, chunking, count)
        inside = {at for start, end in word_spans(parsed.text) for at in range(start + 1, end)}
        ends = {end for chunk in chunks for end in (chunk.span.end, *(own.end for own in chunk.sentences))}
        assert not ends & inside, seed
        assert "".join(chunk.text for chunk in chunks) == parsed.text
        assert all(count(chunk.content) <= chunking.size for chunk in chunks)


@pytest.mark.parametrize(
    ("text", "first"),
    [
        ("The gate is shut. Go; or, if not stay here for the night", "The gate is shut."),
        ("The gate is shut; go, or if not stay here for the night", "The gate is shut;"),
        ("The gate is shut, go or if not stay here for the night", "The gate is shut,"),
        ("The gate is shut go-or-if-not-stay-here-for-the-night", "The gate is shut"),
        ("The-gate-is-shut-and-we-shouldn't-stay-for-the-night", "The-gate-is-shut-and-we-"),
    ],
)
def test_the_most_natural_place_is_preferred(text, first):
    assert pieces(text, 30)[0] == first


def test_a_word_is_broken_only_if_it_is_all_there_is():
    word = "e\u0301" * 20
    assert pieces(f"{word} and {word}", 15) == [word, "and", word]
    assert {piece[0] for piece in pieces(word, 15)} == {"e"}
    assert max(map(len, pieces("see " + "x" * 2000, 480))) <= 480
