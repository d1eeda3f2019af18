from typing import Any

from django.core.management.base import BaseCommand, CommandError, CommandParser

from config import stored_secrets


class Command(BaseCommand):
    help = "Encrypt the stored secrets again, with the first of DOMAINSEAL_ENCRYPTION_KEYS."

    def add_arguments(self, parser: CommandParser) -> None:
        parser.add_argument(
            "--old-key-is-lost",
            action="store_true",
            help="Forget withdrawn transfer codes that no key reads, which would stop their names for ever.",
        )

    def handle(self, *, old_key_is_lost: bool, **options: Any) -> None:
        for name in stored_secrets.forget_unreadable_recalled_codes() if old_key_is_lost else ():
            self.stdout.write(f"Change the code of {name} at its registrar: an earlier buyer has seen it.")
        rotated = sum(secret.rotate() for secret in stored_secrets.every() if secret.is_readable)
        self.stdout.write(f"Secrets encrypted again: {rotated}.")
        if unreadable := stored_secrets.unreadable():
            raise CommandError(
                f"No configured key can read {', '.join(unreadable)}. They are unchanged: "
                "put the old key back at the end of DOMAINSEAL_ENCRYPTION_KEYS and run this again."
            )
