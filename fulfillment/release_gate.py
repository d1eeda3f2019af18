"""No name is released on doubtful money. The gate is passed before hand-over starts, and again just before
the point of no return, each time after asking Stripe again and under the order's lock."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from enum import Enum, auto

from django.conf import settings
from django.utils import timezone

from core.locks import lock_subject
from core.money import Money
from fulfillment.models import Transfer
from orders.cases import open_case
from orders.evidence_kinds import Risk
from orders.lifecycle import changing
from orders.messages import Message
from orders.models import Order, ReviewCase, Shop
from orders.reasons import Reason
from orders.timeline import Cause
from payments.balance import PaymentBalance
from payments.models import Payment
from payments.recording.facts_and_cases import name_has_gone
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment

FRESH = timedelta(minutes=1)
PAUSE_POLL = timedelta(minutes=1)


class Gate(Enum):
    OPEN = auto()
    # An open case or a refund stands in the way. Its end schedules the order again.
    SHUT = auto()
    PAUSED = auto()
    STALE = auto()

    def try_again_at(self) -> datetime | None:
        return {Gate.PAUSED: timezone.now() + PAUSE_POLL, Gate.STALE: timezone.now()}.get(self)


@contextmanager
def at_gate(order: Order, cause: Cause) -> Iterator[tuple[Order, Gate]]:
    """Read the payment, then give the locked order and the gate's answer. Raises if Stripe cannot be read."""
    began = timezone.now()
    purchase = order.payments.filter(accepted=True).first()
    paused = is_paused()
    if purchase and not paused:
        sync_payment(purchase.payment_id, Origin(Payment.Source.SWEEP, cause))
    with changing(order, cause) as order:
        if paused or is_paused():
            yield order, Gate.PAUSED
        elif (
            money_is_in_doubt(order)
            or name_has_gone(order)
            or order.cases.blocking().exists()
            or _awaits_approval(order)
        ):
            yield order, Gate.SHUT
        elif purchase != order.payments.get(accepted=True) or timezone.now() - began >= FRESH:
            yield order, Gate.STALE
        else:
            yield order, Gate.OPEN


def money_is_in_doubt(order: Order) -> bool:
    purchase = order.payments.filter(accepted=True).first()
    if purchase is None or order.money_returned or order.closed_as or not order.holds_name:
        return True
    return (
        order.cases.blocking().exclude(payment_id="").exists()
        or PaymentBalance.of(purchase).price_is_going_back
    )


def risks_of(method: str, three_d_secure: str, amount: Money) -> list[Message]:
    """Why a sound payment still needs a person's approval. With none, it passes by itself."""
    limit = settings.AUTO_RELEASE_LIMITS.get(amount.currency)
    risks = []
    if method != "card":
        risks.append(Risk.NOT_A_CARD(method=method) if method else Risk.UNKNOWN_METHOD())
    elif three_d_secure != "authenticated":
        risks.append(Risk.NOT_AUTHENTICATED(result=three_d_secure) if three_d_secure else Risk.NO_3D_SECURE())
    if limit is None:
        risks.append(Risk.NO_LIMIT(currency=amount.currency))
    elif amount.minor > limit:
        risks.append(Risk.ABOVE_LIMIT(amount=amount, limit=Money(limit, amount.currency)))
    return risks


def is_paused() -> bool:
    return Shop.objects.filter(releases_paused=True).exists()


def _awaits_approval(order: Order) -> bool:
    if order.cases.open().filter(reason=Reason.RELEASE_APPROVAL).exists():
        return True
    purchase = order.payments.get(accepted=True)
    if purchase.read_at is None:
        return False
    risks = risks_of(purchase.method, purchase.three_d_secure, purchase.amount)
    if not risks and order.cleared_at is None and _cap_is_reached():
        risks = [Risk.DAILY_CAP()]
    if not risks or _is_approved(purchase, risks):
        return False
    case = open_case(
        Reason.RELEASE_APPROVAL,
        purchase.payment_id,
        evidence={"risks": risks},
        order=order,
        payment_id=purchase.payment_id,
    )
    return case is not None


def _is_approved(purchase: Payment, risks: list[Message]) -> bool:
    """Staff approved this payment, whose amount is final, as it was paid. A new limit does not undo that."""
    approvals = ReviewCase.objects.filter(
        reason=Reason.RELEASE_APPROVAL, subject=purchase.payment_id, waived=True
    )
    return any(_how_paid(case.evidence["risks"]) == _how_paid(risks) for case in approvals)


def _how_paid(risks: list[Message]) -> list[Message]:
    return [risk for risk in risks if risk["code"] not in (Risk.NO_LIMIT, Risk.ABOVE_LIMIT, Risk.DAILY_CAP)]


def _cap_is_reached() -> bool:
    lock_subject("daily release cap")
    today = Transfer.objects.filter(automatic=True, created_at__gt=timezone.now() - timedelta(days=1))
    return bool(today.count() >= settings.DAILY_RELEASE_CAP)
