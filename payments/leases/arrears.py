"""An instalment that the shop cannot charge: a mail, reminders, and then a case. None of them ends the lease.

The days count from the first mail and not from the due date, so an outage is never held against the buyer.
"""

from datetime import datetime, timedelta

from django.utils import timezone

from orders.cases import close_cases, open_case
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason, Resolution
from payments.leases.position import Position
from payments.models import Arrears

MAIL_DAYS = (0, 3, 7)
GRACE_DAYS = 10


def chase(order: Order) -> datetime | None:
    """Call under the order's lock. Gives the time of the next step, if there is one."""
    position, now = Position(order), timezone.now()
    arrears = position.arrears if position.takes_money else None
    if arrears is None and Arrears.objects.filter(order=order).delete()[0]:
        close_cases(Reason.LEASE_OVERDUE, order.number, Resolution.NOT_OVERDUE)
    if not (position.awaits_buyer(now) and position.next):
        return None
    arrears = arrears or Arrears.objects.create(order=order, instalment=position.next.number)
    days = (now - arrears.since).days
    last_mail = max(day for day in MAIL_DAYS if day <= max(days, 0))
    # Each new card that is declined too gets a mail of its own.
    declined = max((each.created_at.isoformat() for each in position.tries), default="")
    notify(
        order,
        Milestone.INSTALMENT_OVERDUE,
        key=f"{arrears.since.isoformat()}:{last_mail}:{declined}",
        instalment=arrears.instalment,
        is_reminder=last_mail > 0,
    )
    # With these in it, a case that staff dismissed to give more time comes back after ten more days.
    whole_graces = days - days % GRACE_DAYS
    if whole_graces > 0:
        evidence = {"instalment": arrears.instalment, "days_overdue": whole_graces}
        open_case(
            Reason.LEASE_OVERDUE, order.number, evidence=evidence, order=order, amount=position.next.amount
        )
    return arrears.since + timedelta(days=min(d for d in (*MAIL_DAYS, whole_graces + GRACE_DAYS) if d > days))
