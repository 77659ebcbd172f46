"""Mailboxes, wiki dumps and Slack exports give many documents each, and some files give none."""

import bz2
import gzip
import json
from email.message import EmailMessage
from functools import partial

import pytest

from citewell.access.callers import OPERATOR
from citewell.app.documents.originals import get_original
from citewell.app.documents.uploads import upload_file
from citewell_indexer.domain.documents import Content, Submission
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.ingest import files
from citewell_indexer.ingest.report import Outcome
from citewell_indexer.parsers import parse
from tests.helpers.drive import packed

KEY = "-----BEGIN RSA " + "PRIVATE KEY-----\n" + "Ab9/" * 16 + "\n"
START = 1741942800  # 2025-03-14 09:00 UTC.
DUMP = b"""<mediawiki xmlns="http://www.mediawiki.org/xml/export-0.11/">
<siteinfo><base>https://wiki.example/wiki/Main_Page</base></siteinfo>
<page><title>Yard/Crane tests</title><ns>0</ns>
<revision><timestamp>2025-03-01T00:00:00Z</timestamp><text>Tested every '''spring'''.</text></revision>
<revision><timestamp>2020-03-01T00:00:00Z</timestamp><text>Tested every autumn.</text></revision></page>
<page><title>Crane</title><ns>0</ns><redirect title="Yard"/><revision><text>#REDIRECT</text></revision></page>
<page><title>Talk:Yard</title><ns>1</ns><revision><text>Why spring?</text></revision></page>
<page><title>Gate</title><ns>0</ns><revision><text>Opens at six.</text></revision></page>
</mediawiki>"""


def message(subject, body, headers=""):
    return f"From a@example.com Mon Mar  3 09:00:00 2025\nSubject: {subject}\n{headers}\n{body}\n\n"


def said(seconds, user, text, **more):
    return {"ts": f"{START + seconds}.000100", "user": user, "text": text, **more}


THREAD = f"{START}.000100"
SLACK = {
    name: json.dumps(content)
    for name, content in {
        "users.json": [{"id": "U01", "profile": {"real_name": "Ana Ruiz"}}, {"id": "U02", "name": "bo"}],
        "channels.json": [{"id": "C01", "name": "yard"}],
        "groups.json": [{"id": "G01", "name": "layoffs"}],
        "yard/2025-03-14.json": [
            said(0, "U01", "When is the crane tested, <@U02>?", thread_ts=THREAD),
            said(5, "U02", "<@U02> has joined the channel", subtype="channel_join"),
            said(60, "U02", "Lunch is in <#C01> &amp; <https://example.com|online>, for &lt;b&gt;."),
        ],
        "yard/2025-03-15.json": [said(86400, "U02", "In week ~9~ *12*.", thread_ts=THREAD)],
        "layoffs/2025-03-14.json": [said(0, "U01", "Confidential plans.")],
        "D01/2025-03-14.json": [said(0, "U01", "Confidential gossip.")],
    }.items()
}


def text_of(drive, title):
    document, data, _ = get_original(drive.installation, OPERATOR, "default", drive.documents()[title].id)
    return parse(data, document.mime_type).text


def skipped(drive):
    entries = (entry for entry in drive.report.entries if entry.outcome is Outcome.SKIPPED)
    return sorted(entry.name.rpartition("/")[2] for entry in entries)


def test_each_message_of_a_mailbox_is_a_document_that_keeps_its_id(drive):
    crane = message("Crane", "Tested yearly.\n>From March.\n\nFrom now on at 10:30.\nNo: later.")
    spam = message("Prize", "Won.", "X-Gmail-Labels: Spam,Unread\n")
    drive.write("yard.mbox", message("Gate", "Opens at six.") + crane + spam)
    drive.write("takeout.zip", packed({"Mail/all.mbox": message("Fence", "Painted.").replace("\n", "\r\n")}))
    assert drive.index() == "3 added"
    assert text_of(drive, "Crane").endswith("yearly.\nFrom March.\n\nFrom now on at 10:30.\nNo: later.")
    assert text_of(drive, "Fence") == "Fence\n\nPainted."
    drive.write("yard.mbox", crane + message("Lamp", "Mended."))
    assert drive.index() == "1 added, 2 unchanged, 1 removed"


@pytest.mark.parametrize(
    ("name", "pack"), [("a.xml", bytes), ("a.xml.gz", gzip.compress), ("a.xml.bz2", bz2.compress)]
)
def test_each_page_of_a_dump_is_a_document_of_its_latest_revision(drive, name, pack):
    drive.write(name, pack(DUMP))
    assert drive.index() == "2 added"
    assert text_of(drive, "Yard/Crane tests") == "Yard/Crane tests\n\nTested every spring."
    assert drive.documents()["Yard/Crane tests"].link == "https://wiki.example/wiki/Yard/Crane_tests"
    drive.write(name, pack(DUMP[:-60]))
    assert "1 failed" in drive.index()
    assert drive.find("six") == ["Gate"]


@pytest.mark.parametrize("form", ["zip", "folder", "each folder"])
def test_a_slack_export_gives_its_public_threads(drive, form):
    for name, content in ({"export.zip": packed(SLACK)} if form == "zip" else SLACK).items():
        drive.write(name, content)
    drive.index(*(["yard", "layoffs", "D01"] if form == "each folder" else []))
    thread = "#yard: When is the crane tested, @bo?"
    assert sorted(drive.documents()) == ["#yard: 2025-03-14", thread]
    assert text_of(drive, thread).split("\n\n") == [
        "Ana Ruiz (2025-03-14 09:00 UTC): When is the crane tested, @bo?",
        "bo (2025-03-15 09:00 UTC): In week 12.",
    ]
    assert text_of(drive, "#yard: 2025-03-14").endswith("UTC): Lunch is in #yard & online, for <b>.")
    assert {"layoffs", "D01"} <= set(skipped(drive))


def test_an_access_map_can_name_a_channel(drive):
    for name, content in SLACK.items():
        drive.write(name, content)
    drive.set_map({"": "everyone", "yard": "group:yard"})
    assert drive.index().startswith("2 added")
    assert (drive.readable_by(), len(drive.readable_by("group:yard"))) == ([], 2)


def test_a_channel_that_turns_private_is_removed_and_a_damaged_list_opens_nothing(drive):
    for name, content in SLACK.items():
        drive.write(name, content)
    drive.index(prune=False)
    drive.write("channels.json", "[{")
    drive.index()
    assert (len(drive.report.failures), len(drive.documents())) == (3, 2)
    drive.write("channels.json", "[]")
    drive.index()
    assert not drive.documents()


def test_secrets_and_installed_code_are_named_and_not_indexed(drive):
    unwanted = {
        ".env": "A=hunter22",
        "deploy": KEY,
        "node_modules/a/README.md": "hunter22",
        "tool": b"\0" * 9,
    }
    for name, content in {**unwanted, "README": "Read me.", "a.zip": packed(unwanted)}.items():
        drive.write(name, content)
    assert drive.index() == "1 added, 8 skipped"
    assert skipped(drive) == sorted([".env", "deploy", "node_modules", "tool"] * 2)


def test_secrets_stay_out_of_mail_and_of_an_uploaded_archive():
    mail = EmailMessage()
    mail["Subject"] = "Access"
    mail.add_attachment("db: hunter22", filename="secrets.yaml")
    mail.add_attachment(packed({**SLACK, ".env": "A=hunter22"}), "application", "zip", filename="a.zip")
    parsed = parse(bytes(mail), "message/rfc822")
    assert "week 12" in parsed.text
    assert (
        "hunter22" not in parsed.text and "Confidential" not in parsed.text and "layoffs" not in parsed.text
    )
    assert sum("hold secrets" in note for note in parsed.notes) == 2


def test_an_uploaded_mailbox_numbers_its_messages():
    mailbox = b"From a@example.com Mon Mar  2 10:00:00 2026\nSubject: Rent\n\nIt is 900.\n"
    assert parse(mailbox, "application/mbox").text == "Message 1\n\nRent\n\nIt is 900."


def test_an_upload_is_told_by_its_start_and_may_not_be_a_file_of_secrets(drive):
    drive.write("a.txt", "Apples.")
    drive.index()
    upload = partial(upload_file, drive.installation, "default", warn=print)
    assert upload("README", Submission("", Content("", b"Read me."))).chunk_count == 1
    with pytest.raises(InvalidArgumentError, match="hold secrets"):
        upload(".env", Submission("", Content("", b"A=hunter22")))


def test_a_file_that_gains_a_key_is_removed(drive):
    drive.write("notes.txt", "Apples.")
    drive.index()
    drive.write("notes.txt", KEY)
    assert drive.index() == "1 removed, 1 skipped"


def test_a_marker_of_a_missing_share_is_no_document(drive):
    path = drive.write("a.txt", "Apples.")
    drive.index()
    path.rename(drive.path / "NOT_MOUNTED")
    assert drive.index() == "1 skipped, 1 failed"


def test_an_unchanged_file_is_not_opened_to_tell_its_type(drive, monkeypatch):
    drive.write("README", "Read me.")
    drive.write("a.xml", "<a>Apples.</a>")
    drive.index()
    monkeypatch.setattr(files, "head", None)
    assert drive.index() == "2 unchanged"
