"""A pytest plugin. With `--expected-skips FILE`, a run fails if it skips for a reason that FILE lacks.

A test that is skipped for want of a tool checks nothing, and the run would still pass.
"""

from pathlib import Path

import pytest


def pytest_addoption(parser):
    parser.addoption(
        "--expected-skips",
        action="append",
        type=Path,
        metavar="FILE",
        help="Fail on any skip that FILE does not list as `test name: reason`. May be repeated.",
    )


def pytest_configure(config):
    # Under xdist, the controller receives every worker's reports, and decides the exit status.
    if (paths := config.getoption("--expected-skips")) and not hasattr(config, "workerinput"):
        try:
            lines = [line.strip() for path in paths for line in path.read_text(encoding="utf-8").splitlines()]
        except OSError as error:
            raise pytest.UsageError(f"--expected-skips: {error}") from error
        config.pluginmanager.register(SkipCheck(set(lines)))


class SkipCheck:
    def __init__(self, expected):
        self.expected, self.unexpected = expected, set()

    def pytest_runtest_logreport(self, report):
        if report.skipped and not hasattr(report, "wasxfail"):
            # Without the folder or the parameters, so that the list outlives a move or a new case.
            name = report.nodeid.partition("[")[0].rpartition("/")[2]
            skip = f"{name}: {report.longrepr[2].removeprefix('Skipped: ')}"
            if skip not in self.expected:
                self.unexpected.add(skip)

    pytest_collectreport = pytest_runtest_logreport

    def pytest_sessionfinish(self, session):
        if self.unexpected and session.exitstatus == pytest.ExitCode.OK:
            session.exitstatus = pytest.ExitCode.TESTS_FAILED

    def pytest_terminal_summary(self, terminalreporter):
        if self.unexpected:
            terminalreporter.section("unexpected skips, which fail this run", red=True)
            for skip in sorted(self.unexpected):
                terminalreporter.line(skip)
