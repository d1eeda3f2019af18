"""A private PostgreSQL and Redis for each run, real commits in every test, and a browser."""

import os
import shutil
from pathlib import Path

import hypothesis
import pytest
from django.conf import settings
from django.core.management import call_command
from django.db import connection, connections
from playwright.sync_api import sync_playwright
from redis import Redis

from config.local.services import LocalServices

pytest_plugins = ["tests.support.fixtures", "tests.support.quick_tier"]

hypothesis.settings.register_profile(
    "repeatable",
    derandomize=True,
    deadline=None,
    suppress_health_check=[hypothesis.HealthCheck.too_slow, hypothesis.HealthCheck.function_scoped_fixture],
)
hypothesis.settings.load_profile("repeatable")

FILLED_BY_MIGRATIONS = {
    "django_migrations",
    "django_content_type",
    "auth_permission",
    "auth_group",
    "auth_group_permissions",
}


@pytest.fixture(scope="session")
def django_db_setup(django_test_environment, django_db_blocker):
    """Migrate the throw-away folder's own database. Yields the SQL that empties it again."""
    with LocalServices(settings.DATA_FOLDER, durable=False).running():
        with django_db_blocker.unblock():
            call_command("migrate", verbosity=0, skip_checks=True)
            tables = set(connection.introspection.table_names()) - FILLED_BY_MIGRATIONS
        # The replica role turns off foreign keys and the triggers that keep history append-only.
        yield "SET LOCAL session_replication_role = replica;" + "".join(f'DELETE FROM "{t}";' for t in tables)
        with django_db_blocker.unblock():
            connections.close_all()


@pytest.fixture
def _django_db_helper(django_db_setup, django_db_blocker):
    """Replaces pytest-django's, behind `db` and `django_db`: tests commit for real, as the product does."""
    with Redis.from_url(settings.REDIS_URL) as redis:
        redis.flushdb()  # An earlier test's counts of trouble would raise alerts in this one.
    with django_db_blocker.unblock():
        yield
        if connection.connection is not None and not connection.is_usable():
            connection.close()
        with connection.cursor() as cursor:
            cursor.execute(f"BEGIN; {django_db_setup} COMMIT")


@pytest.fixture(scope="session")
def reference_dir():
    """The folder of others' published schemas and recorded replies, for contract tests."""
    folder = os.environ.get("DOMAINSEAL_REFERENCE_DIR")
    if not folder:
        pytest.skip("DOMAINSEAL_REFERENCE_DIR does not name a folder of published schemas")
    assert Path(folder).is_dir(), f"DOMAINSEAL_REFERENCE_DIR is not a folder: {folder}"
    return Path(folder).resolve()


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    report = yield
    must_run = os.environ.get("DOMAINSEAL_REFERENCE_DIR") and "reference_dir" in item.fixturenames
    if report.skipped and must_run:
        report.outcome = "failed"
        report.longrepr = f"A contract test skipped although the references are present: {report.longrepr}"
    return report


@pytest.fixture(scope="session")
def browser():
    program = next(filter(None, map(shutil.which, ["chromium", "chromium-browser", "google-chrome"])), None)
    if not program:
        (pytest.fail if os.environ.get("CI") else pytest.skip)("Chromium is not on the PATH")
    with pytest.MonkeyPatch.context() as patch, sync_playwright() as playwright:
        # Playwright's blocking API keeps an event loop in this thread, which Django takes for async code.
        patch.setenv("DJANGO_ALLOW_ASYNC_UNSAFE", "1")
        yield playwright.chromium.launch(executable_path=program)
