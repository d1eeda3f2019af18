from typing import Any

from django.core.management import BaseCommand, CommandError

from config.doctor import CHECKS, Level


class Command(BaseCommand):
    help = "Check keys, mode, the webhook endpoint, mail, workers and registrars, and say how to mend each."

    def handle(self, **options: Any) -> None:
        styles = {
            Level.OK: self.style.SUCCESS,
            Level.WARNING: self.style.WARNING,
            Level.FAILED: self.style.ERROR,
        }
        failures = 0
        for subject, check in CHECKS.items():
            for finding in check():
                self.stdout.write(
                    f"{styles[finding.level](finding.level.ljust(8))}{subject:12}{finding.found}"
                )
                if finding.remedy:
                    self.stdout.write(f"{'':20}{finding.remedy}")
                failures += finding.level is Level.FAILED
        if failures:
            raise CommandError(f"{failures} of the checks failed.")
