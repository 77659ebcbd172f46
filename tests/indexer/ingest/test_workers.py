"""A parser is made to misbehave by a sitecustomize module, which each worker imports as it starts."""

import pytest

from citewell.access.callers import OPERATOR
from citewell.app.documents.crud import list_documents
from tests.helpers.drive import Drive
from tests.helpers.harness import install

pytestmark = pytest.mark.slow

FAULTS = """
import os, time
from citewell_indexer.parsers import plain

sound = plain.parse

def parse(data, options):
    if data == b"crash":
        os.abort()
    if data == b"raise":
        raise KeyError("surprise")
    if data in (b"hang", b"grow"):
        held = b"x" * (700_000_000 if data == b"grow" else 1)
        time.sleep(600)
    print("chatter")
    return sound(data, options)

plain.parse = parse
"""
RECORD_FAULT = """
import os
from citewell_indexer.ingest.pool import worker

sound = worker.prepare_all
worker.prepare_all = lambda records, *rest, **named: (
    os.abort() if any(record.id == "crash" for record in records) else sound(records, *rest, **named)
)
"""


@pytest.mark.parametrize(
    ("fault", "settings", "cause"),
    [
        ("crash", {}, "crashed"),
        ("raise", {}, "KeyError"),
        ("hang", {"parse_seconds": 12}, "CITEWELL_PARSE_SECONDS"),
        ("grow", {"parse_memory_mb": 600}, "CITEWELL_PARSE_MEMORY_MB"),
        ("large" * 300_000, {"max_file_mb": 1}, "CITEWELL_MAX_FILE_MB"),
    ],
    ids=lambda value: str(value)[:5],
)
def test_a_file_that_brings_its_parser_down_costs_only_itself(tmp_path, monkeypatch, fault, settings, cause):
    (tmp_path / "sitecustomize.py").write_text(FAULTS)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with install(tmp_path / "data", own_workers=True, **settings) as installation:
        drive = Drive(installation, tmp_path / "drive")
        for name, text in {"a.txt": "Text.", "b.txt": fault, "c.txt": "Text."}.items():
            drive.write(name, text)
        assert drive.index() == "2 added, 1 failed"
        (failure,) = drive.report.failures
        assert failure.name.endswith("b.txt")
        assert cause in failure.text


def test_a_record_that_brings_its_parser_down_costs_only_itself(tmp_path, monkeypatch):
    (tmp_path / "sitecustomize.py").write_text(RECORD_FAULT)
    monkeypatch.setenv("PYTHONPATH", str(tmp_path))
    with install(tmp_path / "data", own_workers=True) as installation:
        drive = Drive(installation, tmp_path / "drive")
        drive.write("all.csv", "id,text\n" + "".join(f"{id},Text.\n" for id in [*"abcde", "crash", "f"]))
        assert drive.index(data_schema="csv", id_field="id") == "6 added, 1 failed"
        assert sorted(
            document.id for document in list_documents(installation, OPERATOR, "default", "", 9)
        ) == [*"abcdef"]
