"""An installation is private, and none is made by mistake."""

import json
import os
import stat

import pytest

from citewell_indexer.store.data_directory import prepare_data_directory
from tests.helpers.harness import EXAMPLES, install, run
from tests.helpers.notes import find, put
from tests.helpers.servers.postgresql import new_database

NOTE = EXAMPLES / "security.md"


@pytest.fixture(autouse=True)
def usual_umask():
    former = os.umask(0o022)
    yield
    os.umask(former)


def mode(path):
    return stat.S_IMODE(path.stat().st_mode)


def open_to_others(folder):
    return sorted(
        str(path.relative_to(folder)) for path in [folder, *folder.rglob("*")] if mode(path) & 0o077
    )


def filled(folder):
    with install(folder, database_url="") as installation:
        put(installation, "a", "apple")
        find(installation, "apple")
    return folder


def loosen(folder):
    for path in [folder, *folder.rglob("*")]:
        path.chmod(0o755 if path.is_dir() else 0o644)


@pytest.mark.slow
def test_a_new_installation_is_private_while_it_runs_and_after_a_restore(tmp_path):
    with install(tmp_path / "data", database_url="") as installation:
        put(installation, "a", "apple")
        find(installation, "apple")
        with installation.database.lock("any", 1):
            assert {"citewell.db-wal", "any.lock", "meta.json"} <= {path.name for path in tmp_path.rglob("*")}
            assert open_to_others(tmp_path / "data") == []
    run("restore", "data", "--data-dir", "new", cwd=tmp_path)
    assert open_to_others(tmp_path / "new") == []


@pytest.mark.slow
def test_an_existing_one_is_made_private_when_it_is_opened(tmp_path):
    loosen(filled(tmp_path / "data"))
    (outside := tmp_path / "outside.txt").write_text("Not ours.")
    (link := tmp_path / "data" / "indexes" / "link").symlink_to(outside)
    assert run("status", "--data-dir", "data", cwd=tmp_path).stderr == ""
    link.unlink()
    assert (open_to_others(tmp_path / "data"), mode(outside)) == ([], 0o644)


@pytest.mark.slow
@pytest.mark.parametrize("others", [[], ["notes.txt"]])
def test_a_directory_with_another_use_keeps_its_mode(tmp_path, others):
    (folder := tmp_path / "project").mkdir()
    for name in others:
        (folder / name).write_text("Not ours.")
    run("index", NOTE, "--data-dir", folder, cwd=tmp_path if others else folder)
    assert open_to_others(folder) == [".", *others]


def test_another_owners_files_are_left_alone_with_a_warning(tmp_path, monkeypatch, caplog):
    loosen(folder := filled(tmp_path / "data"))
    monkeypatch.setattr(os, "geteuid", lambda: folder.stat().st_uid + 1)
    prepare_data_directory(folder)
    assert (mode(folder), mode(folder / "citewell.db")) == (0o755, 0o644)
    assert "Every user of this machine can read" in caplog.text


def test_a_disk_that_takes_no_modes_gets_a_warning(tmp_path, monkeypatch, caplog):
    def refuse(*_, **__):
        raise OSError(30, "Read-only file system")

    loosen(folder := filled(tmp_path / "data"))
    monkeypatch.setattr(os, "chmod", refuse)
    prepare_data_directory(folder)
    assert "Every user of this machine can read" in caplog.text


@pytest.mark.slow
@pytest.mark.parametrize("command", ["users set ann --group hr", "users import users.csv", "keys revoke k"])
def test_a_change_of_rights_in_the_wrong_directory_is_refused(tmp_path, command):
    (tmp_path / "users.csv").write_text("user,groups\nann,hr\n")
    done = run(*command.split(), cwd=tmp_path, status=1)
    assert f"There is no installation in {tmp_path / 'citewell-data'}." in done.stderr
    assert list(tmp_path.iterdir()) == [tmp_path / "users.csv"]


@pytest.mark.slow
@pytest.mark.parametrize(
    "command",
    [
        ("keys", "create", "--role", "admin"),
        ("index", NOTE),
        ("search", "password", "--index", NOTE),
        ("sources", "add", "notes", NOTE),
        ("restore", "old"),
    ],
    ids=lambda command: command[0],
)
def test_a_command_says_where_it_created_an_installation(tmp_path, command):
    filled(tmp_path / "old")
    done = run(*command, cwd=tmp_path)
    assert f"Created a new installation in {tmp_path / 'citewell-data'}.\n" in done.stderr
    assert "Created" not in done.stdout + run("keys", "create", "--role", "admin", cwd=tmp_path).stderr


@pytest.mark.slow
def test_a_server_says_so_in_the_format_of_its_log(tmp_path):
    unusable = {"CITEWELL_LOG_FORMAT": "json", "CITEWELL_TLS_CERT": NOTE, "CITEWELL_TLS_KEY": NOTE}
    done = run("serve", "--http-port", "0", cwd=tmp_path, status=1, **unusable)
    assert json.loads(done.stderr.splitlines()[0])["message"].startswith("Created a new installation in")


def test_an_empty_postgresql_database_is_no_installation(tmp_path, postgresql):
    url = {"CITEWELL_DATABASE_URL": new_database(postgresql)}
    assert "holds nothing of Citewell's" in run("users", "set", "ann", cwd=tmp_path, status=1, **url).stderr
    done = run("keys", "create", "--role", "admin", cwd=tmp_path, **url)
    assert done.stderr == "Created a new installation in the database of CITEWELL_DATABASE_URL.\n"
