from citewell_indexer import parsers
from tests.helpers.harness import EXAMPLES


def parse(path):
    return parsers.parse(path.read_bytes(), parsers.mime_type_of(path.name))


def test_every_example_is_read(outline):
    parsed = {path.name: parse(path) for path in EXAMPLES.iterdir()}
    assert all(outline(each) and not each.notes for each in parsed.values())
    assert {name: each.title for name, each in parsed.items()} == {
        "expenses.html": "Travel and expenses",
        "leave.pdf": "Leave policy",
        "remote-work.md": "Remote work",
        "security.md": "Information security",
    }


def test_the_leave_policy():
    parsed = parse(EXAMPLES / "leave.pdf")
    start = parsed.text.index("Full-time employees get 25 days of paid annual leave each year.")
    assert [block.page for block in parsed.blocks if block.start == start] == [2]
    assert "Four-day week | 4 | 20 | 4" in parsed.text
    assert "Staff handbook" not in parsed.text
