"""Moves in words, for the thread and for mail. The seller's side is English, like the admin."""

from django.utils.translation import gettext_lazy as _

from orders.offers.models import Move, MoveKind, OfferStatus, Party

# By move: what the buyer reads, and what the seller reads.
_WORDS = {
    (Party.BUYER, MoveKind.OFFER): (_("You offered %(amount)s"), "The buyer offered %(amount)s"),
    (Party.SELLER, MoveKind.OFFER): (_("The seller asked for %(amount)s"), "You asked for %(amount)s"),
    (Party.BUYER, MoveKind.ACCEPT): (_("You accepted %(amount)s"), "The buyer accepted %(amount)s"),
    (Party.SELLER, MoveKind.ACCEPT): (_("Your offer of %(amount)s was accepted"), "You accepted %(amount)s"),
    (Party.SHOP, MoveKind.ACCEPT): (
        _("Your offer of %(amount)s was accepted"),
        "The shop accepted %(amount)s for you",
    ),
    (Party.BUYER, MoveKind.DECLINE): (_("You ended the negotiation"), "The buyer withdrew"),
    (Party.SELLER, MoveKind.DECLINE): (_("The seller declined"), "You declined"),
    (Party.BUYER, MoveKind.MESSAGE): (_("You wrote a message"), "The buyer wrote"),
    (Party.SELLER, MoveKind.MESSAGE): (_("The seller wrote a message"), "You wrote"),
    (Party.SHOP, MoveKind.EXPIRED): (_("The offer of %(amount)s expired"), "The offer of %(amount)s expired"),
    (Party.SHOP, MoveKind.BOUGHT): (_("You bought the name"), "The buyer bought the name"),
    (Party.SHOP, MoveKind.LOST): (
        _("The name was sold or taken off sale"),
        "The name was sold to somebody else, or taken off sale",
    ),
    (Party.SHOP, MoveKind.RESERVED_FOR_ANOTHER): (
        _("The name was reserved for another buyer"),
        "The buyer was told that another has reserved the name",
    ),
    (Party.SHOP, MoveKind.RESERVATION_ENDED): (
        _("The other buyer's reservation ended"),
        "The buyer was told that the other reservation ended",
    ),
}

STATUS_FOR_SELLER = dict(OfferStatus.choices) | {
    OfferStatus.OPEN: "Waiting for you",
    OfferStatus.COUNTERED: "Waiting for the buyer",
    OfferStatus.BOUGHT: "Sold",
}


def headline(move: Move, reader: Party) -> str:
    words = _WORDS[Party(move.by), MoveKind(move.kind)][reader == Party.SELLER]
    return str(words) % {"amount": move.amount.short}
