"""No name is released on doubtful money. The gate is passed before hand-over starts, and again just before
the point of no return, each time after asking the providers again and under the order's lock."""

from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import datetime, timedelta
from enum import Enum, auto

from django.conf import settings
from django.utils import timezone

from core.locks import lock_subject
from core.money import Money
from core.outbox import lease
from fulfillment.jobs import FulfilOrder, TransferDomain
from fulfillment.marketplaces import gate as marketplaces
from fulfillment.models import Transfer
from orders.cases import open_case
from orders.evidence_kinds import Risk
from orders.lifecycle import changing
from orders.messages import Message
from orders.models import Order, ReviewCase, Shop
from orders.reasons import Reason
from orders.timeline import Cause
from payments import schedule
from payments.balance import PaymentBalance
from payments.models import Payment
from payments.providers.directory import provider_of
from payments.recording.facts_and_cases import name_has_gone
from payments.recording.recorder import Origin
from payments.recording.sync import sync_payment

# For each purchase that is read.
FRESH = timedelta(minutes=1)
# Card networks allow about 120 days.
DISPUTE_WINDOW = timedelta(days=180)
PAUSE_POLL = timedelta(minutes=1)


class Gate(Enum):
    OPEN = auto()
    # An open case, a refund or a bank's time to reverse stands in the way. Its end resumes the order.
    SHUT = auto()
    PAUSED = auto()
    STALE = auto()
    # A marketplace that could have sold the name does not answer.
    UNSURE = auto()

    def try_again_at(self) -> datetime | None:
        now = timezone.now()
        return {Gate.PAUSED: now + PAUSE_POLL, Gate.UNSURE: now + PAUSE_POLL, Gate.STALE: now}.get(self)


@contextmanager
def at_gate(order: Order, cause: Cause) -> Iterator[tuple[Order, Gate]]:
    """Read the purchases, then give the locked order and the gate's answer. Raises if one cannot be read."""
    marketplaces.start_delisting(order)
    paused = is_paused()
    silent = [] if paused else marketplaces.ask_marketplaces(order)
    began, purchases = timezone.now(), _purchases(order)
    to_read = [] if paused else _worth_reading(order, purchases)
    for purchase in to_read:
        lease.renew()
        sync_payment(purchase.payment_id, Origin(Payment.Source.SWEEP, cause))
    with changing(order, cause) as order:
        if paused or is_paused():
            yield order, Gate.PAUSED
        elif (
            money_is_in_doubt(order)
            or name_has_gone(order)
            or order.cases.blocking().exists()
            or _waits_out_reversals(order, began)
            or _awaits_approval(order)
        ):
            yield order, Gate.SHUT
        elif marketplaces.may_have_sold(order, silent):
            yield order, Gate.UNSURE
        elif purchases != _purchases(order) or timezone.now() - began >= FRESH * len(to_read):
            yield order, Gate.STALE
        else:
            yield order, Gate.OPEN


def _purchases(order: Order) -> list[Payment]:
    """Oldest first, so that the one most likely to be reversed is read last."""
    return list(order.payments.filter(accepted=True).order_by("recorded_at", "pk"))


def _worth_reading(order: Order, purchases: list[Payment]) -> list[Payment]:
    """The first pass reads them all. A buyer waits for later ones, which leave the oldest to the sweep."""
    if order.cleared_at is None:
        return purchases
    latest = max((each.recorded_at for each in purchases), default=timezone.now())
    return [each for each in purchases if not each.read_at or latest - each.recorded_at < DISPUTE_WINDOW]


def money_is_in_doubt(order: Order) -> bool:
    purchases = _purchases(order)
    if schedule.unpaid(order, purchases) or order.money_returned or order.closed_as or not order.holds_name:
        return True
    return order.cases.blocking().exclude(payment_id="").exists() or any(
        PaymentBalance.of(purchase).price_is_going_back for purchase in purchases
    )


def risks_of(purchases: list[Payment]) -> list[Message]:
    """Why sound purchases still need a person's approval. With none, they pass by themselves."""
    risks: list[Message] = []
    totals: Counter[str] = Counter()
    for purchase in purchases:
        risks += [risk for risk in provider_of(purchase).risks(purchase) if risk not in risks]
        totals[purchase.currency] += purchase.amount_minor
    for currency, minor in totals.items():
        limit = settings.AUTO_RELEASE_LIMITS.get(currency)
        if limit is None:
            risks.append(Risk.NO_LIMIT(currency=currency))
        elif minor > limit:
            risks.append(Risk.ABOVE_LIMIT(amount=Money(minor, currency), limit=Money(limit, currency)))
    return risks


def is_paused() -> bool:
    return Shop.objects.filter(releases_paused=True).exists()


def _waits_out_reversals(order: Order, read_at: datetime) -> bool:
    """Only a read that began after the bank's time was up shows that the money has stayed."""
    until = schedule.reversible_until(_purchases(order), after=read_at)
    if until:
        job = TransferDomain if order.cleared_at else FulfilOrder
        job(order.pk).enqueue(f"reversible:{order.pk}:{until.timestamp()}", due_at=until)
    return until is not None


def _awaits_approval(order: Order) -> bool:
    if order.cases.open().filter(reason=Reason.RELEASE_APPROVAL).exists():
        return True
    purchases = _purchases(order)
    if any(purchase.read_at is None for purchase in purchases):
        return False
    risks = risks_of(purchases)
    if not risks and order.cleared_at is None and _cap_is_reached():
        risks = [Risk.DAILY_CAP()]
    *earlier, latest = [purchase.payment_id for purchase in purchases]
    if not risks or _is_approved(latest, earlier, risks):
        return False
    evidence = {"risks": risks, **({"earlier_payments": earlier} if earlier else {})}
    case = open_case(Reason.RELEASE_APPROVAL, latest, evidence=evidence, order=order, payment_id=latest)
    return case is not None


def _is_approved(latest: str, earlier: list[str], risks: list[Message]) -> bool:
    """Staff approved these very payments, as they were paid. A new limit does not undo that."""
    approvals = ReviewCase.objects.filter(reason=Reason.RELEASE_APPROVAL, subject=latest, waived=True)
    return any(
        (shown.get("earlier_payments", []), _how_paid(shown["risks"])) == (earlier, _how_paid(risks))
        for shown in approvals.values_list("evidence", flat=True)
    )


def _how_paid(risks: list[Message]) -> list[Message]:
    return [risk for risk in risks if risk["code"] not in (Risk.NO_LIMIT, Risk.ABOVE_LIMIT, Risk.DAILY_CAP)]


def _cap_is_reached() -> bool:
    lock_subject("daily release cap")
    today = Transfer.objects.filter(automatic=True, created_at__gt=timezone.now() - timedelta(days=1))
    return bool(today.count() >= settings.DAILY_RELEASE_CAP)
