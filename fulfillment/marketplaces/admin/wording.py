from fulfillment.marketplaces.adapters.base import Seen
from fulfillment.marketplaces.models import Listing, Wish
from orders.messages import Message, worded


def failure(problem: Message) -> str:
    """The transport is the registrars', and so are its messages."""
    return worded(problem, {}).replace("The registrar", "The marketplace")


def standing(listing: Listing) -> str:
    if listing.gap_since:
        return "being taken off" if listing.wanted == Wish.OFF else "being put back"
    if listing.taken_off and listing.seen in (Seen.ABSENT, Seen.IDLE):
        return "taken off" if listing.marketplace.adapter else "left to staff to take off"
    return Seen(listing.seen).label.lower()
