"""Ending a lease early. Charges stop at once. The order closes, and the seller keeps what was paid, only
when nothing of it can be paid any more and no case about its money or its name is open."""

from contextlib import suppress

from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.models import StatusReason
from orders import timeline
from orders.lifecycle import changing, resume
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason
from orders.resolution import Decision, Matter, case_for, deciding, order_of, require
from orders.states import State
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why
from payments.balance import PaymentBalance
from payments.collecting import unpaid
from payments.leases import arrears, mandates
from payments.leases.position import Position, position_of
from payments.providers.errors import ProviderUnavailable
from payments.recording import facts_and_cases

# The seller could not have delivered, so the buyer forfeits nothing before staff have looked.
_LOST = (StatusReason.CHANGED_REGISTRAR, StatusReason.DROPPED)


def end_by_buyer(order: Order) -> None:
    cause = Cause.buyer(Why.ENDED_LEASE)
    with changing(order, cause) as order:
        if not order.lease_ended_at:
            require(Position(order).is_running, _("This order is not a running lease, so nothing was ended."))
            _stop(order, cause)
    _finish_now(order)
    paid_off = position_of(order).order.paid_at
    require(not paid_off, _("Your last payment had already arrived, so the name is paid for in full."))


def may_end(about: Matter) -> None:
    if about.case:
        case_for(about, Reason.LEASE_OVERDUE, Reason.RESTORED)
    require(Position(order_of(about)).is_running)


def end_by_staff(decision: Decision) -> None:
    with deciding(decision, may_end) as order:
        _stop(order, decision.cause)
    _finish_now(order)


def finish(order: Order) -> None:
    """For a lease whose end has been asked for. The order's own job ends any payment that is under way."""
    if order.closed_as or not order.lease_ended_at:
        return
    unpaid.watch_order(order.pk)
    with changing(order, Cause.shop(Why.LEASE_CHECK)) as order:
        facts_and_cases.update(order)  # A name that has just gone has no case yet.
        if order.paid_at:
            order.lease_ended_at = None
        elif _may_close(order):
            order.closed_as = State.CANCELLED
            facts_and_cases.update(order)
            notify(order, Milestone.LEASE_ENDED, key="ended")
            notify(order, Milestone.LEASE_NEWS, key="ended", has_ended=True)


def _may_close(order: Order) -> bool:
    purchases = map(PaymentBalance.of, order.payments.filter(accepted=True))
    is_unsettled = order.attempts.live().exists() or any(each.on_its_way_back for each in purchases)
    is_in_doubt = order.cases.blocking().exists() or order.domain.status_reason in _LOST
    return Position(order).has_begun and not (is_unsettled or is_in_doubt)


def _stop(order: Order, cause: Cause) -> None:
    order.lease_ended_at = timezone.now()
    timeline.record(order, cause, Entry.LEASE_ENDED)
    arrears.chase(order)
    resume(order)


def _finish_now(order: Order) -> None:
    """The lease's job does the same, if Stripe does not answer now."""
    with suppress(ProviderUnavailable):
        finish(order)
        mandates.settle(position_of(order).order)
