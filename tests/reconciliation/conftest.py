import io
from datetime import timedelta

import pytest
from celery import current_app
from django.core.management import call_command

from reconciliation.models import Run
from tests.reconciliation.backup import Backup


@pytest.fixture
def reconcile(shop):
    """Run the command, with no worker, and give the latest run."""

    def run(*options):
        call_command("reconcile", *options, verbosity=0, stdout=io.StringIO())
        return Run.objects.latest("pk")

    return run


@pytest.fixture
def backup(shop, tmp_path):
    return Backup(tmp_path / "shop.dump")


@pytest.fixture(autouse=True)
def _database(db):
    pass


@pytest.fixture
def with_beat(shop):
    """Let time pass with beat and the workers running, and no webhook arriving."""

    def wait(step=timedelta(minutes=30), **duration):
        for _ in range(timedelta(**duration) // step):
            shop.clock.shift(step)
            current_app.tasks["outbox.tick"]()
            shop.drain()

    return wait
