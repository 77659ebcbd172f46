"""Keys, users, access maps and the audit log from the command line."""

import json
import re
from unicodedata import normalize

import pytest

from citewell.access.callers import OPERATOR
from citewell.answers.spec import ContentSpec
from citewell.app.access import acting_for, check_user_id
from citewell.app.query.search import SearchParams, search_and_summarize
from citewell_indexer.connectors.files.access_files import read_access_map, read_memberships
from citewell_indexer.domain.acl import may_read
from citewell_indexer.domain.controls import Target
from citewell_indexer.errors import InvalidArgumentError
from tests.helpers.harness import install, run


@pytest.fixture
def folder(tmp_path):
    for name in "hr/pay", "hr/open/leave", "hr-archive/old", "stray":
        (path := tmp_path / "drive" / f"{name}.txt").parent.mkdir(parents=True, exist_ok=True)
        path.write_text("Policy.")
    (tmp_path / "acl.csv").write_text("path,readers\ndrive/hr,group:hr;user:chief\ndrive/hr/open,everyone\n")
    return tmp_path


def titles(folder, user):
    with install(folder / "citewell-data") as installation:
        request = SearchParams(
            Target("default"), "policy", ContentSpec(), acting_for(installation, OPERATOR, user)
        )
        return sorted(
            result.hit.document.title for result in search_and_summarize(installation, request, print).results
        )


def lines(*arguments, cwd):
    return [json.loads(line) for line in run(*arguments, "--json", cwd=cwd).stdout.splitlines()]


@pytest.mark.slow
def test_the_longest_prefix_wins_and_the_map_is_remembered(folder):
    run("index", "drive", "--acl", "acl.csv", cwd=folder)
    assert (titles(folder, "chief"), titles(folder, "clerk")) == (["leave", "pay"], ["leave"])
    (folder / "drive/hr/bonus.txt").write_text("Policy.")
    (folder / "drive/hr/pay.txt").write_text("New policy.")
    run("index", "drive", cwd=folder)
    run("users", "set", "officer", "--group", "hr", cwd=folder)
    assert (titles(folder, "officer"), titles(folder, "clerk")) == (["bonus", "leave", "pay"], ["leave"])

    (folder / "acl.csv").write_text("path,readers\ndrive,user:clerk\ndrive/hr,\n")
    run("index", "drive/stray.txt", "--acl", "acl.csv", cwd=folder)
    assert (titles(folder, "officer"), titles(folder, "clerk")) == ([], ["old", "stray"])
    assert (
        json.loads(run("search", "policy", "--user", "clerk", "--json", cwd=folder).stdout)["totalSize"] == 2
    )


@pytest.mark.slow
def test_a_map_closes_a_store_that_was_open_and_a_bad_map_changes_nothing(folder):
    run("index", "drive", cwd=folder)
    (folder / "bad.csv").write_text("path,readers\ndrive,hr\n")
    assert (
        "line 2: 'hr' is no reader" in run("index", "drive", "--acl", "bad.csv", cwd=folder, status=1).stderr
    )
    assert len(titles(folder, "clerk")) == 4
    run("index", "drive", "--acl", "acl.csv", cwd=folder)
    assert titles(folder, "clerk") == ["leave"]


@pytest.mark.slow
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


def read_map(folder, *rows, roots=("drive",), warn=print):
    (folder / "acl.csv").write_text("\n".join(["path,readers", *rows]), "utf-8")
    return read_access_map(folder / "acl.csv", warn, [str(folder / root) for root in roots])


def is_public(access, path):
    return may_read(access.readers_of(path.as_uri()), frozenset(["everyone"]))


@pytest.mark.parametrize("roots", [["drive"], ["drive", "drive/link"]])
@pytest.mark.parametrize(
    "rows",
    [
        ["drive/hr,group:hr", "drive/link,everyone"],
        ["drive/link,everyone", "drive/hr,group:hr"],
        ["drive/hr,group:hr", "drive/link/pay.txt,everyone"],
        ["drive/hr,group:hr", "drive/link/open/..,everyone"],
        ["drive,group:hr", "drive/link/later,everyone"],
        ["drive/link,everyone", "drive/hr/open,group:hr"],
    ],
)
def test_two_ways_to_one_folder_are_refused(folder, rows, roots):
    (folder / "drive/link").symlink_to("hr")
    with pytest.raises(InvalidArgumentError, match=r"lines 2 and 3: .* through a link"):
        read_map(folder, *rows, roots=roots)


def test_a_line_for_a_link_never_opens_its_target(folder):
    (folder / "drive/link").symlink_to("hr")
    with pytest.raises(InvalidArgumentError, match=r"line 2: .* is a link"):
        read_map(folder, "drive/link,everyone")
    (folder / "drive/pay.txt").symlink_to("hr/pay.txt")
    access = read_map(folder, "drive/hr,group:hr", "drive/pay.txt,everyone")
    assert not any(is_public(access, folder / name) for name in ("drive/pay.txt", "drive/hr/pay.txt"))
    (folder / "drive/alias.txt").symlink_to("stray.txt")
    assert not is_public(read_map(folder, "drive,everyone", "drive/alias.txt,"), folder / "drive/alias.txt")


@pytest.mark.slow
def test_a_link_that_is_indexed_stands_for_its_target(folder):
    (folder / "latest").symlink_to("drive")
    rows = "latest,everyone", "latest/hr,group:hr"
    access = read_map(folder, *rows, roots=["latest/hr-archive"])
    run("index", "latest", "--acl", "acl.csv", cwd=folder)
    assert titles(folder, "clerk") == ["old", "stray"]
    assert access == read_map(folder, "drive,everyone", "drive/hr,group:hr")
    (folder / "last.txt").symlink_to("drive/stray.txt")
    assert is_public(read_map(folder, "last.txt,everyone", roots=["last.txt"]), folder / "last.txt")


@pytest.mark.parametrize(
    "path", ["drive/hr/", "drive/hr/*", "drive/hr/**", "drive/hr/**/*", "./drive/x/../hr"]
)
def test_ways_to_name_a_folder(folder, path):
    assert read_map(folder, f"{path},group:hr") == read_map(folder, "drive/hr,group:hr")


@pytest.mark.parametrize("exists", [True, False])
@pytest.mark.parametrize(("on_disk", "in_map"), [("NFC", "NFD"), ("NFD", "NFC")])
def test_a_line_matches_either_unicode_form(folder, on_disk, in_map, exists):
    cafe = folder / "drive" / normalize(on_disk, "café")
    if exists:
        cafe.mkdir()
    access = read_map(folder, "drive,everyone", normalize(in_map, "drive/café,group:hr"))
    assert access.readers_of((cafe / "a.txt").as_uri()) == (("group:hr",),)


@pytest.mark.parametrize(
    "path", ["drive/HR", "Drive/hr/Pay.txt", "drive/h?", "drive/[gh]r", "drive/HR/**", "drive/stray.txt!/a"]
)
def test_a_misspelt_line_under_a_wider_one_is_refused(folder, path):
    with pytest.raises(InvalidArgumentError, match=r"line 3: there is no .* line 2 would open"):
        read_map(folder, "drive,everyone", f"{path},group:hr")
    with pytest.raises(InvalidArgumentError, match="line 2 would open"):
        read_map(folder, "drive,everyone", "drive/,", f"{path},group:hr")
    warnings = []
    read_map(folder, f"{path},group:hr", "drive/later,group:hr", warn=warnings.append)
    assert ["applies to nothing" in warning for warning in warnings] == [True, True]


def test_a_path_that_is_not_there_yet_only_warns(folder):
    warnings = []
    access = read_map(folder, "drive,everyone", "drive/later,group:hr", warn=warnings.append)
    assert "line 3: there is no" in warnings[0]
    assert not is_public(access, folder / "drive/later/a.txt")


def test_a_wildcard_stands_only_at_the_end(folder):
    for path in "drive/hr*", "drive/*/open", "**/hr", "drive/hr/*.txt", "s3://b/*/hr":
        with pytest.raises(InvalidArgumentError, match=r"line 3: a \* may stand only at the end"):
            read_map(folder, "drive,everyone", f"{path},group:hr")
    assert read_map(folder, "s3://b,everyone", "s3://b/hr/**,").readers_of("s3://b/hr/a.txt") == ((),)


@pytest.mark.parametrize(
    ("cell", "principals", "warns"),
    [
        ('"group:hr,user:bob"', ("group:hr", "user:bob"), False),
        ("group:hr user:bob", ("group:hr", "user:bob"), False),
        ("group:hr,user:bob", ("group:hr", "user:bob"), False),
        ('"Group: hr , everyone, user:bob,"', ("everyone", "group:hr", "user:bob"), False),
        ('"group:CN=hr,OU=x, group:Domain Users"', ("group:CN=hr,OU=x", "group:Domain Users"), False),
        ('"group:hr, it"', ("group:hr, it",), True),
        ("group:not everyone", ("group:not everyone",), True),
    ],
)
def test_lists_of_readers(folder, cell, principals, warns):
    warnings = []
    assert list(read_map(folder, f"drive,{cell}", warn=warnings.append).rules.values()) == [principals]
    assert bool(warnings) == warns


def test_lists_of_groups(tmp_path):
    file, warnings = tmp_path / "users.csv", []
    file.write_text('user,groups,,\na,"CN=hr,OU=x;it",,\nb,"hr, it",,\nc,hr,,left in May\nd,hr,,,gone\n')
    groups = read_memberships(file, warnings.append, check_user_id)
    assert groups == {"a": ["CN=hr,OU=x", "it"], "b": ["hr, it"], "c": ["hr"], "d": ["hr"]}
    assert len(warnings) == 2
    assert "line 3: 'hr, it' is read as one group" in warnings[0]
    assert "line 4: 'left in May' is ignored" in warnings[1]
    file.write_text('user,groups\nb,hr\n"a\tb",hr\n')
    with pytest.raises(InvalidArgumentError, match="line 3: A user's id"):
        read_memberships(file, print, check_user_id)
