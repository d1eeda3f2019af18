"""Buyers and the seller negotiate, often at the same moment or from a page that has grown old."""

from django.core import mail

from core.money import Money
from orders.errors import Stale
from orders.offers.models import MoveKind, Offer
from orders.offers.negotiating import OfferRequest, make_move, make_offer
from orders.people import user_for
from orders.sealing import OrderRequest, place_order
from payments.collecting import checkout
from tests.faults.judge import Problem
from tests.faults.simulation.buyers import BUYERS, order_a_name
from tests.faults.simulation.run import BARGAINED, FLOOR, NAMES, one_of, pick
from tests.seller.choices import choose

KINDS = {MoveKind.ACCEPT: 5, MoveKind.OFFER: 3, MoveKind.DECLINE: 1, MoveKind.MESSAGE: 1}


def begin(run, dice):
    choose(accept_floor=dice.random() < 0.5)
    for _ in range(3):
        open_one(run, dice)
    move_at_once(run, dice)


def an_amount(dice):
    """Never the floor itself, so that any sight of that is a leak."""
    return dice.randrange(80, 150) * 1000


def offers():
    return Offer.objects.order_by("pk")


def open_one(run, dice):
    email, name, minor = dice.choice(BUYERS), dice.choice([*NAMES, *[BARGAINED] * 9]), an_amount(dice)
    with run.trying(email, "offers", minor, "for", name):
        make_offer(user_for(email), OfferRequest(name, Money(minor, "EUR")))


def move(run, dice, page, staff):
    """`page` is the offer as its maker saw it."""
    kind, minor = pick(dice, KINDS), an_amount(dice)
    with run.trying("staff" if staff else "its buyer", kind, minor, "on", page, "version", page.version):
        try:
            after = make_move(page, kind, page.version, staff=staff, amount_minor=minor, message="Well?")
        except Stale:
            run.reached["a move overtaken"] += 1
            raise
        if (page.pk, page.version) in run.moved_from:
            run.problems.append(Problem("two moves from one page", str(page)))
        run.moved_from.add((page.pk, page.version))
        if kind == MoveKind.ACCEPT and after.agreed_price.price != page.amount:
            run.problems.append(Problem("agreed to an unseen price", str(page)))
    if any(Money(FLOOR, "EUR").short in message.body for message in mail.outbox):
        run.problems.append(Problem("the floor was mailed", str(page)))


def move_at_once(run, dice):
    """Both sides have the same page open, and either may click twice."""
    page = dice.choice(list(offers().live()) or [None])
    for staff in dice.sample([run.staff, run.staff, None], 3) if page else ():
        move(run, dice, page, staff)


def leave_a_page_open(run, dice):
    run.offer_pages.append(one_of(dice, offers().live()))


def use_an_old_page(run, dice):
    move(run, dice, one_of(dice, run.offer_pages), dice.choice([run.staff, None]))


def order_as_agreed(run, dice):
    """With any price that was ever agreed, and now and then with somebody else's."""
    offer = one_of(dice, offers().exclude(agreed_price=None))
    buyer = offer.buyer if dice.random() < 0.8 else user_for(dice.choice(BUYERS))
    wanted = OrderRequest(offer.domain.name, private_link=offer.agreed_price)
    with run.trying(buyer, "orders at the price of", offer):
        checkout.pay(place_order(buyer, wanted, f"{offer} {dice.randrange(4)}"))


def order_at_the_list_price(run, dice):
    order_a_name(run, dice, BARGAINED)


MOVES = {
    open_one: 2,
    move_at_once: 4,
    leave_a_page_open: 1,
    use_an_old_page: 2,
    order_as_agreed: 4,
    order_at_the_list_price: 1,
}
