from typing import Any

from django.core.management.base import BaseCommand, CommandError

from config import stored_secrets


class Command(BaseCommand):
    help = "Encrypt the stored secrets again, with the first of DOMAINSEAL_ENCRYPTION_KEYS."

    def handle(self, *args: Any, **options: Any) -> None:
        rotated = sum(secret.rotate() for secret in stored_secrets.every() if secret.is_readable)
        self.stdout.write(f"Secrets encrypted again: {rotated}.")
        if unreadable := stored_secrets.unreadable():
            raise CommandError(
                f"No configured key can read {', '.join(unreadable)}. They are unchanged: "
                "put the old key back at the end of DOMAINSEAL_ENCRYPTION_KEYS and run this again."
            )
