"""The rule that compares a paid session with the seal."""

from dataclasses import dataclass

from core.money import Money
from orders.reasons import Reason
from payments.stripe.objects import Metadata, Session


@dataclass(frozen=True)
class Seal:
    amount: Money
    # That of the attempt which this session was made for. None if it was made for none of the order's.
    metadata: Metadata | None
    already_paid: bool
    still_open: bool
    name_on_sale: bool


def objection_to(session: Session, seal: Seal) -> Reason | None:
    """Why this payment cannot confirm the order by itself, or None if it can."""
    if seal.already_paid:
        return Reason.SECOND_PAYMENT
    if not seal.still_open:
        return Reason.LATE_PAYMENT
    if seal.metadata is None:
        return Reason.SESSION_MISMATCH
    if session.metadata != seal.metadata:
        return Reason.METADATA_MISMATCH
    if session.currency != seal.amount.currency:
        return Reason.CURRENCY_MISMATCH
    if session.amount_total != seal.amount.stripe_amount:
        return Reason.AMOUNT_MISMATCH
    return None if seal.name_on_sale else Reason.NAME_OFF_SALE
