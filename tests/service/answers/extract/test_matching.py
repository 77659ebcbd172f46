"""Looking a page's texts up together finds what looking each up alone does."""

import random

import pytest

from citewell.answers.extract.matching import Matcher
from citewell.search.query import parse_query
from citewell_indexer.engines.embedded.engine import EmbeddedEngine

PIECES = [
    *("wi", "fi", "Wi-Fi", "WiFi", "retry", "Limit", "retryLimit", "log", "in", "login", "U.S.", "A.", "NET"),
    *("14", "March", "Mar", "2025", "25", "1", "000", "0042", "42", "+44", "20", "7946", "0958", "XK"),
    *(" ", " ", " ", "-", "_", ".", ",", "/", "(", ")", "\n", "\n\n", "’", "\u2010", "\u00a0"),
]


@pytest.mark.parametrize(
    "text",
    ["wifi retry limit", "wi-fi login USA .NET", "14 March 2025", "1,000 XK-0042 +44 20 7946 0958", "log in"],
)
def test_no_match_runs_from_one_text_into_the_next(text, tmp_path):
    query, chance = parse_query(text, EmbeddedEngine(tmp_path).snapshot()), random.Random(text)
    texts = ["".join(chance.choices(PIECES, k=chance.randint(1, 6))) for _ in range(1500)]
    together, alone = Matcher(query), Matcher(query)
    together.scan(texts)
    expected = {own: alone._marks(own, "en") for own in texts}
    assert any(expected.values())
    assert {own: together._marks(own, "en") for own in texts} == expected
