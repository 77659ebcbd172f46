import base64
import io
import zipfile
from datetime import date
from email.message import EmailMessage

import pytest
from fpdf import FPDF
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers import ocr
from citewell_indexer.parsers.mail import parse
from citewell_indexer.parsers.parsed import Options

BINARY = {"maintype": "application", "subtype": "octet-stream"}


def message(text="See below.", subject="Leave"):
    mail = EmailMessage()
    mail["Subject"] = subject
    mail.set_content(text)
    return mail


def png(width, height):
    buffer = io.BytesIO()
    Image.new("L", (width, height)).save(buffer, "PNG")
    return buffer.getvalue()


def test_the_opening(outline):
    mail = message("Voilà.", "Congés d’été")
    mail["From"] = '"Équipe, RH" <hr@example.com>'
    mail["To"] = "staff@example.com"
    mail["Date"] = "Tue, 05 Mar 2024 23:30:00 -0500"
    parsed = parse(bytes(mail))
    assert (parsed.title, parsed.author, parsed.date) == ("Congés d’été", "Équipe, RH", date(2024, 3, 5))
    assert [text.replace('"', "") for _, text in outline(parsed)] == [
        "Congés d’été",
        "From: Équipe, RH <hr@example.com>",
        "To: staff@example.com",
        "Date: 2024-03-05",
        "Voilà.",
    ]


def test_a_subject_is_enough():
    parsed = parse(b"Subject: Office closed\nDate: soon\n")
    assert (parsed.text, parsed.date) == ("Office closed", None)


@pytest.mark.parametrize(
    ("markup", "text"),
    [("<table><tr><td>Oslo<td>200 a night</table>", "Oslo | 200 a night"), ("<img>", "Oslo is 200 a night")],
)
def test_html_is_preferred_unless_it_says_far_less(markup, text):
    mail = message("Oslo is 200 a night")
    mail.add_alternative(markup, subtype="html")
    mail.add_alternative("BEGIN:VCALENDAR", subtype="calendar")
    assert parse(bytes(mail)).text == f"Leave\n\n{text}"


@pytest.mark.parametrize(
    ("stated", "real", "text"),
    [
        ("iso-8859-1", "cp1252", "It’s 15 €"),
        ("koi8-r", "koi8-r", "Отпуск"),
        ("iso-2022-jp", "iso-2022-jp", "休暇"),
        ("us-ascii", "utf-8", "Grüße aus Köln"),
        ("x-unknown", "utf-8", "Grüße aus Köln"),
    ],
)
def test_charsets(stated, real, text):
    assert parse(f"Content-Type: text/plain; charset={stated}\r\n\r\n{text}\r\n".encode(real)).text == text


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_message_saved_again_by_an_editor(encoding):
    assert parse("Subject: Leave\r\n\r\nAgreed.".encode(encoding)).text == "Leave\n\nAgreed."


def test_attachments_are_sections_that_keep_their_pages(outline):
    pdf, packed = FPDF(), io.BytesIO()
    pdf.set_font("Helvetica")
    for text in ("First page.", "Second page."):
        pdf.add_page()
        pdf.text(20, 100, text)
    with zipfile.ZipFile(packed, "w") as archive:
        archive.writestr("a.txt", "Packed.")
    mail = message()
    mail.add_attachment(bytes(pdf.output()), filename="Règles.PDF", **BINARY)
    mail.add_attachment(message("Earlier.", "Question"))
    mail.add_attachment(packed.getvalue(), maintype="application", subtype="zip")
    parsed = parse(bytes(mail))
    assert [
        (text, block.level, block.page)
        for (_, text), block in zip(outline(parsed), parsed.blocks, strict=True)
    ][2:] == [
        ("Règles.PDF", 1, None),
        ("First page.", 0, 1),
        ("Second page.", 0, 2),
        ("message.eml", 1, None),
        ("Question", 2, None),
        ("Earlier.", 0, None),
        ("attachment.zip", 1, None),
        ("a.txt", 2, None),
        ("Packed.", 0, None),
    ]


def test_a_forwarded_message_in_base64():
    inner = base64.b64encode(b"Subject: Question\n\nEarlier.")
    data = b"Content-Type: message/rfc822\nContent-Transfer-Encoding: base64\n\n" + inner
    assert parse(data).text == "message.eml\n\nQuestion\n\nEarlier."


def test_an_unreadable_attachment_is_a_note():
    mail = message()
    mail.add_attachment(b"%PDF-1.7", filename="broken.pdf", **BINARY)
    mail.add_attachment(b"MZ", filename="setup.exe", **BINARY)
    parsed = parse(bytes(mail))
    assert "See below." in parsed.text
    assert [note.split()[0] for note in parsed.notes] == ["'broken.pdf'", "'setup.exe'"]


def test_a_logo_is_ignored_and_a_pasted_screenshot_is_not(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    mail = message()
    for name, size in (("logo.png", (600, 90)), ("screen.png", (800, 600))):
        mail.add_attachment(png(*size), "image", "png", filename=name, disposition="inline")
    mail.add_attachment(b"0", "application", "pkcs7-signature", filename="smime.p7s")
    parsed = parse(bytes(mail))
    assert parsed.text == "Leave\n\nSee below.\n\nscreen.png"
    assert len(parsed.notes) == 1


def test_nesting_is_limited():
    outer, middle = message(), message("Middle.")
    middle.add_attachment(message("Innermost."))
    outer.add_attachment(middle)
    parsed = parse(bytes(outer), Options(nesting=2))
    assert "Middle." in parsed.text and "Innermost." not in parsed.text
    assert "inside each other" in parsed.notes[0]


def test_other_content_is_refused():
    with pytest.raises(UnreadableError, match="not an email"):
        parse(b"Just a note.")


@settings(derandomize=True, deadline=None)
@given(st.integers(0, 600), st.binary(max_size=8))
def test_damage_anywhere_is_read_or_reported(outline, at, junk):
    mail = message(subject="Congés")
    mail.add_attachment("Text.", filename="é.txt")
    mail.set_boundary("next")
    data = bytes(mail)
    try:
        assert outline(parse(data[:at] + junk + data[at:]))
    except UnreadableError as error:
        assert "email" in str(error)
