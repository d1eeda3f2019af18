"""Warning the seller, once for each expiry, before a name goes off sale."""

from datetime import timedelta

from django.conf import settings
from django.db.models import Exists, OuterRef, Q
from django.utils import timezone

from catalog.models import Domain
from core.outbox.lease import fenced
from fulfillment.custody.listings import orders_in_hand_over
from fulfillment.custody.models import ExpiryWarning
from fulfillment.custody.watch import USUAL_PAUSE, looked_at
from orders import mail
from seller.settings import shop_settings

# With less than the shorter notice left, the warning no longer waits for a look at the registry.
NOTICE, SHORTEST_NOTICE = timedelta(days=14), timedelta(days=7)
NAMES_SHOWN = 200


def warn_of_expiry() -> None:
    now, margin = timezone.now(), timedelta(days=settings.EXPIRY_MARGIN_DAYS)
    off_sale_today = now.date() + margin
    is_current = Q(account__isnull=False) | Q(looked_at(since=now - USUAL_PAUSE))
    due = Domain.objects.filter(
        is_current | Q(expires_on__lte=off_sale_today + SHORTEST_NOTICE),
        ~Exists(ExpiryWarning.objects.filter(domain=OuterRef("pk"), expires_on=OuterRef("expires_on"))),
        ~Exists(orders_in_hand_over().filter(domain=OuterRef("pk"))),
        status__in=Domain.ON_OFFER,
        expires_on__gt=off_sale_today,
        expires_on__lte=off_sale_today + NOTICE,
    )
    rows = list(due.order_by("expires_on", "name").values_list("pk", "display_name", "expires_on"))
    if not rows:
        return
    context = {
        "count": len(rows),
        "names": [(name, day, day - margin) for _pk, name, day in rows[:NAMES_SHOWN] if day],
        "more": max(len(rows) - NAMES_SHOWN, 0),
        "margin": margin.days,
    }
    mail.send("admin/fulfillment/expiry_warning.txt", context, [shop_settings().email], f"expiry:{rows}")
    with fenced():
        still_there = set(due.values_list("pk", flat=True))
        ExpiryWarning.objects.bulk_create(
            (
                ExpiryWarning(domain_id=pk, expires_on=day)
                for pk, _name, day in rows
                if day and pk in still_there
            ),
            update_conflicts=True,
            update_fields=["expires_on"],
            unique_fields=["domain"],
        )
