"""Which card a lease may be charged to.

A card whose mandate is over is removed at Stripe. So a backup that still believes in it cannot charge it.
"""

from contextlib import suppress
from uuid import uuid4

from django.utils import timezone
from django.utils.translation import gettext as _

from orders import timeline
from orders.lifecycle import changing, resume
from orders.mail import Milestone, notify
from orders.models import Order
from orders.resolution import require
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments.collecting.checkout import explaining
from payments.leases.position import Position, position_of
from payments.models import Mandate, Payment
from payments.providers.errors import ProviderUnavailable
from payments.stripe import checkout, gateway, saved_card
from payments.stripe.objects import id_of

Status = Mandate.Status

_SAVING = Cause.buyer(Why.GAVE_CARD)
_CHECKING = Cause.shop(Why.LEASE_CHECK)


def expect_card(payment: Payment, **_signal: object) -> None:
    """A lease's payment in Checkout has saved its card, if the page asked for that."""
    order, attempt = payment.order, payment.attempt
    if order and order.is_lease and attempt and (text := saved_card.consent_in(attempt.params)):
        facts = {"order": order, "text": text, "created_at": attempt.created_at}
        Mandate.objects.get_or_create(session_id=attempt.session_id, defaults=facts)


def may_change_card(position: Position) -> bool:
    return position.is_running and hasattr(position.order, "customer")


def change_card(order: Order) -> str:
    """Give the address at which the buyer saves another card. Nothing is charged there."""
    require(may_change_card(position_of(order)), _("This order has no card to change."))
    consent = saved_card.consent_for(order)
    with explaining(order):
        session = gateway.create_session(checkout.setup_params(order, consent), str(uuid4()))
    with changing(order, _SAVING) as order:
        Mandate.objects.create(session_id=session.id, order=order, text=consent)
        resume(order)
    return session.url


def buyer_returned(order: Order) -> None:
    with suppress(ProviderUnavailable):
        _read_pending(order)


def settle(order: Order) -> None:
    """Take up the cards that were saved since, and remove those that may no longer be charged."""
    _read_pending(order)
    if order.mandates.filter(status=Status.IN_FORCE).exists() and not Position(order).is_running:
        with changing(order, _CHECKING) as order:
            if not Position(order).is_running:
                _lapse(order)
    for mandate in order.mandates.filter(status=Status.LAPSED):
        # Checkout may have offered the same card again.
        if not order.mandates.filter(status=Status.IN_FORCE, card_id=mandate.card_id).exists():
            gateway.detach_card(mandate.card_id)
        with changing(order, _CHECKING):
            order.mandates.filter(pk=mandate.pk).update(status=Status.REMOVED)


def is_still_saved(mandate: Mandate) -> bool:
    """Asks Stripe. If the card has gone there, the mandate is over."""
    if id_of(gateway.read_card(mandate.card_id).get("customer")) == mandate.order.customer.id:
        return True
    with changing(mandate.order, _CHECKING) as order:
        if order.mandates.filter(pk=mandate.pk, status=Status.IN_FORCE).update(status=Status.REMOVED):
            timeline.record(order, _CHECKING, Entry.CARD_GONE, mandate.pk)
    return False


def _read_pending(order: Order) -> None:
    for mandate in order.mandates.filter(status=Status.PENDING).order_by("created_at"):
        session = gateway.read_session_with_card(mandate.session_id)
        if session.get("status") != "open":
            _take_up(mandate, saved_card.card_saved_by(session), is_news=session.get("mode") == "setup")


def _take_up(seen: Mandate, card: saved_card.Card | None, *, is_news: bool) -> None:
    with changing(seen.order, _SAVING) as order:
        mandate = order.mandates.get(pk=seen.pk)
        if mandate.status != Status.PENDING:
            return
        mandate.status = Status.NOT_GIVEN
        if card and card.customer_id == order.customer.id:
            mandate.card_id, mandate.last4, mandate.given_at = card.id, card.last4, timezone.now()
            mandate.status = Status.IN_FORCE if Position(order).is_running else Status.LAPSED
            _lapse(order)
            timeline.record(order, _SAVING, Entry.CARD_SAVED, mandate.pk, consent=mandate.text)
            if is_news:
                notify(order, Milestone.CARD_SAVED, key=mandate.pk)
            resume(order, key=f"card:{mandate.pk}")
        mandate.save()


def _lapse(order: Order) -> None:
    order.mandates.filter(status=Status.IN_FORCE).update(status=Status.LAPSED)
