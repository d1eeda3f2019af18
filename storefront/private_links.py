"""Making and revoking private links, for the admin and the API."""

import secrets
from datetime import timedelta
from typing import NamedTuple

from django.conf import settings
from django.contrib.auth.models import User
from django.core.exceptions import ValidationError
from django.db import transaction
from django.db.models import Case, Exists, OuterRef, QuerySet, TextChoices, Value, When
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac

from catalog.models import Domain
from catalog.names import InvalidName, parse_name
from core.money import Money
from orders.errors import Refusal
from orders.models import Order, PrivateLink
from orders.sealing import buy_now_price
from orders.ways_to_pay import ways_to_pay
from storefront.listings import listing_of

USUAL_DAYS, MOST_DAYS = 7, 365


class LinkStatus(TextChoices):
    OPEN = "open"
    USED = "used"
    REVOKED = "revoked"
    EXPIRED = "expired"


class Made(NamedTuple):
    link: PrivateLink
    # Only its digest is stored, so it cannot be looked up later.
    address: str
    # What the link tells a buyer for now, if it cannot sell the name.
    refusal: str


def unsold_domain(name: str) -> Domain:
    try:
        domain = Domain.objects.get(name=parse_name(name, allow_reserved=True).ascii)
    except InvalidName as error:
        raise ValidationError(str(error)) from error
    except Domain.DoesNotExist:
        raise ValidationError("This name is not in the catalogue.") from None
    if listing_of(domain).is_sold:
        raise ValidationError("This name has been sold.")
    return domain


def chargeable(price: Money | None) -> Money:
    if price is None or not ways_to_pay(price):
        raise ValidationError("None of the shop's ways to pay can take this amount.")
    return price


@transaction.atomic
def make_link(domain: Domain, price: Money, days: int, lead_email: str, by: User, key: str = "") -> Made:
    """The address follows from the key and the terms, so the same request again makes no second link."""
    terms = repr([key or secrets.token_urlsafe(), by.pk, domain.pk, price, lead_email, days])
    token = salted_hmac("private link", terms, algorithm="sha256").hexdigest()[:48]
    link, _ = PrivateLink.objects.get_or_create(
        token_digest=PrivateLink.digest(token),
        defaults={
            "domain": domain,
            "price_minor": price.minor,
            "currency": price.currency,
            "lead_email": lead_email,
            "expires_at": timezone.now() + timedelta(days=days),
            "created_by": by,
        },
    )
    if lead_email:
        domain.enquiries.filter(email__iexact=lead_email).update(answered=True)
    return Made(link, settings.SITE_URL + reverse("private", args=[token]), _refusal(link))


def revoke(links: QuerySet[PrivateLink]) -> int:
    """Orders that were already placed stand. An offer's price is taken back in its negotiation."""
    return links.filter(buyer=None, revoked_at=None).update(revoked_at=timezone.now())


def with_status(links: QuerySet[PrivateLink]) -> QuerySet[PrivateLink]:
    """Those that staff made. The prices that came of offers are shown with their offers."""
    linked = Order.objects.filter(private_link__isnull=False)  # or PostgreSQL reads every order
    paid = linked.filter(private_link=OuterRef("pk"), first_paid_at__isnull=False)
    status = Case(
        When(Exists(paid), then=Value(LinkStatus.USED.value)),
        When(revoked_at__isnull=False, then=Value(LinkStatus.REVOKED.value)),
        When(expires_at__gt=timezone.now(), then=Value(LinkStatus.OPEN.value)),
        default=Value(LinkStatus.EXPIRED.value),
    )
    return links.filter(buyer=None).annotate(status=status)


def _refusal(link: PrivateLink) -> str:
    try:
        buy_now_price(link.domain, link)
    except Refusal as refusal:
        return str(refusal)
    return ""
