"""No name, title or query can forge a line of a command's output."""

import json
import logging
import re
import sys

import pytest

from citewell.cli.escapes import LogFormatter, one_line, several_lines
from tests.helpers.harness import run

pytestmark = pytest.mark.slow

NAME = "a\nFORGED\rFORGED\u2028FORGED\x85FORGED\x1b[2K\u202egpj\u2067"
HEBREW = "מדיניות חופשה"


def assert_inert(output):
    assert "FORGED" in output
    assert not re.search(r"^\W*FORGED", output, re.M)
    assert not re.search(r"[\x00-\x09\x0b-\x1f\x7f-\x9f\u2028-\u202e\u2066-\u2069]", output)


@pytest.fixture(scope="module")
def indexed(tmp_path_factory):
    home = tmp_path_factory.mktemp("names")
    (drive := home / NAME).mkdir()
    (drive / f"{NAME}.txt").write_text("A zebra\rnamed FORGED\x1b[2K\u202e grazes.")
    (drive / f"{NAME}.pdf").write_text("No PDF.")
    (drive / f"{NAME}.unknown").write_text("No parser.")
    (drive / f"{HEBREW}.txt").write_text("A zebra rests.")
    run("index", drive, "--source", "drive", "--exclude", f"{NAME}.log", cwd=home, status=1)
    run("search", f"zebra {NAME}", cwd=home)
    return home


@pytest.mark.parametrize(
    ("command", "status"),
    [
        (("search", "zebra"), 0),
        (("search", f"grazez {NAME}"), 0),
        (("search", "zebra", "--json"), 0),
        (("index", NAME), 1),
        (("index", NAME, "--json"), 1),
        (("status",), 0),
        (("status", "--json"), 0),
        (("audit",), 0),
        (("sources", "list"), 0),
        (("sources", "show", "drive"), 0),
        (("sources", "show", "drive", "--json"), 0),
        (("sources", "sync"), 1),
        (("backup", f"{NAME}.db"), 0),
        (("status", "--data-dir", NAME), 1),
        (("restore", NAME), 2),
        (("status", NAME), 2),
    ],
    ids=lambda value: " ".join(value).replace(NAME, "NAME") if isinstance(value, tuple) else value,
)
def test_no_command_prints_a_forged_line(indexed, command, status):
    done = run(*command, cwd=indexed, status=status)
    assert_inert(done.stdout + done.stderr)


@pytest.mark.parametrize("command", [("users", "set"), ("keys", "create", "--role", "search", "--user")])
def test_no_user_has_such_a_name(indexed, command):
    assert "printable" in run(*command, NAME, cwd=indexed, status=1).stderr


def test_json_keeps_the_exact_name_and_right_to_left_text_prints(indexed):
    printed = run("search", "zebra", "--json", cwd=indexed).stdout
    titles = {result["document"]["derivedStructData"]["title"] for result in json.loads(printed)["results"]}
    assert titles == {NAME, HEBREW}
    assert HEBREW in printed
    assert HEBREW in run("search", "zebra", cwd=indexed).stdout
    assert one_line("\u202bمی\u200cخواهم\u200f\u202c") == "می\u200cخواهم\u200f"


def test_meant_lines_stay_but_cannot_pass_for_ours():
    assert several_lines("Steps:\r\n- One\u202e\n[2] Two") == "Steps:\n  - One\ufffd\n  [2] Two"


def test_a_record_of_the_log_has_one_line_at_the_margin():
    try:
        raise ValueError(NAME)
    except ValueError:
        record = logging.LogRecord("citewell", logging.ERROR, "", 0, "Failed %s", (NAME,), sys.exc_info())
    first, *traceback = LogFormatter().format(record).splitlines()
    assert_inert(first)
    assert traceback
    assert all(line.startswith("  ") for line in traceback)
