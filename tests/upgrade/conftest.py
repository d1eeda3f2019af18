"""Here the `shop` fixture is the released shop, just migrated, at the moment when its workers stopped."""

from contextlib import contextmanager
from functools import cache

import psycopg
import pytest
import time_machine
from django.contrib.contenttypes.models import ContentType
from django.core.management import call_command
from django.db import connection

from tests.upgrade import outside
from tests.upgrade.recorded import DATABASE, MOMENT, SECRETS


@pytest.fixture(autouse=True)
def upgraded(db, settings, sandbox, clock):
    clock.move_to(MOMENT)
    settings.SECRET_KEY, settings.ENCRYPTION_KEYS = SECRETS["secret_key"], SECRETS["encryption_keys"]
    settings.ANALYTICS_WEBHOOK_URL = sandbox.analytics.webhook_url
    settings.ANALYTICS_WEBHOOK_SECRET = sandbox.analytics.secret
    settings.ANALYTICS_ENABLED = settings.STAFF_NEED_TOTP = True
    settings.DAILY_RELEASE_CAP, settings.API_RATE = 1000, "10000/min"
    outside.restore(sandbox.stripe, sandbox.registry)
    with new_database("upgraded", like=migrated()):
        yield


@cache
def migrated():
    """Made once in a run. Each test gets a copy."""
    with new_database("migrated"):
        with psycopg.connect(**connection.get_connection_params()) as loading:
            loading.execute(DATABASE)
        with time_machine.travel(MOMENT, tick=False):
            call_command("migrate", verbosity=0, interactive=False, skip_checks=True)
    return "migrated"


@contextmanager
def new_database(name, like="template0"):
    """It stands beside the suite's own, and takes its place meanwhile."""
    with connection.cursor() as cursor:
        cursor.execute(f"DROP DATABASE IF EXISTS {name}")
        cursor.execute(f"CREATE DATABASE {name} TEMPLATE {like}")
    usual = connection.settings_dict["NAME"]
    connect_to(name)
    try:
        yield
    finally:
        connect_to(usual)


def connect_to(name):
    connection.close()
    connection.settings_dict["NAME"] = name
    ContentType.objects.clear_cache()
