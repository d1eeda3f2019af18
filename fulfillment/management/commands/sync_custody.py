from typing import Any

from django.core.management.base import BaseCommand, CommandError

from catalog.models import Domain
from fulfillment.custody.sync import sync_custody
from fulfillment.custody.watch import one_round


class Command(BaseCommand):
    help = "Find each name's registrar account, expiry and transfer lock; withhold what cannot be delivered."

    def handle(self, *args: Any, **options: Any) -> None:
        report = one_round(sync_custody())
        self.stdout.write(
            f"Updated {report.updated}: withheld {report.withheld}, relisted {report.relisted}."
        )
        if count := Domain.objects.protected().count():
            self.stdout.write(
                f"Names that get no automatic code until you lift their transfer protection: {count}."
            )
        if report.failures:
            raise CommandError(
                " ".join(f"Could not read {name}: {why}" for name, why in report.failures.items())
            )
