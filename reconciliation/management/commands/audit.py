from typing import Any

from django.core.management.base import BaseCommand, CommandError

from reconciliation.audit import INVARIANTS, violations


class Command(BaseCommand):
    help = "Check the records against the rules that must always hold. Changes nothing."

    def handle(self, *args: Any, **options: Any) -> None:
        found = 0
        for violation in violations():
            self.stdout.write(str(violation))
            found += 1
        if found:
            raise CommandError(f"Violations found: {found}.")
        self.stdout.write(f"All {len(INVARIANTS)} invariants hold.")
