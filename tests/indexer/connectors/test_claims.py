"""An id belongs to one file, and a deletion lasts."""

import pytest

from citewell.app.admin.accounts import read_audit_log
from citewell.app.documents.crud import create_document, delete_document, purge_documents, update_document
from citewell.app.documents.sources import source_states, undelete_documents
from citewell_indexer.domain.documents import Content, Submission
from tests.helpers.drive import zipped

CUSTOMERS, PRODUCTS = "id,title\n1,Ann\n2,Bob\n", "id,title\n1,Chair\n2,Desk\n3,Lamp\n"


@pytest.mark.parametrize(
    "runs", [[["customers.csv"], ["products.csv"]], [["customers.csv", "products.csv"]], [[]]]
)
def test_an_id_of_another_file_fails_that_record_and_names_both(drive, runs):
    drive.write("customers.csv", CUSTOMERS)
    drive.write("products.csv", PRODUCTS)
    for names in runs * 2:
        drive.index(*names, data_schema="csv")
    assert sorted(drive.documents()) == ["Ann", "Bob", "Lamp"]
    assert len(drive.report.failures) == 2
    assert all("customers.csv" in own.text and "products.csv" in own.text for own in drive.report.failures)


def test_a_file_that_sorts_first_cannot_take_an_id_but_a_record_may_move(drive):
    drive.write("z.csv", CUSTOMERS)
    drive.index(data_schema="csv")
    drive.write("a.csv", "id,title\n1,Chair\n")
    assert drive.index() == "2 unchanged, 1 failed"
    drive.write("z.csv", "id,title\n2,Bob\n")
    assert drive.index() == "1 updated, 1 unchanged"
    assert sorted(drive.documents()) == ["Bob", "Chair"]


def test_the_same_record_in_two_files_is_no_failure_and_outlives_either(drive):
    first = drive.write("a.csv", "title\nAnn\n")
    drive.write("b.csv", "title\nAnn\nBob\n")
    assert drive.index(data_schema="csv") == "2 added, 1 skipped"
    first.unlink()
    assert drive.index() == "2 unchanged"


def test_a_record_from_the_api_is_not_overwritten_and_an_edit_leaves_a_record_with_its_file(drive):
    drive.write("a.csv", CUSTOMERS)
    drive.index(data_schema="csv")
    create_document(drive.installation, "default", Submission("3", fields={"title": "Cleo"}), print)
    update_document(drive.installation, "default", Submission("1", fields={"title": "Anne"}), print)
    drive.write("a.csv", PRODUCTS)
    assert drive.index() == "2 updated, 1 failed"
    assert "through the API" in drive.report.failures[0].text


@pytest.mark.parametrize("prune", [None, False])
def test_an_edited_row_with_no_id_replaces_its_old_version(drive, prune):
    drive.write("a.csv", "title,price\nChair,10\nDesk,20\n")
    drive.index(data_schema="csv", prune=prune)
    drive.write("a.csv", "title,price\nChair,12\nDesk,20\n")
    assert drive.index() == "1 added, 1 unchanged, 1 removed"
    assert drive.documents()["Chair"].fields["price"] == 12


@pytest.mark.parametrize(("prune", "titles"), [(None, ["Anne"]), (False, ["Anne", "Bob"])])
def test_a_new_path_can_be_the_same_source(drive, prune, titles):
    drive.write("monday.csv", CUSTOMERS)
    drive.index("monday.csv", data_schema="csv", name="customers", prune=prune)
    drive.write("tuesday.csv", "id,title\n1,Anne\n")
    assert drive.index("tuesday.csv", name="customers").startswith("1 updated")
    assert sorted(drive.documents()) == titles


@pytest.mark.parametrize("after", ["a.csv", "a bad line", "a wrong type"])
def test_records_that_could_not_be_read_again_are_out_of_date(drive, after):
    drive.write("a.jsonl", '{"id": 1, "title": "Ann", "age": 3}\n{"id": 2, "title": "Bob"}\n')
    drive.index(data_schema="custom")
    first = {"a.csv": "[", "a bad line": '{"id": 1, "ti', "a wrong type": '{"id": 1, "age": "x"}'}[after]
    drive.write("a.jsonl", first + '\n{"id": 2, "title": "Bob"}\n')
    assert drive.index().endswith("1 failed")
    assert [own.out_of_date for own in drive.documents().values()] == [True, after == "a.csv"]


def test_a_deleted_file_stays_deleted_under_another_name_and_a_redacted_version_stays(drive):
    path = drive.write("a.txt", "Secret.")
    drive.write("b.zip", zipped(c="Cherries.", d="Dates."))
    drive.index()
    ids = {title: document.id for title, document in drive.documents().items()}
    delete_document(drive.installation, "default", ids["a"])
    purge_documents(drive.installation, "default", [ids["c"]], "", force=True)
    redacted = Submission(ids["a"], Content("text/plain", b"Redacted."), {"title": "redacted"})
    create_document(drive.installation, "default", redacted, print)
    assert drive.index() == "1 unchanged, 2 skipped"
    path.rename(path.with_name("e.txt"))
    drive.index()
    assert sorted(drive.documents()) == ["d", "redacted"]
    (state,) = source_states(drive.installation)
    assert sorted(own.uri.rpartition("/")[2] for own in state.deletions) == ["a.txt", "c.txt", "e.txt"]

    undelete_documents(drive.installation, "drive", [ids["c"]])
    drive.index()
    assert sorted(drive.documents()) == ["c", "d", "redacted"]
    assert "Undelete" in [event.action for event in read_audit_log(drive.installation)]


def test_a_deleted_file_that_is_edited_and_later_moved_stays_deleted(drive):
    drive.write("menu.txt", "Soup.")
    drive.write("old/pay.txt", "Ninety thousand.")
    drive.write("old/pack.zip", zipped(bonus="In March."))
    drive.index()
    for title in "pay", "bonus":
        delete_document(drive.installation, "default", drive.documents()[title].id)
    drive.write("old/pay.txt", "A hundred thousand.")
    drive.write("old/pack.zip", zipped(bonus="In September."))
    drive.index()
    (drive.path / "old").rename(drive.path / "new")
    drive.index()
    assert list(drive.documents()) == ["menu"]


def test_purging_everything_starts_afresh(drive):
    drive.write("a.txt", "Apples.")
    drive.index()
    purge_documents(drive.installation, "default", None, "", force=True)
    assert drive.index() == "1 added"
