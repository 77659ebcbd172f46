import io

import pytest
from PIL import Image, ImageDraw, ImageFont

from citewell_indexer.errors import MissingToolError, UnreadableError
from citewell_indexer.parsers import ocr
from citewell_indexer.parsers.image import parse

needs_ocr = pytest.mark.skipif(not ocr.is_installed(), reason="the ocr extra is not installed")
TEXT = "Visitors sign in at the front desk."


def picture(text=TEXT, background="white"):
    image = Image.new("RGBA", (600, 120), background)
    ImageDraw.Draw(image).text((30, 40), text, "black", ImageFont.load_default(28))
    return image


def saved(image, kind="PNG", **settings):
    buffer = io.BytesIO()
    image.save(buffer, kind, **settings)
    return buffer.getvalue()


@pytest.mark.model
@needs_ocr
def test_the_frames_of_a_tiff_are_pages_whichever_way_up(outline):
    rest = [picture(""), picture("Badges are worn at all times.").rotate(90, expand=True)]
    parsed = parse(saved(picture(), "TIFF", save_all=True, append_images=rest))
    assert outline(parsed) == [("paragraph", TEXT), ("paragraph", "Badges are worn at all times.")]
    assert [block.page for block in parsed.blocks] == [1, 3]


@pytest.mark.model
@needs_ocr
def test_a_photograph_is_read_as_it_is_shown():
    exif = Image.Exif()
    exif[0x0112] = 5  # Turned and mirrored, which recognition could not undo.
    stored = picture().convert("RGB").transpose(Image.Transpose.TRANSPOSE)
    assert parse(saved(stored, "JPEG", exif=exif)).text == TEXT


@pytest.mark.model
@needs_ocr
def test_a_transparent_background_is_white():
    assert parse(saved(picture(background=(0, 0, 0, 0)))).text == TEXT


@pytest.mark.model
@needs_ocr
def test_a_picture_with_no_text_is_empty():
    parsed = parse(saved(Image.new("RGB", (900, 1))))
    assert (parsed.text, parsed.notes) == ("", ())


@pytest.mark.model
@needs_ocr
def test_writing_that_is_not_recognised_is_noted():
    page = picture("")
    ImageDraw.Draw(page).line([(x, 50 + x * x % 23) for x in range(30, 570, 3)], "black", 2)
    (note,) = parse(saved(page)).notes
    assert "recognised on page 1" in note


def test_without_ocr_the_error_names_the_extra(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: False)
    with pytest.raises(MissingToolError, match=r"\[ocr\]"):
        parse(saved(picture()))


def test_damaged_and_huge_images_are_refused(monkeypatch):
    monkeypatch.setattr(ocr, "is_installed", lambda: True)
    for data in (b"", saved(picture())[:200]):
        with pytest.raises(UnreadableError, match="damaged"):
            parse(data)
    with pytest.raises(UnreadableError, match="pixels"):
        parse(saved(Image.new("1", (13_000, 13_000))))
