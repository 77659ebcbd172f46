"""Real files from other projects, which are kept outside the repository, against what they must give."""

import json
import os
import unicodedata
from pathlib import Path

import pytest

from citewell_indexer.parsers import mime_type_of, ocr, parse
from citewell_indexer.parsers.parsed import Options

pytestmark = pytest.mark.model

DATA = os.environ.get("EVALUATION_DATA")
FOLDER = Path(DATA or "", "documents")
EXPECTED = json.loads((FOLDER / "expected.json").read_text(encoding="utf-8"))["files"] if DATA else {}


def comparable(text):
    letters = unicodedata.normalize("NFKC", text)
    return " ".join("".join(letter for letter in letters if unicodedata.category(letter) != "Cf").split())


@pytest.mark.skipif(not DATA, reason="EVALUATION_DATA does not name a folder with documents")
@pytest.mark.parametrize("name", EXPECTED or ["all"])
def test_a_real_file(name, outline):
    expected = EXPECTED[name]
    if expected.get("needs_ocr") and not ocr.is_installed():
        pytest.skip("the ocr extra is not installed")
    options = Options(passwords=(expected["password"],) if "password" in expected else ())
    parsed = parse((FOLDER / name).read_bytes(), mime_type_of(name), options)
    text = comparable(parsed.text)
    for phrase in expected["must_contain"]:
        assert comparable(phrase) in text
    for phrase in expected.get("boilerplate", []):
        assert comparable(phrase) not in text
    for phrase in expected.get("in_header_or_footer", []):
        assert text.count(comparable(phrase)) <= 1
    rows = [comparable(block) for kind, block in outline(parsed) if kind == "table_row"]
    if cells := expected.get("same_row"):
        assert any(all(comparable(cell) in row for cell in cells) for row in rows)
