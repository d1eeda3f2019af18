"""What the buyer of an order by bank is to send, and where: the same for page, pro-forma, mail and API."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from datetime import datetime

from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise
from stdnum import iban

from core.money import Money
from orders.models import Order, PaymentMethod
from payments.bank import qr_code
from payments.collecting.attempts import is_payable
from payments.models import Attempt

# Stripe's fields of an account, in the order in which they are shown.
LABELS: dict[str, StrOrPromise] = {
    "account_holder_name": _("Account holder"),
    "account_holder_address": _("Holder's address"),
    "iban": "IBAN",
    "bic": "BIC",
    "clabe": "CLABE",
    "account_number": _("Account number"),
    "account_type": _("Account type"),
    "routing_number": _("Routing number"),
    "sort_code": _("Sort code"),
    "swift_code": "SWIFT",
    "bank_name": _("Bank"),
    "bank_code": _("Bank code"),
    "branch_name": _("Branch"),
    "branch_code": _("Branch code"),
    "bank_address": _("Bank's address"),
}
_HEADINGS = {"aba": _("From a bank in the United States"), "swift": _("From any other country")}


@dataclass(frozen=True)
class Account:
    type: str
    fields: Mapping[str, str]

    @property
    def heading(self) -> StrOrPromise:
        return _HEADINGS.get(self.type, "")

    @property
    def rows(self) -> list[tuple[StrOrPromise, str]]:
        return [
            (label, iban.format(value) if name == "iban" else value)
            for name, label in LABELS.items()
            if (value := self.fields.get(name))
        ]


@dataclass(frozen=True)
class Instructions:
    # What is still to send, and what has come before.
    amount: Money
    received: Money
    reference: str
    due_at: datetime
    # Stripe's accounts for a transfer, or the seller's own text for a wire.
    accounts: Sequence[Account] = ()
    wire_details: str = ""

    @property
    def qr_code(self) -> str:
        """A picture as a data address, or nothing unless these are euros to one account in SEPA."""
        payee = qr_code.payee_in(self.wire_details)
        for fields in (account.fields for account in self.accounts if account.type == "iban"):
            payee = qr_code.Payee(
                fields.get("account_holder_name", ""), fields["iban"], fields.get("bic", "")
            )
        text = payee and qr_code.epc_text(payee, self.amount, self.reference)
        return qr_code.picture(text) if text else ""


def instructions_for(order: Order) -> Instructions | None:
    """None unless money should be sent now, and we know where."""
    if order.payment_method == PaymentMethod.CARD or not is_payable(order):
        return None
    nothing = Money(0, order.currency)
    if order.payment_method == PaymentMethod.WIRE:
        return Instructions(order.amount, nothing, order.number, order.reserved_until, (), order.wire_details)
    for attempt in order.attempts.all():
        if attempt.status == Attempt.Status.OPEN and attempt.started and (asked := attempt.instructions):
            return Instructions(
                Money(asked["remaining_minor"], order.currency),
                attempt.part_received,
                asked["reference"],
                order.reserved_until,
                [Account(each["type"], each["fields"]) for each in asked["accounts"]],
            )
    return None
