"""A code that one buyer has seen must be changed before the name is safe, or goes to another."""

from contextlib import suppress

from django.utils.crypto import constant_time_compare

from core import encryption
from fulfillment.custody.accounts import KeyRefused, WrongMode
from fulfillment.hand_over import steps
from fulfillment.hand_over.plan import is_automatic
from fulfillment.models import Transfer
from fulfillment.registrars.base import Refused


def of_earlier_buyers(transfer: Transfer) -> list[str]:
    earlier = Transfer.objects.filter(order__domain=transfer.order.domain_id).exclude(pk=transfer.pk)
    return list(earlier.exclude(recalled_code="").values_list("recalled_code", flat=True))


def is_among(code: str, recalled: list[str]) -> bool:
    return any(constant_time_compare(code, encryption.decrypt(each)) for each in recalled if each)


def registrar_still_has(transfer: Transfer, recalled: list[str]) -> bool:
    """False also where the registrar will not give the code. An outage is raised, since it will pass."""
    if any(recalled) and is_automatic(transfer.account, Transfer.Way.CODE):
        with (
            suppress(Refused, KeyRefused, WrongMode),
            steps.registrar_of(transfer, privileged=True) as registrar,
        ):
            return is_among(registrar.auth_code(transfer.order.domain_name).value, recalled)
    return False
