"""What we assume of each outside service. These tests meet the sandbox, unless `--real-services` is given."""

import pytest

from tests.services import waiting
from tests.services.variables import Variables, prepare
from tests.settings import callers_variables

CALLERS = Variables(callers_variables)


def pytest_addoption(parser):
    parser.addoption("--real-services", action="store_true", help="test the services whose keys are given")


def is_real(config):
    return config.getoption("real_services", False)


def pytest_configure(config):
    if is_real(config):
        CALLERS.refuse_anything_live()
        if config.getoption("numprocesses", None):
            raise pytest.UsageError("The service tests share accounts and rate limits. Run them without -n.")
        # Arguments, locals and logs can hold an auth code, which could not be found and struck out.
        vars(config.option).update(tbstyle="short", showlocals=False, fulltrace=False, showcapture="no")


def pytest_ignore_collect(collection_path, config):
    return (is_real(config) and collection_path.name == "test_harness.py") or None


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    if report.skipped and not is_real(item.config):
        report.outcome, report.longrepr = "failed", f"Skipped against the sandbox: {report.longrepr}"
    elif report.failed and is_real(item.config):
        report.longrepr = CALLERS.without_secrets(report.longreprtext)
    return report


@pytest.fixture
def variables(request, monkeypatch):
    if is_real(request.config):
        return CALLERS
    monkeypatch.setattr(waiting, "PAUSES", (0,) * 5)
    return Variables(prepare(request.getfixturevalue("sandbox")))
