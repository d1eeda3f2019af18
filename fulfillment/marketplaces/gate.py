"""What the release gate asks of other marketplaces: has one of them sold this name?

A sale that it finds is recorded on the name, and that shuts the gate. It never waits for a delisting.
"""

from contextlib import suppress

from fulfillment.marketplaces import accounts, wishes
from fulfillment.marketplaces.models import Listing, Marketplace, Wish
from fulfillment.marketplaces.sightings import look, read_sales
from fulfillment.models import Transfer
from orders.cases import close_cases, open_case
from orders.models import Order
from orders.reasons import Reason, Resolution


def ask_marketplaces(order: Order) -> list[Marketplace]:
    """Gives those that did not answer. Each is asked, since the name may be listed without our knowing."""
    if not accounts.may_call():
        return []
    silent = []
    for marketplace in accounts.connected():
        if marketplace.adapter and marketplace.adapter.reports_sales and not _answers(marketplace, order):
            silent.append(marketplace)
    return silent


def _answers(marketplace: Marketplace, order: Order) -> bool:
    """The listing and the list of sales can each show a sale, so both are asked even if one fails."""
    was_seen = False
    with suppress(*accounts.FAILURES):
        look(accounts.connect(marketplace), marketplace, order.domain)
        was_seen = True
    with suppress(*accounts.FAILURES):
        read_sales(accounts.connect(marketplace), marketplace)
        return was_seen
    return False


def start_delisting(order: Order) -> None:
    wishes.follow(Listing.objects.filter(domain=order.domain_id, wanted=Wish.ON))


def may_have_sold(order: Order, silent: list[Marketplace]) -> bool:
    """Under the order's lock. Only the release itself waits, until an answer comes or staff have looked."""
    if not order.cleared_at or Transfer.objects.filter(order=order, exposed_at__isnull=False).exists():
        return False
    in_doubt = False
    for marketplace in accounts.connected():
        listing = Listing.objects.filter(marketplace=marketplace, domain=order.domain_id).first()
        subject = str(Listing(marketplace=marketplace, domain=order.domain))
        # Until its list has been read to the end, any name may be on it.
        may_be_on_sale = not listing.known_off if listing else not marketplace.listed_at
        if marketplace not in silent:
            close_cases(Reason.SALE_UNKNOWN, subject, Resolution.MARKETPLACE_ANSWERS)
        elif may_be_on_sale:
            evidence = {"name": order.domain_name, "marketplace": marketplace.name, "order": order.number}
            in_doubt |= open_case(Reason.SALE_UNKNOWN, subject, evidence=evidence) is not None
    return in_doubt
