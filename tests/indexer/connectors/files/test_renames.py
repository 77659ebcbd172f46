"""What was excluded by name stays out when it is renamed or moved, until an admin includes it."""

import os

import pytest

from citewell.app.documents.sources import change_source
from citewell_indexer.connectors.files.saving import IndexRequest


@pytest.fixture
def drive(drive):
    drive.write("teams/hr/pay.txt", "Salaries.")
    drive.write("teams/it/vpn.txt", "Tunnels.")
    return drive


@pytest.mark.parametrize(
    ("pattern", "old", "new", "kept_out"),
    [
        ("hr", "teams/hr", "teams/People", "teams/People"),
        ("HR", "teams/hr", "People [*]", "People [[][*]]"),
        ("teams/hr", "teams", "units", "units/hr"),
        ("pay.txt", "teams/hr/pay.txt", "teams/it/pay2.txt", "teams/it/pay2.txt"),
    ],
)
def test_it_stays_out_until_it_is_included(drive, pattern, old, new, kept_out):
    drive.index(excluded=(pattern,))
    (drive.path / old).rename(drive.path / new)
    warnings = []
    for _ in range(2):
        drive.index(warn=warnings.append)
        assert (drive.find("salaries"), drive.find("tunnels")) == ([], ["vpn"])
    (warning,) = warnings
    assert "stays excluded" in warning and str(drive.path / kept_out) in warning
    drive.index(included=(str(drive.path / kept_out),))
    assert len(drive.find("salaries")) == 1


def test_it_is_followed_through_edits_and_a_second_rename_with_a_new_folder_in_its_place(drive):
    drive.index()
    change_source(drive.installation, IndexRequest((), excluded=("teams/hr",), name="drive"), print, None)
    drive.write("teams/hr/bonus.txt", "More salaries.")
    (drive.path / "teams/hr").rename(drive.path / "People")
    drive.write("teams/hr/new.txt", "New salaries.")
    drive.write("teams/it/People/staff.txt", "Tunnels.")
    drive.index()
    (drive.path / "People").rename(drive.path / "Talent")
    drive.index()
    assert (drive.find("salaries"), drive.find("tunnels")) == ([], ["staff", "vpn"])


def test_a_new_folder_is_read_even_if_it_has_the_inode_of_an_excluded_one(drive):
    drive.index(excluded=("hr",))
    (drive.path / "teams/hr").rename(reused := drive.path / "news")
    (reused / "pay.txt").unlink()
    drive.write("news/party.txt", "Cake.")
    os.utime(reused, (1, 1))
    drive.index()
    assert drive.find("cake") == ["party"]


@pytest.mark.parametrize("options", [{}, {"included": ("hr",)}])
def test_what_a_wildcard_or_a_lifted_exclusion_kept_out_is_read_once_it_is_renamed(drive, options):
    drive.index(excluded=options.get("included", ("h*",)))
    (drive.path / "teams/hr").rename(drive.path / "People")
    drive.index(**options)
    assert drive.find("salaries") == ["pay"]


def test_the_new_name_need_not_be_utf_8(drive):
    drive.index(excluded=("hr",))
    (drive.path / "teams/hr").rename(drive.path / os.fsdecode(b"Caf\xe9"))
    assert [drive.index(warn=len) for _ in range(2)] == ["1 unchanged"] * 2
