import os

from celery import Celery
from celery.signals import setup_logging, task_prerun

from core.connections import drop_broken_connection

os.environ.setdefault("DJANGO_SETTINGS_MODULE", "config.settings")

app = Celery("domainseal")
app.config_from_object("django.conf:settings", namespace="CELERY")
app.autodiscover_tasks()
app.set_default()  # for every thread, not only the one that imported this module


@setup_logging.connect
def keep_djangos_logging(**_: object) -> None:
    """Having a receiver at all stops Celery from replacing the handlers."""


@task_prerun.connect
def begin_with_a_sound_connection(**_: object) -> None:
    drop_broken_connection()
