"""The plugin that makes CI fail on a skip that it did not expect."""

import os
import re
import subprocess
import sys

import pytest

from tests.helpers import skips
from tests.helpers.harness import ROOT

pytestmark = pytest.mark.slow

TESTS = """
import pytest

@pytest.fixture
def tool():
    pytest.skip("no tool")

def test_passes(): pass

@pytest.mark.xfail
def test_known_failure(): assert False

@pytest.mark.skipif(True, reason="no server")
def test_marked(): pass

@pytest.mark.parametrize("path", ["a/b", "c"])
def test_in_body(path): pytest.skip("no disk")

def test_in_fixture(tool): pass
"""
SKIPS = [
    "test_module.py: no library",
    "test_some.py::test_in_body: no disk",
    "test_some.py::test_in_fixture: no tool",
    "test_some.py::test_marked: no server",
]


@pytest.fixture
def run_pytest(tmp_path):
    (folder := tmp_path / "suite").mkdir()
    (folder / "test_some.py").write_text(TESTS)
    (folder / "test_module.py").write_text(
        "import pytest\npytest.importorskip('absent', reason='no library')"
    )

    def run(*lists, workers=0):
        """The exit status, and the skips reported as unexpected."""
        command = [sys.executable, "-m", "pytest", "-p", skips.__name__, "-p", "xdist.plugin", f"-n{workers}"]
        for number, lines in enumerate(lists):
            (tmp_path / f"{number}.txt").write_text("\n".join(lines))
            command.append(f"--expected-skips={number}.txt")
        variables = {"PYTHONPATH": str(ROOT), "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1", "PYTEST_ADDOPTS": ""}
        done = subprocess.run(
            command, cwd=tmp_path, env=os.environ | variables, capture_output=True, text=True
        )
        assert "1 passed, 5 skipped, 1 xfailed" in done.stdout, done.stdout + done.stderr
        report = done.stdout.partition("unexpected skips")[2]
        return done.returncode, re.findall(r"^test_.*", report, re.MULTILINE)

    return run


@pytest.mark.parametrize("workers", [0, 2])
def test_every_kind_of_skip_fails_the_run_and_is_named(run_pytest, workers):
    assert run_pytest([], workers=workers) == (1, SKIPS)


@pytest.mark.parametrize("workers", [0, 2])
def test_skips_in_any_of_the_lists_pass(run_pytest, workers):
    assert run_pytest(SKIPS[:2], SKIPS[2:], workers=workers) == (0, [])


def test_a_listed_test_may_not_skip_for_another_reason(run_pytest):
    assert run_pytest([*SKIPS[:-1], "test_some.py::test_marked: no browser"]) == (1, SKIPS[-1:])


def test_without_a_list_any_skip_passes(run_pytest):
    assert run_pytest() == (0, [])
