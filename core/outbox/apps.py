from django.apps import AppConfig
from django.core.exceptions import ImproperlyConfigured
from django.utils.module_loading import autodiscover_modules

from core.outbox import job_types


class OutboxConfig(AppConfig):
    name = "core.outbox"
    label = "outbox"

    def ready(self) -> None:
        autodiscover_modules("jobs", "tasks")
        if mistakes := list(job_types.mistakes()):
            raise ImproperlyConfigured(" ".join(mistakes))
