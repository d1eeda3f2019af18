"""Collecting a lease's later instalments: by a charge of the shop's own, or from the buyer in Checkout.

Both go through the order's one live attempt, which ends only once Stripe says that it cannot be paid. Both
first ask Stripe what this buyer has paid, which a restored backup may not know.
"""

from django.utils import timezone
from django.utils.translation import gettext as _

from orders.cases import open_case
from orders.errors import Stale
from orders.lifecycle import changing, resume
from orders.models import Order
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import schedule
from payments.collecting import attempts, checkout, starting
from payments.leases import mandates
from payments.leases.position import Position, position_of
from payments.models import Attempt, Customer, Payment
from payments.providers.errors import ProviderRefused
from payments.recording.recorder import Origin, record
from payments.recording.sync import sync_payment
from payments.stripe import intents
from payments.stripe.account import current_shop
from payments.stripe.saved_card import SavedCard

Status = Attempt.Status

_CARD = SavedCard()
_MONTHLY = Origin(Payment.Source.SWEEP, Cause.shop(Why.INSTALMENT_DUE))


def charge(order: Order) -> None:
    """Charge the next instalment if its time has come. It may be called again after any failure."""
    _learn_what_was_paid(order, _MONTHLY)
    mandate = position_of(order).mandate
    if not (mandate and mandates.is_still_saved(mandate) and (attempt := _commit(order))):
        return
    if attempt.session_id is None:
        try:
            record(_CARD.start(attempt), _MONTHLY)
        except ProviderRefused as refusal:
            _fail(attempt, refusal)
            return
    # The intent may have been abandoned while Stripe made it, and then nobody would cancel it.
    if (current := _commit(order, only=attempt)) and current.session_id:
        record(_CARD.confirm(current), _MONTHLY)


def call_back(order: Order) -> None:
    """Cancel a charge that was begun and is no longer to be made."""
    for attempt in order.attempts.filter(status=Status.OPEN, channel=_CARD.name).exclude(session_id=None):
        record(_CARD.cancel(attempt), _MONTHLY)


def pay_by_link(order: Order, instalment: int | None = None, *, pay_off: bool = False) -> str:
    """Give the address at which the buyer pays the instalment that they saw as next, or all from it on."""
    instalment = instalment or schedule.next_to_pay(order)[0]
    with checkout.explaining(order):
        _learn_what_was_paid(order, Origin(Payment.Source.RETURN, Cause.buyer(Why.PAYING)))
        position = position_of(order)
        if not position.takes_money:
            raise starting.NotPayable(_("This order cannot be paid now."))
        if schedule.next_to_pay(position.order)[0] == instalment:
            attempt = starting.start(order, pay_off=pay_off)
            if attempt.instalment == instalment:
                return attempt.checkout_url
    raise Stale(_("That instalment has been paid meanwhile. This page shows what is left."))


def _learn_what_was_paid(order: Order, origin: Origin) -> None:
    customer = Customer.objects.filter(order=order).first()
    listed = intents.of_customer(customer.id) if customer else []
    recorded = set(order.payments.values_list("payment_id", flat=True))
    live = {each.pk: each for each in order.attempts.live()}
    for intent in listed:
        if intent.metadata.order != order.number or intent.id in recorded:
            continue
        if intent.channel and intent.metadata.attempt in live:
            record(intent.report, origin)
        elif intent.receipt:
            sync_payment(intent.id, origin)
        elif intent.report.status == Status.PROCESSING and intent.metadata.attempt not in live:
            with changing(order, origin.cause) as locked:
                evidence = intent.report.evidence
                open_case(Reason.UNEXPECTED_STATUS, intent.id, evidence=evidence, order=locked, blocking=True)


def _commit(order: Order, only: Attempt | None = None) -> Attempt | None:
    """Give the live charge of the next instalment, if that is still to be made. Without `only`, begin one."""
    shop = current_shop()
    with changing(order, _MONTHLY.cause) as order:
        position, live = Position(order), order.attempts.live().first()
        if not (position.is_to_be_charged(timezone.now()) and position.mandate):
            return None
        covers = schedule.next_to_pay(order)
        if live is None:
            return None if only else starting.new_attempt(order, shop, _CARD, covers, _MONTHLY.cause)
        is_that_charge = (live.covers, live.params.get("payment_method")) == (
            covers,
            position.mandate.card_id,
        )
        return live if is_that_charge and only in (None, live) else None


def _fail(attempt: Attempt, refusal: ProviderRefused) -> None:
    with changing(attempt.order, _MONTHLY.cause) as order:
        if unstarted := order.attempts.live().filter(pk=attempt.pk, session_id=None).first():
            attempts.move(order, unstarted, Status.FAILED, _MONTHLY.cause, error=str(refusal))
            resume(order, key=f"failed:{attempt.pk}")
