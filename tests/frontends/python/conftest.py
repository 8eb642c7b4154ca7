"""Every rank runs the same tests, on the framework and the memory that the options choose."""

import os
import sys
import tempfile
from pathlib import Path

import pytest

import gridloom as gl
from support import KITS, WORLD


def pytest_addoption(parser):
    parser.addoption("--framework", choices=KITS, default="numpy")
    parser.addoption("--memory", choices=["host", "device"], default="host")


def pytest_configure():
    if WORLD.rank > 0:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


@pytest.hookimpl(trylast=True)
def pytest_runtest_logreport(report):
    """A rank that fails alone would leave the others waiting, so it ends the job."""
    if report.failed and WORLD.size > 1:
        print(f"\nrank {WORLD.rank}: {report.nodeid}\n{report.longreprtext}", file=sys.stderr)
        sys.stderr.flush()
        WORLD.Abort(1)


def pytest_sessionfinish(session, exitstatus):
    """A run in which every test was skipped has shown nothing."""
    reporter = session.config.pluginmanager.get_plugin("terminalreporter")
    if (
        exitstatus == 0
        and not reporter.stats.get("passed")
        and not session.config.option.collectonly
    ):
        session.exitstatus = pytest.ExitCode.NO_TESTS_COLLECTED


@pytest.fixture(scope="session")
def kit(pytestconfig):
    return KITS[pytestconfig.option.framework](pytestconfig.option.memory)


@pytest.fixture(scope="session")
def ctx(kit):
    with gl.Context(WORLD, memory=kit.memory) as context:
        yield context


@pytest.fixture
def folder():
    """One that all ranks share."""
    with tempfile.TemporaryDirectory() as own:
        yield Path(WORLD.bcast(own))
        WORLD.barrier()
