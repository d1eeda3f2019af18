from typing import Any

from django.core.management import BaseCommand, CommandError, CommandParser

from config.doctor import examine
from config.doctor.findings import Level
from payments.stripe.webhooks import round_trip


class Command(BaseCommand):
    help = "Try Stripe, webhooks, mail, workers and registrars, at no cost, and say how to mend each."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--wait",
            type=int,
            default=round_trip.USUAL_WAIT,
            metavar="SECONDS",
            help="How long to wait for the round trip's event (default: %(default)s).",
        )

    def handle(self, *, wait: int, **options: Any) -> None:
        styles = {
            Level.OK: self.style.SUCCESS,
            Level.WARNING: self.style.WARNING,
            Level.FAILED: self.style.ERROR,
        }
        failures = 0
        for subject, finding in examine(wait):
            self.stdout.write(f"{styles[finding.level](finding.level.ljust(8))}{subject:13}{finding.found}")
            if finding.remedy:
                self.stdout.write(f"{'':21}{finding.remedy}")
            self.stdout.flush()
            failures += finding.level is Level.FAILED
        if failures:
            raise CommandError(f"{failures} of the checks failed.")
