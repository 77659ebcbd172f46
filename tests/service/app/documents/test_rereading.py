"""What an earlier parser read is read again, and what is hidden is read only if that is asked for."""

import base64
import io
from dataclasses import replace
from email.message import EmailMessage

import pytest
import xlsxwriter
from sqlalchemy import update

from citewell.app.background import Scheduler
from citewell.app.documents.indexing import ensure_store
from citewell_indexer.domain.documents import Content, Origin, Submission
from citewell_indexer.ingest.prepare import prepare
from citewell_indexer.parsers import mime_type_of
from citewell_indexer.parsers.parsed import Options
from citewell_indexer.store import documents, tables
from tests.helpers.drive import lines, packed
from tests.helpers.harness import eventually

XLSX = mime_type_of("a.xlsx")


def workbook():
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as book:
        book.add_worksheet("Open").write("A1", "Canteen")
        book.add_worksheet("Pay").write("A1", "Bonus")
        book.worksheets()[1].hide()
    return file.getvalue()


def mail():
    message = EmailMessage()
    message.set_content("See the figures.")
    message.add_attachment(workbook(), "application", "octet-stream", filename="a.xlsx")
    return bytes(message)


def upload_as_0_1_did(installation, name, data, stored=None):
    store = ensure_store(installation, "default", print)
    content = Content(mime_type_of(name), data)
    submission = Submission(name, content, {"team": "hr"}, origin=Origin(name=name))
    _, count = installation.tokenizer(store.tokenizer, print)
    old = prepare(submission, store.config, count, Options(include_hidden=True))
    submission = replace(submission, content=replace(content, data=stored or data))
    with installation.database.write(store.id) as connection:
        documents.put(connection, store, [replace(old, parser_version="", submission=submission)])


@pytest.mark.parametrize("name", ["a.xlsx", "a.zip", "a.eml", "a.jsonl"])
def test_hidden_content_follows_the_option_and_the_version(drive, name):
    content = {"mime_type": XLSX, "raw_bytes": base64.b64encode(workbook()).decode()}
    files = workbook(), packed({"a.xlsx": workbook()}), mail(), lines({"id": "a", "content": content})
    drive.write(name, dict(zip(["a.xlsx", "a.zip", "a.eml", "a.jsonl"], files, strict=True))[name])
    options = {"data_schema": "document"} if name == "a.jsonl" else {}
    assert (drive.index(**options), drive.find("bonus"), len(drive.find("canteen"))) == ("1 added", [], 1)
    assert "What is hidden was left out: the sheet 'Pay'." in drive.report.entries[0].text
    assert (drive.index(include_hidden=True), len(drive.find("bonus"))) == ("1 updated", 1)
    assert (drive.index(), drive.report.entries) == ("1 unchanged", [])
    with drive.installation.database.write() as connection:  # As 0.1 left it.
        connection.execute(update(tables.documents).values(parser_version=""))
    assert (drive.index(include_hidden=False), drive.find("bonus")) == ("1 updated", [])


def test_the_next_run_reads_uploads_again_and_only_once(drive):
    upload_as_0_1_did(drive.installation, "pay.xlsx", workbook())
    upload_as_0_1_did(drive.installation, "same.md", b"Nothing is new.")
    upload_as_0_1_did(drive.installation, "torn.xlsx", workbook(), stored=workbook()[:900])
    drive.write("other.txt", "Any file.")
    before, warnings = drive.documents(), []
    assert drive.find("bonus") == ["pay", "torn"]
    for _ in range(2):
        drive.index(warn=warnings.append)
    after = drive.documents()
    assert (drive.find("bonus"), drive.find("canteen")) == (["torn"], ["pay", "torn"])
    assert (after["pay"].fields, after["same"].key) == ({"team": "hr"}, before["same"].key)
    assert [warning.partition(".xlsx' ")[2][:14] for warning in warnings[1:]] == ["keeps the text"]


def test_a_server_does_so_by_itself(drive):
    upload_as_0_1_did(drive.installation, "pay.xlsx", workbook())
    (scheduler := Scheduler(drive.installation)).start()
    try:
        eventually(lambda: drive.find("bonus") == [])
    finally:
        scheduler.stop()
    assert drive.find("canteen") == ["pay"]
