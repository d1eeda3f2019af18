"""Names that are also for sale elsewhere, and what can become of them."""

from contextlib import suppress
from io import BytesIO

from catalog.models import Domain
from fulfillment.marketplaces import files, sync
from fulfillment.marketplaces.adapters import ADAPTERS
from fulfillment.marketplaces.models import Marketplace
from orders.errors import Refusal
from orders.models import ReviewCase
from orders.resolution import dismiss
from sandbox.marketplaces import credentials
from tests.support.shop import NAME

EXTRAS = {
    "afternic": {"floor": 900_00, "extras": {"leasingEnabled": True, "maxLeasePeriod": 24, "hidden": False}},
    "sedo": {"extras": {"category": ["104", "243"], "domainlanguage": "de"}},
    "sellerhub": {"extras": {"description": "A safe place", "displayName": "Harbor.example"}},
}


def connect(key):
    details = {"adapter_key": key, "credentials": credentials(key)}
    return Marketplace.objects.get_or_create(name=ADAPTERS[key].label, defaults=details)[0]


def read_list(shop, key):
    sync.sync_now(marketplace := connect(key))
    shop.drain()
    marketplace.refresh_from_db()
    return marketplace


def list_at(shop, key, name=NAME, **here):
    if not Domain.objects.filter(name=name).exists():
        shop.list(name, **here)
    shop.sandbox.marketplaces.add(key, name, 2000_00, least_offer=500_00, **EXTRAS[key])
    return read_list(shop, key)


def list_at_afternic(shop):
    list_at(shop, "afternic")


def list_by_file(shop):
    shop.list()
    marketplace = Marketplace.objects.create(name="Atom")
    files.import_listings(marketplace, BytesIO(f"Domain\n{NAME}\n".encode()))
    return marketplace


def watch(shop):
    sync.watch_marketplaces()
    shop.catch_up()


def go_down(shop):
    shop.sandbox.faults.answer("*", "^/marketplaces/", 503, times=None)


def dismiss_case(shop, reason):
    dismiss(shop.page_of(ReviewCase.objects.open().get(reason=reason)))


def delisting_fails(shop):
    list_at_afternic(shop)
    shop.sandbox.marketplaces.state.deaf.add("afternic")
    return shop.paid_order()


def sold_there_after_release(shop):
    shop.send_to(order := delisting_fails(shop))
    shop.reveal(order)
    shop.sandbox.marketplaces.sell("afternic", NAME)
    watch(shop)


def sold_there_after_hand_over(shop):
    shop.finish_by_code(delisting_fails(shop))
    shop.sandbox.marketplaces.sell("afternic", NAME)
    watch(shop)


def paid_while_listed_by_file(shop):
    list_by_file(shop)
    return shop.paid_order()


def refunded_after_staff_delisted(shop):
    order = paid_while_listed_by_file(shop)
    dismiss_case(shop, "delist")
    shop.refund(shop.purchase(order))
    shop.catch_up()


def afternic_is_down_at_release(shop):
    list_at_afternic(shop)
    go_down(shop)
    shop.send_to(order := shop.paid_order())
    with suppress(Refusal):
        shop.reveal(order)
    return order


def sale_there_is_cancelled(shop):
    list_at_afternic(shop)
    shop.order()
    deal = shop.sandbox.marketplaces.sell("afternic", NAME)
    watch(shop)
    deal.cancelled = True
    watch(shop)


def afternic_refuses_the_key(shop):
    list_at_afternic(shop)
    shop.order()
    shop.sandbox.marketplaces.state.revoked.add("afternic")
    watch(shop)
