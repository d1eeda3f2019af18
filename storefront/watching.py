"""Telling a visitor that a reserved name is on sale again, or gone for good.

The mail goes only to an address that has signed in, so nobody can ask in a stranger's name. Each watch is one
job that keeps looking at its name, so it does not matter by which way the name comes back.
"""

from datetime import datetime, timedelta

from django.contrib.auth.models import User
from django.db import transaction
from django.db.models import Exists, OuterRef, TextField, Value
from django.db.models.functions import Cast, Concat
from django.utils import timezone
from django.utils.translation import gettext as _

from catalog.availability import Sale, obstacle_to
from catalog.models import Domain
from core.outbox.models import Job
from orders import mail
from orders.errors import Refusal
from storefront.jobs import WatchName
from storefront.listings import listing_of
from storefront.models import Watch

KEPT = timedelta(days=90)
# Most reservations end within the hour. A name that is held for longer is looked at less often.
SHORTEST_PAUSE, LONGEST_PAUSE = timedelta(minutes=1), timedelta(hours=1)


def is_watching(user_id: int | None, domain: Domain) -> bool:
    return user_id is not None and Watch.objects.filter(domain=domain, user_id=user_id).exists()


def check_can_watch(user: User, domain: Domain) -> None:
    listing = listing_of(domain)
    if listing.is_sold:
        raise Refusal(_("This name has been sold."))
    if listing.hold is None:
        raise Refusal(_("This name is no longer reserved."))
    if listing.order and listing.order.buyer_id == user.pk:
        raise Refusal(_("You already have order %s for this name.") % listing.order.number)
    if listing.hold.buyer_id == user.pk:
        raise Refusal(_("This name is reserved for you."))


@transaction.atomic
def start(user: User, domain: Domain, language: str) -> None:
    check_can_watch(user, domain)
    watch, _is_new = Watch.objects.update_or_create(domain=domain, user=user, defaults={"language": language})
    WatchName(watch.pk).enqueue(str(watch.pk))


def stop(user: User, domain: Domain) -> None:
    Watch.objects.filter(domain=domain, user=user).delete()


def forget_dropped() -> None:
    """Nobody looks after a watch whose job staff have dropped, so its page must not promise a mail."""
    key = Concat(Value(WatchName.key_for("")), Cast(OuterRef("pk"), TextField()), output_field=TextField())
    ended = Job.objects.filter(key=key, finished_at__isnull=False, given_up=False)
    Watch.objects.filter(Exists(ended)).delete()


def tell_if_back(watch_id: int) -> datetime | None:
    """Gives the time at which to look again."""
    watch = Watch.objects.select_related("user", "domain__account").filter(pk=watch_id).first()
    if watch is None:
        return None
    listing, now = listing_of(watch.domain), timezone.now()
    age = now - watch.created_at
    is_their_own = listing.hold is not None and listing.hold.buyer_id == watch.user_id
    is_gone = watch.domain.status == Domain.Status.SOLD
    if watch.user.is_active and age < KEPT and not is_their_own:
        if not is_gone and (listing.hold or obstacle_to(Sale.PUBLIC, watch.domain)):
            return now + min(max(age / 60, SHORTEST_PAUSE), LONGEST_PAUSE)
        cause, to = f"watch:{watch.pk}:{watch.created_at.isoformat()}", [watch.user.email]
        template = "mail/watched_name_sold.txt" if is_gone else "mail/back_on_sale.txt"
        mail.send(template, {"domain": watch.domain}, to, cause, language=watch.language)
    watch.delete()
    return None
