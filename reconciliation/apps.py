from django.apps import AppConfig, apps
from django.db.models.signals import post_migrate

from reconciliation.groups import create_groups


class ReconciliationConfig(AppConfig):
    name = "reconciliation"
    verbose_name = "Reconciliation"

    def ready(self) -> None:
        post_migrate.connect(create_groups, sender=apps.get_app_config("orders"))
