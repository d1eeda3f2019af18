"""Everything that is encrypted in the database: checking that the keys read it, and changing its key."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import structlog
from allauth.mfa.models import Authenticator
from django.db.models import Model

from catalog.models import RegistrarAccount
from core import encryption
from fulfillment.marketplaces.models import Marketplace
from fulfillment.models import Transfer
from orders.cases import close_all, open_case
from orders.evidence_kinds import SecretOwner
from orders.models import ReviewCase
from orders.reasons import Reason, Resolution
from reconciliation.wording import say

log = structlog.get_logger(__name__)

EXAMPLES = 20
# Each with the field that tells staff whose secret it is.
COLUMNS: tuple[tuple[type[Model], str, str], ...] = (
    (RegistrarAccount, "encrypted_credentials", "name"),
    (Marketplace, "encrypted_credentials", "name"),
    (Transfer, "encrypted_code", "order__number"),
    (Transfer, "recalled_code", "order__number"),
    (Authenticator, "data", "user__username"),
)
_OWNERS: dict[type[Model], SecretOwner] = {
    RegistrarAccount: SecretOwner.ACCOUNT_SECRET,
    Marketplace: SecretOwner.MARKETPLACE_SECRET,
    Transfer: SecretOwner.TRANSFER_SECRET,
    Authenticator: SecretOwner.AUTHENTICATOR_SECRET,
}


@dataclass(frozen=True)
class Secret:
    model: type[Model]
    column: str
    pk: int
    value: str | dict[str, Any]
    owner: str

    @property
    def is_readable(self) -> bool:
        tokens = [self.value] if isinstance(self.value, str) else _inside(self.value).values()
        return all(map(encryption.can_read, tokens))

    def rotate(self) -> bool:
        """Matching the old value leaves alone a secret that the running shop has just replaced."""
        value = self.value
        rotated = (
            encryption.rotate(value)
            if isinstance(value, str)
            else value | {key: encryption.rotate(token) for key, token in _inside(value).items()}
        )
        row = self.model._default_manager.filter(pk=self.pk, **{self.column: value})
        return bool(row.update(**{self.column: rotated}))


def _inside(data: dict[str, Any]) -> dict[str, str]:
    """allauth keeps a TOTP secret, or the seed of the recovery codes, inside a JSON object."""
    return {key: data[key] for key in ("secret", "seed") if key in data}


def every() -> Iterator[Secret]:
    for model, column, owner in COLUMNS:
        for row in model._default_manager.exclude(**{column: ""}).values_list("pk", column, owner):
            yield Secret(model, column, *row)


def unreadable() -> list[str]:
    return _in_words(_owners_of_unreadable())


def _owners_of_unreadable() -> list[tuple[SecretOwner, str]]:
    return sorted({(_OWNERS[secret.model], secret.owner) for secret in every() if not secret.is_readable})


def _in_words(owners: list[tuple[SecretOwner, str]]) -> list[str]:
    return sorted(say(kind(owner=owner)) for kind, owner in owners)


def forget_unreadable_recalled_codes() -> list[str]:
    """Such a code is kept only to be compared, so nothing replaces it. Gives the names whose code it was."""
    lost = [each.pk for each in every() if each.column == "recalled_code" and not each.is_readable]
    transfers = Transfer.objects.filter(pk__in=lost)
    transfers.update(recalled_code="")
    return sorted(set(transfers.values_list("order__domain_name", flat=True)))


def report_unreadable() -> list[str]:
    """Open the case, or close it once the keys read everything again."""
    if owners := _owners_of_unreadable():
        log.error("stored secrets cannot be decrypted", count=len(owners))
        evidence = {
            "count": len(owners),
            "examples": [kind(owner=owner) for kind, owner in owners[:EXAMPLES]],
        }
        open_case(Reason.SECRETS_UNREADABLE, "encryption keys", evidence=evidence)
    else:
        cases = ReviewCase.objects.filter(reason=Reason.SECRETS_UNREADABLE, order=None)
        close_all(cases, Resolution.SECRETS_READABLE)
    return _in_words(owners)
