"""The rule that compares a payment with the seal."""

from dataclasses import dataclass

from core.money import Money
from orders.reasons import Reason
from payments.providers.reports import Metadata, Receipt


@dataclass(frozen=True)
class Seal:
    """The order as it concerns the instalments that one payment is for."""

    amount: Money
    # That of the attempt which brought the payment. None if that was none of the order's.
    metadata: Metadata | None
    already_paid: bool
    still_open: bool
    name_on_sale: bool
    # What expired refunds have put into the buyer's cash balance, and no payment has brought back yet.
    refunds_to_come_back: int = 0


def objection_to(receipt: Receipt, metadata: Metadata, seal: Seal) -> Reason | None:
    """Why this payment cannot be accepted by itself, or None if it can."""
    if 0 < receipt.amount.minor <= seal.refunds_to_come_back:
        return Reason.REFUND_RETURNED
    if seal.already_paid:
        return Reason.SECOND_PAYMENT
    if not seal.still_open:
        return Reason.LATE_PAYMENT
    if seal.metadata is None:
        return Reason.SESSION_MISMATCH
    if metadata != seal.metadata:
        return Reason.METADATA_MISMATCH
    if receipt.amount.currency != seal.amount.currency:
        return Reason.CURRENCY_MISMATCH
    if receipt.amount != seal.amount or not receipt.is_exact:
        return Reason.AMOUNT_MISMATCH
    return None if seal.name_on_sale else Reason.NAME_OFF_SALE
