"""Buyers and the seller negotiate, often at the same moment or from a page that has grown old."""

from catalog.models import Domain
from core.money import Money
from orders.errors import Stale
from orders.offers.models import MoveKind, Offer
from orders.offers.negotiating import OfferRequest, make_move, make_offer
from orders.people import user_for
from tests.faults.judge import Problem
from tests.faults.simulation.buyers import BUYERS, place
from tests.faults.simulation.run import one_of, pick

FLOOR = 123_400
KINDS = {MoveKind.ACCEPT: 5, MoveKind.OFFER: 3, MoveKind.DECLINE: 1, MoveKind.MESSAGE: 1}


def begin(run, dice):
    run.list("namecom", floor_minor=FLOOR, offer_currency="EUR")
    for _ in range(3):
        open_one(run, dice)
    move_at_once(run, dice)


def an_amount(dice):
    """Never the floor itself, so that any sight of that is a leak."""
    return dice.randrange(80, 150) * 1000


def offers():
    return Offer.objects.order_by("pk")


def bargained():
    return list(Domain.objects.filter(floor_minor=FLOOR).order_by("name").values_list("name", flat=True))


def open_one(run, dice):
    email, name, minor = dice.choice(BUYERS), dice.choice([*run.names, *bargained() * 9]), an_amount(dice)
    with run.trying(email, "offers", minor, "for", name):
        make_offer(user_for(email), OfferRequest(name, Money(minor, "EUR")))


def move(run, dice, page, staff):
    """`page` is the offer as its maker saw it."""
    kind, minor = pick(dice, KINDS), an_amount(dice)
    with run.trying("staff" if staff else "its buyer", kind, minor, "on", page, "version", page.version):
        try:
            after = make_move(page, kind, page.version, staff=staff, amount_minor=minor, message="Well?")
        except Stale:
            run.reached.add("a move overtaken")
            raise
        if (page.pk, page.version) in run.moved_from:
            run.problems.append(Problem("two moves from one page", str(page)))
        run.moved_from.add((page.pk, page.version))
        if kind == MoveKind.ACCEPT and after.agreed_price.price != page.amount:
            run.problems.append(Problem("agreed to an unseen price", str(page)))
    if any(Money(FLOOR, "EUR").short in message.body for message in run.sandbox.mailbox.messages):
        run.problems.append(Problem("the floor was mailed", str(page)))


def move_at_once(run, dice):
    """Both sides have the same page open, and either may click twice."""
    page = dice.choice(list(offers().live()) or [None])
    for staff in dice.sample([*run.staff, None], 3) if page else ():
        move(run, dice, page, staff)


def leave_a_page_open(run, dice):
    run.offer_pages.append(one_of(dice, offers().live()))


def use_an_old_page(run, dice):
    move(run, dice, one_of(dice, run.offer_pages), dice.choice([run.staff[0], None]))


def order_as_agreed(run, dice):
    """With any price that was ever agreed, and now and then with somebody else's."""
    offer = one_of(dice, offers().exclude(agreed_price=None))
    email = offer.buyer.email if dice.random() < 0.8 else dice.choice(BUYERS)
    place(run, dice, offer.domain.name, email, private_link=offer.agreed_price)


def order_at_the_list_price(run, dice):
    place(run, dice, one_of(dice, bargained()), dice.choice(BUYERS))


MOVES = {
    open_one: 2,
    move_at_once: 4,
    leave_a_page_open: 1,
    use_an_old_page: 2,
    order_as_agreed: 4,
    order_at_the_list_price: 1,
}
