"""`citewell search --explain`."""

import json
import re

import pytest

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec, SummarySpec
from citewell.answers.summary.extractive import NO_ANSWER
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell.cli.explain import explain_hit, explain_search, hit_lines
from citewell.search.request import Selection
from citewell_indexer.domain.controls import Target
from tests.helpers.harness import plain, record, run
from tests.helpers.resources import add_control

NOTES = {
    "leave": plain("Staff get 25 days of annual leave.") | record(team="hr"),
    "holiday": plain("Holidays are booked in the portal, days ahead.") | record(team="it"),
    "dogs": plain("Dogs are welcome in the office on most days.") | record(team="site"),
    "part": plain("Shelf nine holds XK-4471.") | record(team="site"),
}


def search(server, store, query, *, explain=True):
    target, content = Target(store.rpartition("/")[2]), ContentSpec(summary=SummarySpec())
    request = SearchParams(target, query, content, OPERATOR, selection=Selection(explain=explain))
    return search_and_summarize(server.installation, request, print)


def by_id(found):
    return {result.hit.document.id: result.hit for result in found.results}


@pytest.fixture(scope="module")
def notes(server):
    store = server.create_store(NOTES)
    add_control(server, store, "synonyms", {"synonyms": ["pto", "annual leave", "holidays"]}, id="time-off")
    boost = {"filter": 'team: ANY("hr")', "data_store": store, "fixed_boost": -1}
    add_control(server, store, "boost", boost, id="bury-hr")
    return store


def test_terms_synonyms_and_boosts_are_named(server, notes):
    found = search(server, notes, "pto days zebra")
    lines = {id: list(hit_lines(hit)) for id, hit in by_id(found).items()}
    assert {id: own[0] for id, own in lines.items()} == {
        "leave": "Matched: pto (as annual leave), days",
        "holiday": "Matched: pto (as holidays), days",
        "dogs": "Matched: days",
    }
    assert (lines["leave"][2:], lines["dogs"][2:]) == (["Boosts: bury-hr -1. They multiply by 0.333"], [])
    assert sorted(explain_search(found)["controls"]) == ["bury-hr", "time-off"]


def test_the_scores_give_the_order_and_leave_it_alone(server, notes, monkeypatch):
    hits = by_id(search(server, notes, "pto days"))
    explained = list(map(explain_hit, hits.values()))
    assert [own["score"] for own in explained] == sorted((own["score"] for own in explained), reverse=True)
    for own in explained:
        assert own["score"] == pytest.approx((own["relevance"] + 0.01) * own["boostFactor"])
        assert own["vectorScore"] is None
    # Relevance is BM25 / (BM25 + a constant of the query).
    constants = [own["keywordScore"] * (1 / own["relevance"] - 1) for own in explained]
    assert constants == pytest.approx([constants[0]] * 3)

    for name in "pages.explain", "ranking.Scores":
        monkeypatch.setattr(f"citewell.search.{name}", None)
    unexplained = by_id(search(server, notes, "pto days", explain=False))
    assert [(id, hit.relevance) for id, hit in unexplained.items()] == [
        (id, hit.relevance) for id, hit in hits.items()
    ]


@pytest.mark.parametrize("name", ["server", pytest.param("english_server", marks=pytest.mark.model)])
def test_the_verdict_is_that_of_the_summary(request, name):
    server = request.getfixturevalue(name)
    store = server.create_store(NOTES)
    for query, answered in ("Are dogs welcome?", True), ("Who founded the office in Paris?", False):
        found = search(server, store, query)
        (verdict,) = explain_search(found)["verdicts"]
        assert (verdict["score"] >= verdict["threshold"]) == verdict["answered"] == answered
        assert found.summary.claims[0].text.startswith(NO_ANSWER) != answered
        assert verdict["judgedBy"] == ("words" if name == "server" else "models")


def test_a_match_by_meaning_and_one_by_identifier(english_server):
    store = english_server.create_store(NOTES)
    puppy = explain_hit(by_id(search(english_server, store, "bringing a puppy to work"))["dogs"])
    assert (puppy["matchedTerms"], puppy["keywordScore"]) == ([], None)
    assert puppy["vectorScore"] >= 0.6
    part = explain_hit(by_id(search(english_server, store, "where is XK-4471"))["part"])
    assert part["exactIdentifier"] and part["keywordScore"] > 0
    assert {"term": '"xk 4471"'} in part["matchedTerms"]


@pytest.mark.slow
def test_the_command_prints_the_same_figures_as_text_and_json(tmp_path):
    (tmp_path / "a.txt").write_text("Dogs are welcome.")
    printed = run("search", "dog", "--index", "a.txt", "--explain", cwd=tmp_path).stdout
    response = json.loads(run("search", "dog", "--explain", "--json", cwd=tmp_path).stdout)
    assert re.search(r"Verdict: answered\. .* is 1\.000, and the threshold 0\.55", printed)
    assert response["explanation"]["verdicts"][0]["answered"]
    assert f"keyword {response['results'][0]['explanation']['keywordScore']:.3f}, vector none" in printed
