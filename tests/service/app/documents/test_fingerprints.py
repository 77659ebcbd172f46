"""GetPassage, given the fingerprint of a citation."""

import pytest

from citewell.access.callers import OPERATOR
from citewell.app.documents.context import get_excerpt
from citewell.app.documents.fingerprints import fingerprint
from citewell_indexer.errors import InvalidArgumentError
from citewell_indexer.text.spans import Span
from tests.helpers.harness import branch, markdown

TABLE = "| City | Limit |\n|---|---|\n| Bern | 9 |\n| Zug | 12 |\n"
ROW = "Zug | 12"


@pytest.fixture
def cited(server):
    """Cites the row, edits the document, and gives what the citation then opens."""
    store = server.create_store({"a": TABLE, "b": TABLE})

    def read(document_id, span, given=""):
        store_id = store.rpartition("/")[2]
        return get_excerpt(server.installation, OPERATOR, store_id, document_id, span, 5, given)

    def opened(text, document_id="a", given=None):
        whole = read("a", Span(0, 100))
        span = Span(start := whole.text.index(ROW), start + len(ROW))
        given = given or fingerprint(server.installation.fingerprint_secret, whole.document, ROW)
        server.call("UpdateDocument", document={"name": f"{branch(store)}/documents/a", **markdown(text)})
        return read(document_id, span, given)

    return opened


@pytest.mark.parametrize(
    ("edited", "text", "has_changed"),
    [
        (TABLE, ROW, False),
        (TABLE + "| Chur | 7 |\n", ROW, True),
        (TABLE.replace("| Bern | 9 |\n", ""), ROW, True),
        (TABLE.replace("12", "120"), "", True),
        (TABLE.replace("12", "12.5"), "", True),
        (TABLE.replace("Zug", "AltZug"), "", True),
        ("Gone.", "", True),
    ],
)
def test_the_words_are_found_whole_or_not_at_all(cited, edited, text, has_changed):
    excerpt = cited(edited)
    assert (excerpt.text, excerpt.has_changed, excerpt.is_lost) == (text, has_changed, not text)


def test_the_same_words_in_another_document_have_another_fingerprint(cited):
    assert cited(TABLE, "b").is_lost


def test_a_fingerprint_that_was_cut_is_refused(cited):
    with pytest.raises(InvalidArgumentError, match="fingerprint"):
        cited(TABLE, given="abc")
