"""A slip in the spelling of a map's line opens nothing, also where no listing could show it."""

from dataclasses import replace

import pytest
from sqlalchemy import update

from citewell.app.admin.data_stores import get_data_store
from citewell.app.documents.access_maps import get_access_map, set_access_map
from citewell_indexer.connectors.files.access_files import read_access_map
from citewell_indexer.domain.acl import AccessMap, may_read
from citewell_indexer.store import access_maps
from citewell_indexer.store.tables import documents
from tests.helpers.drive import Drive
from tests.helpers.harness import index, install


@pytest.mark.parametrize(
    "line", ["gs://b/HUMAN resources", "GS://B/human resources/", "gs://b/human%20resources"]
)
def test_a_slip_in_a_path_in_a_bucket_still_closes_the_folder(tmp_path, line):
    with install(tmp_path / "data", uri_map=[f"gs://b={tmp_path / 'copy'}"]) as installation:
        drive = Drive(installation, tmp_path / "copy")
        drive.write("menu.txt", "Soup.")
        drive.write("human resources/pay.txt", "Ninety thousand.")
        drive.map_file.write_text(f"path,readers\ngs://b,everyone\n{line},group:hr\n")
        index(installation, "default", "gs://b", access=read_access_map(drive.map_file, print))
        assert [drive.readable_by(), drive.readable_by("group:hr")] == [["menu"], ["menu", "pay"]]


def test_a_slip_opens_nothing_and_gives_way_to_an_exact_line():
    rules = {
        "s3://b": ("group:it",),
        "s3://b/PUB": ("everyone",),
        "s3://b/HR": (),
        "s3://b/hr": ("everyone",),
    }
    readable = [
        may_read(AccessMap(rules).readers_of(f"s3://b/{name}/a"), frozenset(["everyone"]))
        for name in ("pub", "hr")
    ]
    assert readable == [False, True]


def test_a_folder_that_comes_later_in_another_case_is_closed(drive):
    drive.write("menu.txt", "Soup.")
    drive.set_map({".": "everyone", "HR": "group:hr"})
    drive.index()
    drive.write("hr/pay.txt", "Ninety thousand.")
    drive.index()
    assert [drive.readable_by(), drive.readable_by("group:hr")] == [["menu"], ["menu", "pay"]]


def test_a_map_with_no_file_is_applied_again_when_it_is_given(drive):
    drive.write("hr/pay.txt", "Ninety thousand.")
    drive.set_map({".": "everyone", "hr": "group:hr"})
    drive.index()
    installation = drive.installation
    store, access = get_data_store(installation, "default"), get_access_map(installation, "default")
    with installation.database.write(store.id) as connection:
        access_maps.put(connection, store, replace(access, file=""))
        connection.execute(update(documents).values(readers=[["everyone"]]))
    set_access_map(installation, store, access)
    assert drive.readable_by() == []
