"""Money that comes over, twice or late stays in the buyer's cash balance, where no payment shows it.

We collect it with a PaymentIntent of its own. It is then a payment that no attempt brought, which the seal
never accepts, so it gets its case, its refund and its line in the books like any other.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from core.money import CHECKOUT_CEILING, Money
from orders.cases import open_case
from orders.evidence_kinds import Problem
from orders.lifecycle import changing
from orders.models import Order
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.models import Customer, Payment
from payments.providers.reports import Metadata
from payments.recording.recorder import Origin, record
from payments.recording.sync import sync_payment
from payments.stripe import gateway, intents
from payments.stripe.account import current_shop
from payments.stripe.bank_transfer import current_intents, transfer_params
from payments.stripe.cash_balance import CashBalance

# After these, only Stripe's event tells of money that comes.
WATCHED_FOR = timedelta(days=90)
LONGEST_POLL = timedelta(days=14)

_CHECK = Cause.shop(Why.SCHEDULED_CHECK)


def follow_event(order_id: int, delivered: bool) -> None:
    source = Payment.Source.WEBHOOK if delivered else Payment.Source.SWEEP
    collect(Order.objects.get(pk=order_id), Origin(source, Cause.shop(Why.BANK_NEWS)))


def watch(order_id: int) -> datetime | None:
    """Look ever less often, in case Stripe makes no event."""
    order, now = Order.objects.get(pk=order_id), timezone.now()
    collect(order, Origin(Payment.Source.SWEEP, _CHECK))
    is_done = now > order.reserved_until + WATCHED_FOR
    return None if is_done else now + min(now - order.created_at, LONGEST_POLL)


def collect(order: Order, origin: Origin) -> None:
    """Safe at any time and twice at once, since Stripe can apply the same money only once."""
    customer = Customer.objects.filter(order=order).first()
    if customer is None:
        return
    cash = CashBalance(gateway.cash_movements(customer.id))
    # Read after the balance, so that the price is on record before anything that is left over.
    current = current_intents(customer.id)
    for intent in current:
        record(intent.report, origin)
        if intent.receipt and cash.changes_payments:
            sync_payment(intent.id, origin)
    # While an intent waits, Stripe is about to apply the money to it.
    if not any(intent.instructions for intent in current):
        # Stripe answers a key with its first result for a day, even if that was a 500.
        minute = timezone.now().strftime("%H%M")
        for amount in cash.left_over:
            _take(order, customer, amount, f"{cash.movements[-1]['id']}:{amount.currency}:{minute}", origin)


def _take(order: Order, customer: Customer, amount: Money, key: str, origin: Origin) -> None:
    metadata = Metadata(str(current_shop().uuid), order.number, "", order.domain_name)
    # Taking a part moves the balance, and so brings us back for the rest.
    part = Money(min(amount.minor, CHECKOUT_CEILING), amount.currency)
    try:
        intent = intents.create(transfer_params(part, metadata) | {"customer": customer.id}, key)
    except gateway.StripeRefused as refusal:
        with changing(order, origin.cause) as locked:
            evidence = {"problem": Problem.CASH_STRANDED(amount=amount, stripe_says=str(refusal))}
            open_case(Reason.BANK_TRANSFER, customer.id, evidence=evidence, order=locked, amount=amount)
        return
    # If it waits, the money has gone since we looked.
    record((intent if intent.receipt else intents.cancel(intent.id)).report, origin)
    if intent.receipt:  # So that its case shows how it came, and whether the bank can take it back.
        sync_payment(intent.id, origin)
