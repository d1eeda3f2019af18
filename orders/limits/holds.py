"""What one person may reserve without paying. docs/people.md gives the reasons."""

from datetime import timedelta

from django.conf import settings
from django.contrib.auth.models import User
from django.db.models import Q, QuerySet
from django.utils.translation import gettext as _
from django.utils.translation import ngettext

from core.locks import lock_subject
from orders.errors import Refusal
from orders.limits.hits import OverLimit, note
from orders.limits.models import Holder, Limit
from orders.models import Order, PaymentMethod
from orders.people import mailbox_of, network_of
from orders.ways_to_pay import hold_for

RESERVATIONS_A_DAY = 3
# An office or a mobile carrier puts honest buyers behind one IP address.
PEOPLE_IN_A_NETWORK = 3
# How long a name may be held unpaid in a week, in whole reservations, before only newcomers may reserve it.
RESERVATIONS_A_WEEK = 5
# In the whole shop. Mailboxes and addresses are cheap, and each such order holds a name for days.
UNPAID_BY_BANK = 20
DAY, WEEK = timedelta(days=1), timedelta(days=7)


def admit(order: Order, *, by_api: bool) -> None:
    """Count a new order, or refuse it. Call it in the order's transaction, under its name's lock."""
    # The buyer may have been erased while this order waited for their lock.
    if not User.objects.filter(pk=order.buyer_id, is_active=True).exists():
        raise Refusal(_("Your account has just been closed, so nothing was ordered."))
    network = network_of(order.buyer_ip) if order.buyer_ip and not by_api else ""
    holder = Holder(order=order, mailbox=mailbox_of(order.buyer_email), network=network)
    of_name = Holder.objects.filter(
        order__domain=order.domain_id, order__created_at__gt=order.created_at - WEEK
    )
    earlier = list(of_name.select_related("order"))
    _limit_mailbox(holder, earlier)
    by_bank = order.payment_method != PaymentMethod.CARD
    if by_bank:
        _limit_own_bank_orders(holder)
    # A private link is the seller's word for this buyer, so nothing that others did stands in its way.
    if not order.private_link_id:
        _limit_network(holder)
        if by_bank:
            _limit_bank_renewals(holder)
        if by_bank and not by_api:
            _limit_all_bank_orders(holder)
        by_card = (each for each in earlier if each.order.payment_method == PaymentMethod.CARD)
        _limit_name(holder, [each for each in by_card if not each.order.first_paid_at])
    holder.save(force_insert=True)


def _limit_mailbox(holder: Holder, earlier: list[Holder]) -> None:
    lock_subject(f"mailbox:{holder.mailbox}")
    if _unpaid(mailbox=holder.mailbox) >= settings.MAX_UNPAID_ORDERS:
        text = ngettext(
            "You have %(count)d order whose payment is not confirmed, counting every address of your "
            "mailbox. You can order again once it is confirmed or cancelled.",
            "You have %(count)d orders whose payment is not confirmed, counting every address of your "
            "mailbox. You can order again once one of them is confirmed or cancelled.",
            settings.MAX_UNPAID_ORDERS,
        ) % {"count": settings.MAX_UNPAID_ORDERS}
        raise OverLimit(text, Limit.UNPAID_ORDERS, holder.mailbox)
    today = [each.mailbox for each in earlier if each.order.created_at > holder.order.created_at - DAY]
    if today.count(holder.mailbox) >= RESERVATIONS_A_DAY:
        text = ngettext(
            "You have reserved this name %(count)d time in a day. Try again tomorrow.",
            "You have reserved this name %(count)d times in a day. Try again tomorrow.",
            RESERVATIONS_A_DAY,
        ) % {"count": RESERVATIONS_A_DAY}
        raise OverLimit(text, Limit.RESERVATIONS, f"{holder.mailbox}, {holder.order.domain.display_name}")


def _unpaid_by_bank() -> QuerySet[Holder]:
    unpaid = Holder.objects.filter(order__first_paid_at=None, order__fulfilled_at=None)
    return unpaid.exclude(order__payment_method=PaymentMethod.CARD)


def _limit_own_bank_orders(holder: Holder) -> None:
    if _unpaid_by_bank().filter(mailbox=holder.mailbox, order__holds_name=True).exists():
        text = _(
            "You already have an unpaid order by bank, counting every address of your mailbox. You can "
            "place another once that one is paid or cancelled."
        )
        raise OverLimit(text, Limit.UNPAID_ORDERS, holder.mailbox)


def _limit_bank_renewals(holder: Holder) -> None:
    order, hold = holder.order, hold_for(PaymentMethod.WIRE)
    theirs = Q(mailbox=holder.mailbox) | (Q(network=holder.network) if holder.network else Q())
    lapsed = _unpaid_by_bank().filter(
        theirs, order__domain=order.domain_id, order__created_at__gt=order.created_at - 4 * hold
    )
    if sum((_time_held(each.order) for each in lapsed.select_related("order")), timedelta()) > hold:
        text = _("This name has already waited for your bank more than once. Please contact the seller.")
        raise OverLimit(text, Limit.RESERVATIONS, f"{holder.mailbox}, {order.domain.display_name}")


def _limit_all_bank_orders(holder: Holder) -> None:
    lock_subject("orders by bank")
    sites = [*map(_site, _unpaid_by_bank().filter(order__holds_name=True).select_related("order"))]
    text = _("Too many orders are waiting for a bank just now. Pay in another way, or contact the seller.")
    if holder.network and sites.count(_site(holder)) >= PEOPLE_IN_A_NETWORK:
        raise OverLimit(text, Limit.UNPAID_IN_NETWORK, _site(holder))
    if len(sites) >= UNPAID_BY_BANK:
        raise OverLimit(text, Limit.UNPAID_BY_BANK, holder.order.domain.display_name)


def _limit_network(holder: Holder) -> None:
    if not holder.network:
        return
    lock_subject(f"network:{holder.network}")
    if _unpaid(network=holder.network) >= settings.MAX_UNPAID_ORDERS * PEOPLE_IN_A_NETWORK:
        text = _(
            "Too many unpaid orders have come from your network. Try again later, or contact the seller."
        )
        raise OverLimit(text, Limit.UNPAID_IN_NETWORK, holder.network)


def _limit_name(holder: Holder, abandoned: list[Holder]) -> None:
    """Never the name for everybody: that would finish the work of whoever is keeping it from sale."""
    kept = sum((_time_held(each.order) for each in abandoned), timedelta())
    if kept <= RESERVATIONS_A_WEEK * timedelta(minutes=settings.CHECKOUT_MINUTES):
        return
    name = holder.order.domain.display_name
    neighbours = [each for each in abandoned if holder.network and _site(each) == _site(holder)]
    if len(neighbours) >= PEOPLE_IN_A_NETWORK or any(each.mailbox == holder.mailbox for each in abandoned):
        text = _(
            "This name was reserved from your mailbox or network this week and not paid for. "
            "To buy it now, contact the seller."
        )
        raise OverLimit(text, Limit.NAME_KEPT, name)
    note(Limit.NAME_KEPT, name)


def _unpaid(**whose: str) -> int:
    return Holder.objects.filter(**whose, order__holds_name=True, order__first_paid_at=None).count()


def _time_held(order: Order) -> timedelta:
    return min(order.reserved_until, order.cancel_requested_at or order.reserved_until) - order.created_at


def _site(holder: Holder) -> str:
    return network_of(str(holder.order.buyer_ip), whole_site=True) if holder.network else ""
