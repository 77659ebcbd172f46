import pytest

from citewell_indexer.errors import UnreadableError
from citewell_indexer.parsers.mhtml import parse

EXPORT = """Subject: Exported From Wiki
MIME-Version: 1.0
Content-Type: multipart/related; boundary="next"; start="<page>"

--next
Content-Type: text/html

<p>An advertisement
--next
Content-Type: text/html; charset=UTF-8
Content-Transfer-Encoding: quoted-printable
Content-ID: <page>

<title>Leave</title><nav>Home</nav><h1 class=3D"top">Cong=C3=A9s</h1><p>Twenty-fi=
ve days.
--next
Content-Type: text/css

p { color: red }
--next--
"""


@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_only_the_main_page_is_read(outline, line_end):
    parsed = parse(EXPORT.replace("\n", line_end).encode())
    assert outline(parsed) == [("heading", "Congés"), ("paragraph", "Twenty-five days.")]
    assert parsed.title == "Leave"


def test_the_main_page_is_the_first_unless_another_is_named():
    assert parse(EXPORT.replace('; start="<page>"', "").encode()).text == "An advertisement"


def test_other_content_is_refused():
    with pytest.raises(UnreadableError, match="holds no page"):
        parse(b"Just a note.")
