"""How a name will be delivered: by push within one registrar, otherwise by code."""

from dataclasses import dataclass
from datetime import date

from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from fulfillment.models import Transfer, label_of
from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.directory import by_key_or_name, plain


@dataclass(frozen=True)
class Plan:
    """What a buyer can be told before paying."""

    holder: str
    automatic_code: bool
    automatic_push: bool
    # Until then the name cannot leave its registrar, though a push still works.
    locked_until: date | None
    # The seller must lift a protection at the registrar before a code works.
    is_protected: bool


def plan_for(domain: Domain) -> Plan:
    is_protected = domain.transfer_protected and domain.account is not None
    return Plan(
        holder=label_of(holder_of(domain)),
        automatic_code=is_automatic(domain.account, Transfer.Way.CODE) and not is_protected,
        automatic_push=is_automatic(domain.account, Transfer.Way.PUSH),
        locked_until=locked_until(domain),
        is_protected=is_protected,
    )


def locked_until(domain: Domain) -> date | None:
    until = domain.transfer_locked_until
    return until if until and until > timezone.now().date() else None


def canonical(registrar: str) -> str:
    known = by_key_or_name(registrar)
    return known.key if known else " ".join(registrar.split())


def holder_of(domain: Domain) -> str:
    return domain.account.registrar if domain.account else canonical(domain.registrar)


def way_between(holder: str, destination: str) -> Transfer.Way:
    return Transfer.Way.PUSH if holder and plain(holder) == plain(destination) else Transfer.Way.CODE


def is_automatic(account: RegistrarAccount | None, way: str) -> bool:
    if account is None:
        return False
    adapter = ADAPTERS[account.registrar]
    return adapter.pushes if way == Transfer.Way.PUSH else adapter.gives_code


def is_shared(account: RegistrarAccount | None, way: str) -> bool:
    """The shop unlocks the name and locks it again, and staff give only the code."""
    if account is None or way != Transfer.Way.CODE:
        return False
    adapter = ADAPTERS[account.registrar]
    return adapter.locks and not adapter.gives_code


def pushes_only_unlocked(account: RegistrarAccount | None) -> bool:
    return account is not None and ADAPTERS[account.registrar].pushes_only_unlocked
