"""A shop that has something for every page to show, so that every form is on some page."""

from datetime import timedelta
from io import BytesIO

from django.utils import timezone

from catalog.models import DiscountCode
from fulfillment.actions import buyer
from fulfillment.custody.sync import sync_custody
from fulfillment.leases import nameservers
from fulfillment.marketplaces import files
from fulfillment.marketplaces.models import Marketplace
from orders.models import PrivateLink
from seller.models import TaxRule
from tests.accounting.invoices.selling import billed, sold, taxing
from tests.fulfillment.marketplaces.stories import list_at
from tests.orders.offers.steps import offer, seller
from tests.payments.leases import allow, lease
from tests.payments.wires import record, wire_order
from tests.storefront.visitors import stored_enquiry

LINK = "/private/token/"


def stock(shop):
    _orders(shop)
    _names(shop)
    taxing()
    TaxRule.objects.create(place="FR", percent=20)
    invoiced = sold(shop, "invoiced.example", billed())
    shop.stripe.pay_out("eur")
    shop.send_to(invoiced)
    shop.reveal(invoiced)
    buyer.report_problem(invoiced, "The code is refused.")
    shop.catch_up()


def _orders(shop):
    nameservers.ask(lease(shop, paid=1, name="leased.example"), ["a.old.example", "b.old.example"])
    shop.refund(record(shop, wire_order(shop, "wired.example")))
    record(shop, wire_order(shop, "recorded.example"), reference="TX-1002")
    wire_order(shop, "unpaid.example")
    shop.order("by-card.example")
    shop.list("by-hand.example", registrar="namecheap", manual=True)
    shop.send_to(shop.paid_order("by-hand.example"))
    astray = shop.paid_order("astray.example")
    shop.send_to(astray)
    shop.registry.transfer("astray.example", shop.reveal(astray), "gandi")
    shop.paid_order("paid.example")
    shop.stripe.dispute(shop.purchase(shop.paid_order("disputed.example")).payment_id)
    shop.order("reserved.example", "other@example.com")
    shop.wait(minutes=1)


def _names(shop):
    free = shop.list("a-free.example", categories=["Travel"], featured=True)
    allow(shop, name=free.name)
    stored_enquiry(free, "lead@example.com", "How much?")
    DiscountCode.objects.create(code="TEN", percent_off=10)
    PrivateLink.objects.create(
        token_digest=PrivateLink.digest("token"),
        domain=free,
        price_minor=120_000,
        currency="EUR",
        expires_at=timezone.now() + timedelta(days=1),
        created_by=shop.staff(),
    )
    offer(shop, name="offered.example")
    seller(shop, offer(shop, name="countered.example"), "offer", 140_000)
    seller(shop, offer(shop, name="agreed.example"), "accept")
    list_at(shop, "afternic", "elsewhere.example", currency="USD")
    atom = Marketplace.objects.create(name="Atom")
    for name in ("offered.example", free.name):
        files.import_listings(atom, BytesIO(f"Domain\n{name}\n".encode()))
    shop.registry.register("found.example", "namecom")
    sync_custody()
