"""Migrating, safely when several commands or hosts start at once."""

import multiprocessing
import time
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from contextlib import contextmanager

from django.conf import settings
from django.core.exceptions import ImproperlyConfigured
from django.core.management import call_command
from django.db import connection
from django.db.migrations.executor import MigrationExecutor

from config.local.processes import die_with_supervisor
from core import locks


def migrate() -> None:
    with _alone():
        _migrate()


def migrate_in_a_child() -> None:
    """For a process that lives on, and would never give back the memory that migrating takes."""
    connection.close()  # a child must not inherit it
    with ProcessPoolExecutor(1, multiprocessing.get_context("fork"), die_with_supervisor) as child:
        child.submit(migrate).result()


def prepare() -> None:
    """Set up a new or private database. One that other hosts may share is upgraded only on purpose."""
    if not _is_behind():
        return
    with _alone():
        is_new = "django_migrations" not in connection.introspection.table_names()
        if is_new or settings.LOCAL_POSTGRES:
            _migrate()
        elif _is_behind():
            raise ImproperlyConfigured("The database is older than this version. Run: domainseal migrate")


def _migrate() -> None:
    call_command("migrate", verbosity=0, interactive=False)


def _is_behind() -> bool:
    executor = MigrationExecutor(connection)
    return bool(executor.migration_plan(executor.loader.graph.leaf_nodes()))


@contextmanager
def _alone() -> Iterator[None]:
    # Polled, because a waiting lock would hit lock_timeout during another host's long migration.
    while not locks.try_to_hold("migrate"):
        time.sleep(0.2)
    try:
        yield
    finally:
        connection.close()  # which drops the lock
