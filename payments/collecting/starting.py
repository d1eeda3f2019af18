"""Starting a payment, through any channel. The buyer learns where to pay only once that is committed."""

from datetime import timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from orders import timeline
from orders.errors import Refusal
from orders.lifecycle import changing
from orders.mail import Milestone, notify
from orders.models import Order, Shop
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments import schedule
from payments.collecting import attempts
from payments.jobs import WatchOrder
from payments.models import Attempt, Payment
from payments.providers.base import Channel
from payments.providers.directory import channel_for, channel_of
from payments.providers.errors import ProviderBusy, ProviderRefused, ProviderUnavailable
from payments.providers.reports import AttemptReport, Metadata
from payments.recording.recorder import Origin, record
from payments.stripe.account import current_shop

Status = Attempt.Status

# An attempt of which the provider has said nothing after this long has lost its caller.
CALL_LIFETIME = timedelta(minutes=1)

_PAYING = Cause.buyer(Why.PAYING)


class NotPayable(Refusal):
    code = "not_payable"


def start(order: Order, *, pay_off: bool = False) -> Attempt:
    """Give the open attempt for the next instalment, or for all the rest, and start one if there is none.

    It is for channels in which no money moves before the buyer has been told where to pay.
    """
    shop, channel = current_shop(), channel_for(order)
    attempt, covers = _commit(order, shop, channel, pay_off=pay_off)
    if attempt.session_id and not _is_for(attempt, channel, covers):
        record(channel_of(attempt).cancel(attempt), Origin(Payment.Source.RETURN, _PAYING))
        attempt, wanted = _commit(order, shop, channel, pay_off=pay_off)
        if wanted != covers:
            raise NotPayable(_("A payment has already arrived for this order."))
    if not _is_for(attempt, channel, covers):
        raise NotPayable(_("Another payment for this order is under way. Please try again in a minute."))
    if attempt.started:
        return attempt
    try:
        report = channel.start(attempt)
    except ProviderBusy:
        # The attempt stays open: an earlier click's call may yet start it, or the next click's will.
        raise
    except (ProviderUnavailable, ProviderRefused) as error:
        if started := _finish(attempt, None, str(error)):
            return started
        raise
    if started := _finish(attempt, report):
        return started
    raise ProviderUnavailable("The attempt ended while it was being started.")


def new_attempt(order: Order, shop: Shop, channel: Channel, covers: range, cause: Cause) -> Attempt:
    """Write the intent to collect, and have it watched. Call under the order's lock, with no attempt live."""
    attempt = Attempt(order=order, channel=channel.name, instalment=covers[0], last_instalment=covers[-1])
    instalments = schedule.label_of(covers) if order.is_lease else ""
    metadata = Metadata(str(shop.uuid), order.number, attempt.pk, order.domain_name, instalments)
    attempt.params = channel.prepare(attempt, metadata)
    attempt.save(force_insert=True)
    timeline.record(order, cause, channel.started_entry, attempt.pk)
    WatchOrder(order.pk).enqueue(attempt.pk, due_at=timezone.now() + channel.poll_interval)
    return attempt


def _is_for(attempt: Attempt, channel: Channel, covers: range) -> bool:
    return (attempt.channel, attempt.covers) == (channel.name, covers)


def _commit(order: Order, shop: Shop, channel: Channel, *, pay_off: bool) -> tuple[Attempt, range]:
    """Give the order's one live attempt, and the instalments that are to be paid now."""
    with changing(order, _PAYING) as order:
        attempt = order.attempts.live().first()
        if attempt and attempt.status == Status.PROCESSING:
            raise NotPayable(_("Your payment is still processing. Please do not pay again."))
        if not attempts.is_payable(order) or (pay_off and not order.first_paid_at):
            raise NotPayable(_("This order cannot be paid now."))
        covers = schedule.next_to_pay(order, pay_off=pay_off)
        if attempt and (attempt.session_id or timezone.now() - attempt.created_at < CALL_LIFETIME):
            return attempt, covers
        if attempt:
            attempts.move(order, attempt, Status.ABANDONED, _PAYING)
        return new_attempt(order, shop, channel, covers, _PAYING), covers


def _finish(attempt: Attempt, report: AttemptReport | None, error: str = "") -> Attempt | None:
    with changing(attempt.order, _PAYING) as order:
        attempt = order.attempts.get(pk=attempt.pk)
        if attempt.status in (Status.PAID, Status.PROCESSING):
            raise NotPayable(_("A payment has already arrived for this order."))
        if attempt.status != Status.OPEN:
            return None
        if report and attempt.session_id in (None, report.id) and not attempt.started:
            attempt.session_id, attempt.checkout_url = report.id, report.url or order.url
            attempt.save(update_fields=["session_id", "checkout_url"])
            if report.instructions:
                if not attempt.instructions:
                    attempts.keep_instructions(order, attempt, report, _PAYING)
                notify(order, Milestone.RESERVED, key=attempt.pk)
        elif not attempt.started:
            # Nobody was told where to pay, so whatever the provider made of the call cannot be paid.
            attempts.move(order, attempt, Status.ABANDONED, _PAYING, error=error)
        is_payable = attempts.is_payable(order)
    if attempt.started and not is_payable:
        raise NotPayable(_("This order cannot be paid now."))
    return attempt if attempt.started else None
