from typing import Any

from allauth.mfa.models import Authenticator
from cryptography.fernet import InvalidToken
from django.core.management.base import BaseCommand, CommandError
from django.db.models import Model

from fulfillment.models import Transfer
from orders import vault
from orders.catalog.models import RegistrarAccount

SECRETS: tuple[tuple[type[Model], str], ...] = (
    (RegistrarAccount, "encrypted_credentials"),
    (Transfer, "encrypted_code"),
    (Transfer, "recalled_code"),
    (Authenticator, "data"),
)


def _rotated(value: str | dict[str, Any]) -> object:
    """allauth keeps a TOTP secret, or the seed of the recovery codes, inside a JSON object."""
    if isinstance(value, str):
        return vault.rotate(value)
    return value | {key: vault.rotate(value[key]) for key in ("secret", "seed") if key in value}


class Command(BaseCommand):
    help = "Encrypt the stored secrets again, with the first of DOMAINSEAL_ENCRYPTION_KEYS."

    def handle(self, *args: Any, **options: Any) -> None:
        rotated, unreadable = 0, []
        for model, column in SECRETS:
            rows = model._default_manager
            for pk, value in rows.exclude(**{column: ""}).values_list("pk", column):
                try:
                    # Matching the old value leaves alone a secret that the running shop has just replaced.
                    rotated += rows.filter(pk=pk, **{column: value}).update(**{column: _rotated(value)})
                except InvalidToken:
                    unreadable.append(f"{model._meta.verbose_name} {pk}")
        self.stdout.write(f"Secrets encrypted again: {rotated}.")
        if unreadable:
            raise CommandError(
                f"No configured key can read {', '.join(unreadable)}. They are unchanged: "
                "put the old key back at the end of DOMAINSEAL_ENCRYPTION_KEYS and run this again."
            )
