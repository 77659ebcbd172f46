"""Keys, users, access maps and the audit log from the command line."""

import json
import re

import pytest

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.access import acting_for
from citewell.app.searching import Search, search
from citewell_indexer.serving import Target
from tests.harness import install, run


@pytest.fixture
def drive(tmp_path):
    for name in "hr/pay", "hr/open/leave", "hr-archive/old", "stray":
        (path := tmp_path / "drive" / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Policy.")
    (tmp_path / "acl.csv").write_text("path,readers\ndrive/hr,group:hr;user:chief\ndrive/hr/open,everyone\n")
    return tmp_path


def titles(folder, user):
    with install(folder / "citewell-data") as installation:
        request = Search(Target("default"), "policy", ContentSpec(), acting_for(installation, OPERATOR, user))
        return sorted(result.hit.document.title for result in search(installation, request, print).results)


def lines(*arguments, cwd):
    return [json.loads(line) for line in run(*arguments, "--json", cwd=cwd).stdout.splitlines()]


def test_the_longest_prefix_wins_and_the_map_is_remembered(drive):
    run("index", "drive", "--acl", "acl.csv", cwd=drive)
    assert (titles(drive, "chief"), titles(drive, "clerk")) == (["leave", "pay"], ["leave"])
    (drive / "drive/hr/bonus.txt").write_text("Policy.")
    (drive / "drive/hr/pay.txt").write_text("New policy.")
    run("index", "drive", cwd=drive)
    run("users", "set", "officer", "--group", "hr", cwd=drive)
    assert (titles(drive, "officer"), titles(drive, "clerk")) == (["bonus", "leave", "pay"], ["leave"])

    (drive / "acl.csv").write_text("path,readers\ndrive,user:clerk\ndrive/hr,\n")
    run("index", "drive/stray.txt", "--acl", "acl.csv", cwd=drive)
    assert (titles(drive, "officer"), titles(drive, "clerk")) == ([], ["old", "stray"])
    assert (
        json.loads(run("search", "policy", "--user", "clerk", "--json", cwd=drive).stdout)["totalSize"] == 2
    )


def test_a_map_closes_a_store_that_was_open_and_a_bad_map_changes_nothing(drive):
    run("index", "drive", cwd=drive)
    (drive / "bad.csv").write_text("path,readers\ndrive,hr\n")
    assert (
        "line 2: 'hr' is no reader" in run("index", "drive", "--acl", "bad.csv", cwd=drive, status=1).stderr
    )
    assert len(titles(drive, "clerk")) == 4
    run("index", "drive", "--acl", "acl.csv", cwd=drive)
    assert titles(drive, "clerk") == ["leave"]


def test_keys_users_and_their_audit_trail(tmp_path):
    key = run("keys", "create", "--role", "search", "--user", "u1", cwd=tmp_path).stdout
    assert re.fullmatch(r"cw_\w+\n", key)
    run("keys", "revoke", key.strip(), cwd=tmp_path)
    (listed,) = lines("keys", "list", cwd=tmp_path)
    assert (listed["id"], listed["role"], listed["user"]) == (key.split("_")[1], "search", "u1")
    assert listed["revoked"]

    (tmp_path / "users.csv").write_text("User,Groups\r\nu1,hr; staff\r\nu2,\r\nu1,équipe\r\n", "utf-8-sig")
    run("users", "set", "gone", "--group", "hr", cwd=tmp_path)
    run("users", "import", "users.csv", "--prune", cwd=tmp_path)
    users = {user["user"]: user["groups"] for user in lines("users", "list", cwd=tmp_path)}
    assert users == {"u1": ["hr", "staff", "équipe"], "u2": []}
    actions = [line.split()[3] for line in run("audit", cwd=tmp_path).stdout.splitlines()[1:]]
    assert actions == ["CreateKey", "RevokeKey", "SetUser", "SetUser", "SetUser", "RemoveUser"]
