"""A backup goes from either database to either."""

import signal
import sqlite3
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing

import pytest

from citewell.app.admin.backups import back_up, restore
from citewell_indexer.errors import CitewellError, FailedPreconditionError, InvalidArgumentError
from tests.helpers import upgrade_sample
from tests.helpers.harness import eventually, install, markdown, readable_by, run
from tests.helpers.notes import find, put
from tests.helpers.servers.postgresql import new_database


@pytest.mark.slow
@pytest.mark.parametrize("target", ["sqlite", pytest.param("postgresql", marks=pytest.mark.external)])
def test_a_restored_installation_is_the_same_to_its_users(tmp_path, database_url, target, request):
    url = new_database(request.getfixturevalue("postgresql")) if target == "postgresql" else ""
    with upgrade_sample.served(tmp_path / "old", database_url=database_url) as vertex:
        known = upgrade_sample.fill(vertex, tmp_path / "share")
        seen = upgrade_sample.observe(vertex, known)
        run("backup", "all.db", cwd=tmp_path, CITEWELL_DATA_DIR="old", CITEWELL_DATABASE_URL=database_url)
    assert (tmp_path / "all.db").stat().st_mode & 0o077 == 0
    done = run("restore", "all.db", cwd=tmp_path, CITEWELL_DATA_DIR="new", CITEWELL_DATABASE_URL=url)
    assert done.stdout == "Restored 3 data stores.\n"
    with upgrade_sample.served(tmp_path / "new", database_url=url) as vertex:
        assert upgrade_sample.observe(vertex, known) == seen
        assert max(map(len, vertex.embedded)) < 20  # Only the queries.
        admin = vertex.but(key=known["admin"])
        store = admin.create_store({"new": markdown("New keys.") | readable_by("everyone")}, acl_enabled=True)
        assert vertex.but(key=known["reader"]).ids(store, "keys") == ["new"]


def test_a_backup_is_of_one_moment_while_writes_go_on(sql_installation, tmp_path):
    put(sql_installation, "first", "apple")
    stop = threading.Event()

    def rewrite():
        while not stop.is_set():
            put(sql_installation, "first", "apple")

    with ThreadPoolExecutor(1) as pool:
        writer = pool.submit(rewrite)
        back_up(sql_installation, tmp_path / "all.db", lambda _: put(sql_installation, "later", "apple"))
        stop.set()
        writer.result()
    with install(tmp_path / "new", database_url="") as restored:
        restore(restored, tmp_path / "all.db")
        assert find(restored, "apple", chunks=True) == (["first"], 1, [])


@pytest.mark.slow
def test_a_data_directory_in_use_can_be_the_source(tmp_path, database_url):
    with install(tmp_path / "old", database_url="") as old:
        put(old, "a", "apple")
        run("restore", "old", cwd=tmp_path, CITEWELL_DATABASE_URL=database_url)
        assert find(old, "apple")[0] == ["a"]
    assert (
        "apple"
        in run("search", "apple", "--store", "s", cwd=tmp_path, CITEWELL_DATABASE_URL=database_url).stdout
    )


def test_nothing_is_overwritten_and_a_bad_file_changes_nothing(sql_installation, tmp_path):
    with install(tmp_path / "old", database_url="") as old:
        put(old, "a", "apple")
        back_up(old, good := tmp_path / "good.db")
        for path, cause in (good, "exists already"), (tmp_path / "no" / "such.db", "cannot be written"):
            with pytest.raises(CitewellError, match=cause):
                back_up(old, path)
    data, bad = good.read_bytes(), tmp_path / "bad.db"
    for broken in b"", b"words" * 300, data[: len(data) // 2], data[:-8192] + b"\xff" * 8192:
        bad.write_bytes(broken)
        with pytest.raises(InvalidArgumentError, match="damaged, or is no backup"):
            restore(sql_installation, bad)
    bad.write_bytes(data)
    with closing(sqlite3.connect(bad)) as newer, newer:
        newer.execute("UPDATE alembic_version SET version_num = '9999'")
    with pytest.raises(FailedPreconditionError, match=r"bad\.db was written by a newer Citewell"):
        restore(sql_installation, bad)
    with pytest.raises(KeyboardInterrupt):
        restore(sql_installation, good, _interrupt)
    restore(sql_installation, good)
    with pytest.raises(FailedPreconditionError, match="not empty"):
        restore(sql_installation, good)
    assert find(sql_installation, "apple") == (["a"], 1, [])
    assert good.read_bytes() == data and not list(tmp_path.rglob("*unfinished*"))


def _interrupt(_):
    raise KeyboardInterrupt


def test_a_database_that_was_never_used_is_not_backed_up(postgresql, tmp_path):
    done = run("backup", "all.db", cwd=tmp_path, status=1, CITEWELL_DATABASE_URL=new_database(postgresql))
    assert "holds nothing of Citewell's" in done.stderr
    assert not (tmp_path / "all.db").exists()


_KILLED_MIDWAY = """
import os, signal, sys
from pathlib import Path
from citewell.app.admin import backups
from citewell.app.installation import Installation
from citewell_indexer.settings import Settings

action, data_dir, file = sys.argv[1:]
installation = Installation(Settings(data_dir=data_dir, profile="keyword"))
getattr(backups, action)(installation, Path(file), lambda _: os.killpg(0, signal.SIGKILL))
"""


def kill_midway(*arguments):
    done = subprocess.run([sys.executable, "-c", _KILLED_MIDWAY, *arguments], start_new_session=True)
    assert done.returncode == -signal.SIGKILL


@pytest.mark.slow
def test_a_killed_backup_or_restore_leaves_no_copy(tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    with install(tmp_path / "old", database_url="") as old:
        put(old, "a", "apple " * 500_000)  # More than SQLite keeps in memory.
    kill_midway("back_up", tmp_path / "old", shelf / "all.db")
    eventually(lambda: not any(shelf.iterdir()))
    kill_midway("restore", tmp_path / "new", tmp_path / "old" / "citewell.db")
    files = [path for path in (tmp_path / "new").rglob("*") if path.is_file()]
    assert files
    assert not [path for path in files if b"apple" in path.read_bytes()]


def test_the_next_backup_removes_what_was_abandoned_and_nothing_else(installation, tmp_path):
    (shelf := tmp_path / "shelf").mkdir()
    for name in "monday.db.x.unfinished-citewell-backup", ".citewell-ab12cd34", ".citewell-mine":
        (shelf / name).mkdir()
        (shelf / name / "monday.db").write_text("apple")
    put(installation, "a", "apple")

    def back_up_meanwhile(_):
        if not (shelf / "other.db").exists():
            (draft,) = shelf.glob("tuesday.db.*")
            assert draft.stat().st_mode & 0o077 == 0
            back_up(installation, shelf / "other.db")

    back_up(installation, shelf / "tuesday.db", back_up_meanwhile)
    assert sorted(path.name for path in shelf.iterdir()) == [".citewell-mine", "other.db", "tuesday.db"]
