import base64
import io
import zipfile

import pytest
import pyzipper

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.archive import members, parse
from citewell_indexer.parsers.parsed import Options

# From `zip -P open a.zip a.txt`, since Python cannot write the traditional encryption.
TRADITIONAL = base64.b64decode(
    "UEsDBAoACQAAACcLml3EqotGEwAAAAcAAAAFAAAAYS50eHQOfuuaG6NARYkeNZnjP9FhDIszUEsHCMSqi0YTAAAABwAAAFBL"
    "AQIeAwoACQAAACcLml3EqotGEwAAAAcAAAAFAAAAAAAAAAEAAACkgQAAAABhLnR4dFBLBQYAAAAAAQABADMAAABGAAAAAAA="
)


def packed(files, method=zipfile.ZIP_DEFLATED):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", method) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


def with_aes():
    buffer = io.BytesIO()
    with pyzipper.AESZipFile(buffer, "w", zipfile.ZIP_DEFLATED, encryption=pyzipper.WZ_AES) as archive:
        archive.setpassword(b"open")
        archive.writestr("a.txt", "Locked.")
    return buffer.getvalue()


def test_only_visible_files_are_members():
    hidden = ["hr/", "hr/.DS_Store", ".git/config", "hr/~$leave.docx", "__MACOSX/hr/a.txt", "hr/Thumbs.db"]
    data = packed(dict.fromkeys([*hidden, "hr/Congés.txt", "it\\vpn.txt", "./a.txt", "/../b.txt"], b""))
    assert [name for name, _ in members(data)] == ["hr/Congés.txt", "it/vpn.txt", "a.txt", "b.txt"]


@pytest.mark.parametrize(
    ("name", "encoding"),
    [
        ("Büro/Verträge.txt", "utf-8"),
        ("Büro/Verträge.txt", "cp850"),
        ("café.txt", "cp437"),
        ("Отчёт за год.txt", "cp866"),
        ("予定表のお知らせ.txt", "cp932"),
    ],
)
def test_names_that_do_not_state_their_encoding(name, encoding):
    raw = name.encode(encoding)
    data = packed({"#" * len(raw): b"x"}).replace(b"#" * len(raw), raw)
    assert dict(members(data)) == {name: b"x"}


def test_inner_archives_are_unpacked():
    found = dict(members(packed({"old.ZIP": packed({"a.txt": "A"}), "bad.zip": "PK", "b.txt": "B"})))
    assert "damaged" in str(found.pop("bad.zip"))
    assert found == {"old.ZIP/a.txt": b"A", "b.txt": b"B"}


@pytest.mark.parametrize("data", [TRADITIONAL, with_aes()], ids=["traditional", "aes"])
def test_passwords(data):
    assert dict(members(data, Options(passwords=("", "wrong", "open")))) == {"a.txt": b"Locked."}
    for passwords in ((), ("wrong",)):
        assert "--password" in str(dict(members(data, Options(passwords)))["a.txt"])


def test_a_damaged_file_costs_that_file_only():
    data = packed({"a.txt": "first", "b.txt": "second"}, zipfile.ZIP_STORED)
    found = dict(members(data.replace(b"first", b"frist")))
    assert "damaged" in str(found["a.txt"])
    assert found["b.txt"] == b"second"


def test_an_unsupported_method_is_named_as_the_cause():
    data = bytearray(packed({"a.txt": "text"}))
    data[data.index(b"PK\1\2") + 10] = 9  # Deflate64.
    assert "Deflate" in str(dict(members(bytes(data)))["a.txt"])


def test_inner_archives_count_towards_the_size_limit():
    inner = packed({"a.txt": "a" * 6000})
    data = packed({"one.zip": inner, "two.zip": inner})
    assert len(list(members(data, Options(max_unpacked_bytes=13_000)))) == 2
    for read in (members, parse):
        with pytest.raises(UnreadableError, match="limit of 10,000 bytes"):
            read(data, Options(max_unpacked_bytes=10_000))


def test_nesting_is_limited():
    data = packed({"a.zip": packed({"b.zip": packed({"c.txt": "C"})})})
    assert dict(members(data, Options(nesting=3))) == {"a.zip/b.zip/c.txt": b"C"}
    with pytest.raises(UnreadableError, match="inside each other"):
        members(data, Options(nesting=2))


@pytest.mark.parametrize(("data", "cause"), [(b"", "not a ZIP"), (packed({"a": "a"})[:-30], "damaged")])
def test_unreadable_archives(data, cause):
    with pytest.raises(UnreadableError, match=cause):
        members(data)


def test_files_are_folded_into_one_text(outline):
    parsed = parse(packed({"leave.md": "# Leave\n\n- 25 days", "setup.exe": "MZ", "a.txt": "\n Hello.\n"}))
    assert outline(parsed) == [
        ("heading", "leave.md"),
        ("heading", "Leave"),
        ("list_item", "25 days"),
        ("heading", "setup.exe"),
        ("heading", "a.txt"),
        ("paragraph", "Hello."),
    ]
    assert [block.level for block in parsed.blocks[:2]] == [1, 2]
    (note,) = parsed.notes
    assert note.startswith("'setup.exe' was not read.")
