import struct
from datetime import date, datetime

import pytest

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.outlook import parse

SUBJECT, SENT, SENDER, ADDRESS, TO = 0x0037, 0x0039, 0x0C1A, 0x0C1F, 0x0E04
BODY, RTF, HTML, CODE_PAGE = 0x1000, 0x1009, 0x1013, 0x3FDE
DATA, NAME, MIME_TYPE, CONTENT_ID = 0x3701, 0x3707, 0x370E, 0x3712
END, NONE = 0xFFFFFFFE, 0xFFFFFFFF


def storage(properties, header=32, attachments=()):
    """The streams and folders of a message or an attachment, by name (MS-OXMSG)."""
    entries = {f"__attach_version1.0_#{n:08X}": storage(a, 8) for n, a in enumerate(attachments)}
    table = bytes(header)
    for tag, value in properties.items():
        kind = {str: 0x1F, bytes: 0x102, dict: 0x0D, int: 0x03, datetime: 0x40}[type(value)]
        if isinstance(value, datetime):
            value = int((value - datetime(1601, 1, 1)).total_seconds()) * 10**7
        table += struct.pack("<HHIQ", kind, tag, 0, value if isinstance(value, int) else 0)
        if not isinstance(value, int):
            entries[f"__substg1.0_{tag:04X}{kind:04X}"] = value.encode("utf-16-le") if kind == 0x1F else value
    return entries | {"__properties_version1.0": table}


def compound_file(root):
    """As much of MS-CFB as a few small streams need. No library writes it."""
    entries, small, links = [], bytearray(), []

    def add(name, content):
        entry = {"name": name, "kind": 1, "sibling": NONE, "child": NONE, "start": END, "size": 0}
        entries.append(entry)
        if isinstance(content, dict):
            for child in content.items():
                at = len(entries)
                add(*child)["sibling"], entry["child"] = entry["child"], at
        else:
            entry.update(kind=2, start=len(links), size=len(content))
            count = -(-len(content) // 64)
            links.extend([*range(len(links) + 1, len(links) + count), END])
            small.extend(content.ljust(64 * count, b"\0"))
        return entry

    add("Root Entry", root).update(kind=5, start=3, size=len(small))
    directory = b"".join(
        struct.pack(
            "<64sHBB3I36xIQ",
            *(e["name"].encode("utf-16-le"), 2 * len(e["name"]) + 2, e["kind"], 1, NONE),
            *(e["sibling"], e["child"], e["start"], e["size"]),
        )
        for e in entries
    )
    header = bytes.fromhex("d0cf11e0a1b11ae1") + struct.pack(
        "<16x5H6x10I", 62, 4, 0xFFFE, 12, 6, 1, 1, 1, 0, 4096, 2, 1, END, 0, 0
    )
    tables = [struct.pack(f"<{len(t)}I", *t).ljust(4096, b"\xff") for t in ([END - 1, END, END, END], links)]
    sectors = [header.ljust(512, b"\xff"), tables[0], directory, tables[1], small]
    return b"".join(sector.ljust(4096, b"\0") for sector in sectors)


def read(properties, *attachments):
    return parse(compound_file(storage(properties, attachments=attachments)))


def test_a_message():
    parsed = read(
        {
            SUBJECT: "Congés\0",
            SENDER: "HR",
            ADDRESS: "/O=FIRM/CN=HR",
            TO: "All staff",
            BODY: "One.\r\n\r\nTwo.",
        }
        | {SENT: datetime(2024, 3, 5, 12)}
    )
    assert (parsed.title, parsed.author, parsed.date) == ("Congés", "HR", date(2024, 3, 5))
    assert parsed.text == "Congés\n\nFrom: HR\nTo: All staff\nDate: 2024-03-05\n\nOne.\n\nTwo."


def test_html_is_preferred_and_read_in_its_code_page():
    markup = "<table><tr><td>Осло<td>200</table>".encode("cp1251")
    assert read({BODY: "Осло 200", HTML: markup, CODE_PAGE: 1251}).text == "Осло | 200"


def test_attachments():
    parsed = read(
        {SUBJECT: "Leave"},
        {NAME: "rules.txt", DATA: b"25 days."},
        {NAME: "Question", DATA: storage({SUBJECT: "How many?", BODY: "Please say."}, 24)},
        {NAME: "logo.png", MIME_TYPE: "image/png", CONTENT_ID: "logo", DATA: b"PNG"},
        {NAME: "linked.docx"},
    )
    sections = ["Leave", "rules.txt", "25 days.", "Question", "How many?", "Please say.", "linked.docx"]
    assert parsed.text.split("\n\n") == sections
    (note,) = parsed.notes
    assert note.startswith("'linked.docx' was not read.")


def test_a_body_that_is_only_rich_text_is_noted():
    assert "rich text" in read({SUBJECT: "Leave", RTF: b"LZFu"}).notes[0]


@pytest.mark.parametrize(
    "data",
    [
        b"",
        b"Subject: Leave",
        compound_file({"Workbook": b"1"}),
        compound_file(storage({SUBJECT: "A"}))[:5000],
    ],
    ids=["empty", "text", "spreadsheet", "cut short"],
)
def test_other_content_is_refused(data):
    with pytest.raises(UnreadableError, match="not an Outlook message"):
        parse(data)
