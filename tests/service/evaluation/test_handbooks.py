"""Questions about a handbook, and conversations. The pages and questions are model-written."""

import json
import sqlite3
from contextlib import closing

import pytest

from citewell.evaluation.datasets import QuerySet, read_set
from citewell.evaluation.handbooks import Case
from citewell.evaluation.summaries import Reply
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.store.database import FILE_NAME
from tests.helpers.harness import run

GATE = {"question": "When does the gate open?", "kind": "fact", "path": "pages/gate.md", "must": ["AT  dawn"]}
QUESTIONS = [
    GATE,
    {
        "question": "What does soup cost?",
        "kind": "list",
        "path": "pages/gate.md",
        "alt": ["pages/café menu/prices.md"],
        "must": [["five euros", "four euros"], "the cook's"],
        "must_not": ["is free"],
    },
    {
        "question": "Where are bicycles kept?",
        "kind": "procedure",
        "path": "pages/gate.md",
        "must": ["in the cellar"],
        "must_not": ["in the shed"],
    },
    {"question": "Why do comets glow?", "path": None, "must": []},
]
FIGURES = {
    "Complete summaries": pytest.approx(2 / 3),
    "Lists and procedures complete": 0.5,
    "First citation is the right page": pytest.approx(2 / 3),
    "Holds a must_not phrase": 0.5,
    "Withheld or admitted: answerable": 0,
    "Withheld or admitted: unanswerable": 1,
    "Complete: fact": 1,
    "Misses": 1,
}


def write(path, *rows):
    path.write_text("\n".join(map(json.dumps, rows)), encoding="utf-8")


def evaluate(*arguments, cwd):
    return {row["measure"]: row for row in json.loads(run("eval", *arguments, "--json", cwd=cwd).stdout)}


def values(rows, names=FIGURES):
    return {name: rows[name]["value"] for name in names}


@pytest.fixture
def handbook(tmp_path):
    (tmp_path / "pages/café menu").mkdir(parents=True)
    pages = {
        "gate.md": "The gate opens at dawn.",
        "café menu/prices.md": "The cook\u2019s soup costs four euros.",
        "café menu/gate.md": "Bicycles are kept in the shed.",
    }
    for name, text in pages.items():
        (tmp_path / "pages" / name).write_text(text, encoding="utf-8")
    write(tmp_path / "questions.jsonl", *QUESTIONS)
    return tmp_path


@pytest.mark.slow
def test_a_handbook_gives_its_figures_and_misses(handbook):
    rows = evaluate(".", cwd=handbook)
    assert values(rows) == FIGURES
    assert 20 < rows["Characters: median"]["value"] < rows["Characters: p95"]["value"]
    assert rows["Milliseconds: median"]["cases"] == 4
    [miss] = rows["Misses"]["misses"]
    assert miss["faults"] == [
        'Lacks "in the cellar"',
        'Holds "in the shed"',
        "Cites pages/café menu/gate.md, not pages/gate.md",
    ]
    printed = run("eval", "questions.jsonl", cwd=handbook).stdout
    assert all(part in printed for part in ("Where are bicycles kept?", "in the cellar", "kept in the shed"))
    assert not (handbook / "citewell-data").exists()


@pytest.mark.slow
def test_a_live_store_is_asked_and_left_as_it_was(handbook):
    def contents():
        with closing(sqlite3.connect(handbook / "citewell-data" / FILE_NAME)) as database:
            return [line for line in database.iterdump() if "audit" not in line]

    (handbook / "pages").rename(handbook / "wiki")
    run("index", "wiki", "--store", "staff", cwd=handbook)
    follow_up = {"question": "And when does it?", "history": ["Does the gate open?"]}
    write(handbook / "questions.jsonl", GATE | follow_up, *QUESTIONS[1:])
    before = contents()
    assert values(evaluate("questions.jsonl", "--store", "staff", cwd=handbook)) == FIGURES
    assert contents() == before
    assert "'other'" in run("eval", ".", "--store", "other", cwd=handbook, status=1).stderr
    assert "--store" in run("eval", ".", cwd=handbook, status=1).stderr
    refused = run("eval", ".", "--store", "staff", "--chunk-size", 100, cwd=handbook, status=2)
    assert "cannot go with --store" in refused.stderr


@pytest.mark.slow
def test_each_chunk_size_has_a_store_of_its_own(handbook):
    (handbook / "pages/gate.md").write_text("The gate opens at dawn. " * 40)
    for size in (500, 100):
        evaluate(".", "--chunk-size", size, "--data-dir", "kept", cwd=handbook)
    with closing(sqlite3.connect(handbook / "kept" / FILE_NAME)) as database:
        counts = [count for (count,) in database.execute("SELECT chunk_count FROM documents")]
    assert (len(counts), sum(count > 1 for count in counts)) == (6, 1)
    assert "100 to 500" in run("eval", ".", "--chunk-size", 0, cwd=handbook, status=1).stderr


@pytest.mark.slow
def test_conversations_are_compared_with_their_last_turns(tmp_path):
    passages = {"sauna": "The sauna is free on Mondays.", "gym": "How much is the gym? It is cheap."}
    write(tmp_path / "passages.jsonl", *({"_id": key, "text": text} for key, text in passages.items()))
    turn = {"history": ["Is there a sauna?"], "question": "How much is it?", "passages": ["sauna"]}
    write(tmp_path / "turns.jsonl", turn)
    expected = {"Right passage first: in conversation": 1, "Right passage first: last turn alone": 0}
    assert values(evaluate(".", cwd=tmp_path), expected) == expected
    write(tmp_path / "turns.jsonl", turn | {"passages": ["pool"]})
    assert "there is no passage 'pool'" in run("eval", ".", cwd=tmp_path, status=1).stderr


def test_an_admission_is_withheld_and_may_still_be_complete():
    case = Case("When?", "", (), ("a.md",), (("at dawn",),), ())
    text = "Nothing answers this directly. It opens at\ndawn."
    assert list(Reply(case, text, text, ["a.md"], 0).faults()) == ["Withheld, though a page answers"]
    unanswerable = case._replace(paths=(), must=())
    assert not list(Reply(unanswerable, text, text, ["a.md"], 0).faults())
    assert list(Reply(unanswerable, "Yes.", "Yes.", ["a.md"], 0).faults()) == [
        "Answered, though no page does"
    ]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_questions_as_people_save_them(handbook, encoding):
    expected = read_set(handbook)
    rows = [
        GATE | {"path": ".\\pages\\gate.md", "must": "AT  dawn", "kind": "Fact", "note": 1},
        *QUESTIONS[1:],
    ]
    text = "".join(f"\r\n {json.dumps(row, ensure_ascii=False)}\r\n" for row in rows)
    (handbook / "questions.jsonl").write_bytes(text.encode(encoding))
    assert read_set(handbook) == expected


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ({"question": "When?", "must": ["dawn"]}, "has no 'path'"),
        (GATE | {"question": " "}, "1 to 4,096 characters"),
        (GATE | {"path": "pages/gates.md"}, "no page 'pages/gates.md'"),
        (GATE | {"alt": ["gates.md"]}, "no page 'gates.md'"),
        (GATE | {"path": None}, "unanswerable"),
        (GATE | {"must": []}, "no phrase in 'must'"),
        (GATE | {"must": ["dawn", []]}, "empty phrase"),
        (GATE | {"must": [{"text": "dawn"}]}, "not text"),
        (GATE | {"must_not": [" "]}, "empty text"),
        (GATE | {"must-not": ["dusk"]}, "should be 'must_not'"),
        (["When?"], "not an object"),
    ],
)
def test_a_bad_question_is_refused_with_its_line(handbook, row, message):
    write(handbook / "questions.jsonl", GATE, row)
    with pytest.raises(InvalidArgumentError, match=f"Line 2 of .*{message}"):
        read_set(handbook)


def test_a_file_with_no_questions_is_refused(handbook):
    write(handbook / "questions.jsonl")
    with pytest.raises(InvalidArgumentError, match="has no questions"):
        read_set(handbook)


def test_the_questions_can_be_classified_instead(handbook):
    assert isinstance(read_set(handbook / "questions.jsonl", "question"), QuerySet)
