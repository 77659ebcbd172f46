import shutil

import pytest

from citewell.app.admin.data_stores import get_data_store
from citewell.app.admin.status import store_status
from citewell.app.documents.indexing import RunContext, index_paths, locator_for, syncing
from citewell_indexer.connectors.files.connector import FilesConnector
from citewell_indexer.connectors.files.options import Scopes
from citewell_indexer.connectors.files.roots import roots_of
from citewell_indexer.connectors.files.saving import IndexRequest, unsaved
from citewell_indexer.connectors.run import Mode, run
from citewell_indexer.errors import CancelledError
from tests.helpers.drive import lines, zipped

A, GONE = {"id": "a", "title": "a"}, {"id": "gone", "title": "gone"}


def fill(drive, *names):
    for name in names:
        drive.write(name, "Text.")


def import_all(drive):
    roots, store = roots_of([str(drive.path)]), get_data_store(drive.installation, "default")
    scopes, locator = Scopes(unsaved(roots, "content", ""), "content"), locator_for(drive.installation, ())
    with syncing(drive.installation, store, RunContext(print)) as sync:
        run(sync, FilesConnector(roots, scopes, locator, 1000), Mode.FULL)
    drive.report = sync.report
    return str(sync.report)


def point(link, target):
    link.unlink(missing_ok=True)
    link.symlink_to(target)


@pytest.mark.parametrize(
    ("schema", "name", "before", "after"),
    [
        ("custom", "a.jsonl", lines(A, GONE), lines(A)),
        ("content", "a.zip", zipped(a="A.", gone="Gone."), zipped(a="A.")),
    ],
    ids=["records", "archive"],
)
def test_a_removal_that_was_cut_short_is_made_up_for(drive, schema, name, before, after):
    drive.write(name, before)
    drive.index(data_schema=schema)
    drive.write(name, after)
    drive.write("z" + name, lines({"id": "z", "title": "z"}) if schema == "custom" else zipped(z="Z."))

    def stop_at_the_second_file(report):
        if report.files == 2:
            raise CancelledError("Stopped.")

    request = IndexRequest((str(drive.path),), schema)
    with pytest.raises(CancelledError):
        index_paths(drive.installation, "default", request, RunContext(print, stop_at_the_second_file))
    assert drive.index(data_schema=schema) == "1 added, 1 unchanged, 1 removed"
    assert sorted(drive.documents()) == ["a", "z"]


@pytest.mark.parametrize("left", ["NOT_MOUNTED", "a.txt.metadata.json"])
def test_a_file_that_cannot_be_read_does_not_make_a_source_reachable(drive, left):
    fill(drive, "a.txt")
    drive.index()
    (drive.path / "a.txt").rename(drive.path / left)
    assert drive.index() == "1 skipped, 1 failed"
    assert "Nothing was removed" in drive.report.failures[0].text


def test_the_wrong_data_schema_removes_nothing(drive):
    drive.write("r.jsonl", lines(A))
    drive.index(data_schema="custom")
    assert drive.index(data_schema="csv") == "1 skipped, 1 failed"
    assert "data schema csv" in drive.report.failures[0].text
    assert drive.index("r.jsonl", data_schema="csv") == "1 failed"
    drive.write("s.csv", "id,title\nb,b\n")
    assert drive.index(data_schema="csv") == "1 added, 1 skipped"


@pytest.mark.parametrize("by", ["index", "a full import"])
def test_a_subfolder_that_is_suddenly_empty_is_spared_unless_it_held_little(drive, by):
    def prune():
        return drive.index() if by == "index" else import_all(drive)

    fill(drive, "a.txt", "share/b.txt", "share/c.txt", "share/deep/d.txt", "few/e.txt", "few/f.txt")
    drive.index()
    for name in ("share", "few"):
        shutil.rmtree(drive.path / name)
        (drive.path / name).mkdir()
    assert prune() == "1 unchanged, 2 removed, 1 failed"
    (failure,) = drive.report.failures
    assert failure.name.endswith("/share")
    assert "remove the folder" in failure.text
    (drive.path / "share").rmdir()
    assert prune() == "1 unchanged, 3 removed"


@pytest.mark.parametrize(("pattern", "skipped"), [("", ", 1 skipped"), ("/*.txt", "")])
def test_what_lies_under_a_skipped_link_is_spared(drive, tmp_path, pattern, skipped):
    fill(drive, "a.txt", "hr/b.txt")
    source = drive.path.as_uri() + pattern
    drive.index(source)
    point(drive.path / "hr", (drive.path / "hr").rename(tmp_path / "moved"))
    assert drive.index(source) == f"1 unchanged{skipped}"
    assert "are kept" in drive.report.entries[-1].text
    shutil.rmtree(tmp_path / "moved")
    assert drive.index(source) == f"1 unchanged{skipped}, 1 failed"
    (drive.path / "hr").unlink()
    assert drive.index(source) == "1 unchanged, 1 removed"


@pytest.mark.parametrize(
    ("schema", "name", "full", "empty"),
    [
        ("custom", "r.jsonl", lines(A), ""),
        ("csv", "r.csv", "id,title\na,a\n", "id,title\n"),
        ("content", "r.zip", zipped(a="A."), zipped()),
    ],
    ids=["lines", "csv", "archive"],
)
def test_an_emptied_export_fails_on_every_run_and_keeps_its_documents(drive, schema, name, full, empty):
    drive.write(name, full)
    drive.index(data_schema=schema)
    drive.write(name, empty)
    assert [drive.index(data_schema=schema) for _ in range(2)] == ["1 failed"] * 2
    assert list(drive.documents()) == ["a"]


@pytest.mark.slow
@pytest.mark.parametrize("given", ["latest", "latest/docs", "latest/docs/a.txt"])
def test_a_link_that_moves_on_takes_its_documents_along(drive, given):
    fill(drive, "mon/docs/a.txt", "tue/docs/a.txt", "wed/docs/a.txt", "other/b.txt")
    (drive.path / "failed").mkdir()
    drive.index("other")
    point(drive.path / "latest", "mon")
    drive.index(given)
    point(drive.path / "latest", "tue")
    assert drive.index(given, prune=False) == "1 added"
    point(drive.path / "latest", "failed")
    drive.index(given, prune=True)
    assert "Nothing was removed" in drive.report.failures[-1].text
    point(drive.path / "latest", "wed")
    assert drive.index(given) == "1 added, 2 removed"
    assert drive.find("text") == ["a", "b"]
    assert store_status(drive.installation, "default", 10).failure_count == 0


def test_a_former_target_that_another_link_leads_to_is_kept(drive):
    fill(drive, "mon/a.txt", "tue/b.txt")
    for name in ("latest", "previous"):
        point(drive.path / name, "mon")
        drive.index(name)
    point(drive.path / "latest", "tue")
    assert drive.index("latest") == "1 added"


def test_a_mistyped_path_leaves_the_status_and_a_lost_one_stays(drive):
    fill(drive, "docs/a.txt", "share/b.txt")
    drive.index("share")
    shutil.rmtree(drive.path / "share")
    assert drive.index("docs", "dosc", "share") == "1 added, 3 failed"
    drive.index("docs")
    failures = store_status(drive.installation, "default", 10).failures
    assert {failure.name for failure in failures} == {(drive.path / "share").as_uri()}
