"""What a new shop has yet to do before it can sell. Nothing here is ticked by hand."""

from collections.abc import Iterator
from typing import NamedTuple

from django.conf import settings
from django.urls import reverse

from catalog.models import Domain
from orders.models import Order
from orders.states import State
from payments.models import Event, StripeStatus
from payments.stripe.webhooks import endpoint
from reconciliation.rehearsal.steps import in_the_demo
from seller.settings import shop_settings


class Step(NamedTuple):
    title: str
    why: str
    url: str


def steps_left() -> list[Step]:
    has_sold = settings.LIVE and Order.objects.filter(state=State.FULFILLED).exists()
    return [] if has_sold or in_the_demo() else [*_in_the_admin(), *_on_the_server()]


def _in_the_admin() -> Iterator[Step]:
    shop, page = shop_settings(), reverse("admin:seller_shopsettings_changelist")
    if shop.name == settings.UNNAMED_SHOP:
        yield Step("Name your shop", "Add a logo and a colour too, if you have them.", f"{page}#your-shop")
    if shop.email == settings.NO_SHOP_EMAIL:
        why = f"Buyers are now told to write to {shop.email}."
        yield Step("Give your contact address", why, f"{page}#who-you-are")
    if not shop.legal_details:
        why = "Buyers look for your company and address before they pay, and receipts need them."
        yield Step("Say who the seller is", why, f"{page}#who-you-are")
    if not Domain.objects.filter(status=Domain.Status.LISTED).exists():
        why = "Add one, or import your portfolio from a spreadsheet."
        yield Step("List a name for sale", why, reverse("admin:catalog_domain_changelist"))


def _on_the_server() -> Iterator[Step]:
    help_ = reverse("admin:seller_shopsettings_changelist") + "#server"
    if ".smtp." not in settings.EMAIL_BACKEND:
        yield Step("Connect a mail server", "Buyers sign in with a code that is mailed to them.", help_)
    if not _stripe_reaches_us():
        how = (
            "Keep “stripe listen” running: “domainseal connect” prints the command."
            if endpoint.is_local()
            else "Run “domainseal connect”."
        )
        yield Step("Let Stripe announce payments", how, help_)
    if not settings.LIVE:
        why = (
            "Rehearse with test cards. Then start the shop with Stripe's live key and a database of its own."
        )
        yield Step("Go live", why, reverse("admin:reconciliation_rehearsal_changelist"))


def _stripe_reaches_us() -> bool:
    return StripeStatus.current().endpoint == StripeStatus.Endpoint.ENABLED or Event.objects.exists()
