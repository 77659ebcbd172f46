"""`citewell pins` and `citewell synonyms`."""

import json
from functools import partial

import pytest

from tests.helpers.harness import run

pytestmark = pytest.mark.slow
PARKING = "Parking costs 4 euros a day."


@pytest.fixture
def citewell(tmp_path):
    (tmp_path / "drive").mkdir()
    (tmp_path / "drive/travel.md").write_text(
        f"# Travel\n\nTake the north gate. {PARKING} Bicycles are free."
    )
    command = partial(run, cwd=tmp_path)
    command("index", "drive")
    return command


def test_a_pin_is_served_flagged_confirmed_and_removed(citewell, tmp_path):
    question = "What do I pay for my car?"
    made = json.loads(
        citewell("pins", "add", question, "--source", "travel.md", "--quote", "4  euros", "--json").stdout
    )
    shown = citewell("search", "what do we pay for a car").stdout
    assert f"Pinned by an admin:\n{PARKING} [1]\n\n[1] Travel" in shown

    (tmp_path / "drive/travel.md").write_text(f"# Travel\n\n{PARKING} That ends in May.")
    citewell("index", "drive")
    assert "Pinned answers to check in default: 1." in citewell("status").stdout
    assert "Not served: a source has changed." in citewell("pins", "list").stdout
    assert "Not served" not in citewell("pins", "confirm", made["id"]).stdout
    changed = json.loads(citewell("pins", "set", made["id"], "--answer", "Four euros.", "--json").stdout)
    assert (changed["questions"], changed["answer"], len(changed["sources"])) == (
        [question],
        "Four euros.",
        1,
    )

    assert "Add --yes" in citewell("pins", "remove", made["id"], status=1).stderr
    citewell("pins", "remove", made["id"], "--yes")
    assert f"> {PARKING}" in citewell("pins", "add", "How much does parking cost?", "--current").stdout


def test_synonyms_act_at_once(citewell):
    group = citewell("synonyms", "add", "velo, push bike", "bicycle").stdout.split()[0]
    assert "[1] Travel" in citewell("search", "velo").stdout
    citewell("synonyms", "set", group, "cycle", "bicycle")
    listed = json.loads(citewell("synonyms", "list", "--json").stdout)
    assert listed == {"synonyms": [{"id": group, "terms": ["cycle", "bicycle"], "active": True}]}
    citewell("synonyms", "remove", group, "--yes")
    assert "2 to 100 different terms" in citewell("synonyms", "add", "velo", status=1).stderr
