"""What buyers and the seller do. A story calls the real use cases, and yields each time that it waits."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any
from uuid import uuid4

from django.contrib.auth.models import User

from catalog.models import Domain
from core.money import Money
from core.submissions.seen import token_of
from fulfillment.actions import buyer as buyers_actions
from fulfillment.marketplaces.sync import watch_marketplaces
from orders.billing.details import Details
from orders.billing.taxing import checked
from orders.models import Order, PaymentMethod, ReviewCase
from orders.offers.models import MoveKind, Offer
from orders.offers.negotiating import OfferRequest, agreed_price_of, make_move, make_offer
from orders.people import user_for
from orders.reasons import Reason
from orders.resolution import Decision
from orders.sealing import OrderRequest, buy_now_price, place_order
from payments import decisions, refunds
from payments.collecting import checkout
from payments.wire.entries import record_wire
from payments.wire.statement_line import StatementLine
from reconciliation.admin.dossier import Dossier
from sandbox.server import Sandbox

Waits = Iterator[timedelta]
MINUTE, HOUR, DAY = timedelta(minutes=1), timedelta(hours=1), timedelta(days=1)

# Between them they meet the home rate, a reverse charge and an export.
BUYERS = {
    "founder": Details("Example Labs Inc.", "1 Example Avenue\nPortland, OR 97201", "US"),
    "webmaster": Details("Example Hosting LLC", "2 Example Road\nAustin, TX 78701", "US"),
    "agency": Details("Example Agency Ltd", "3 Example Lane\nLeeds LS1 4AP", "GB"),
    "marketing": Details("Beispiel Handel GmbH", "Beispielweg 4\n10115 Berlin", "DE"),
    "studio": Details("Beispiel Studio", "Beispielplatz 5\n50667 Köln", "DE"),
    "purchasing": Details("Exemple SARL", "6 rue de l'Exemple\n69001 Lyon", "FR", "FR40303265045"),
    "finance": Details("Example Holdings AG", "Beispielgasse 7\n8001 Zürich", "CH"),
}


@dataclass(frozen=True)
class Scene:
    """One name, the buyer who wants it, the seller, and the world outside."""

    name: str
    role: str
    owner: User
    sandbox: Sandbox

    @property
    def buyer(self) -> User:
        return user_for(f"{self.role}@example.com")

    @property
    def order(self) -> Order:
        return Order.objects.get(domain_name=self.name)

    @property
    def offer(self) -> Offer:
        return Offer.objects.get(domain__name=self.name)

    @property
    def session_id(self) -> str:
        return str(self.order.attempts.latest("created_at").session_id)

    def share_of_price(self, percent: int) -> Money:
        """Rounded to fifty, as people bargain."""
        price = buy_now_price(Domain.objects.get(name=self.name))
        return Money(round(price.minor * percent / 100 / 50_00) * 50_00, price.currency)

    def place_order(self, **choices: Any) -> Order:
        request = OrderRequest(self.name, billing=checked(BUYERS[self.role]), **choices)
        return place_order(self.buyer, request, str(uuid4()))

    def decision(self, record: Order | ReviewCase, note: str) -> Decision:
        dossier = Dossier.of(record)
        return Decision(dossier, token_of(dossier.facts), self.owner, note)


def card_sale(scene: Scene) -> Waits:
    yield from _pay_by_card(scene)
    yield from _transfer_by_code(scene)


def sale_by_push(scene: Scene) -> Waits:
    yield from _pay_by_card(scene)
    buyers_actions.choose_destination(scene.order, "dnsimple", scene.buyer.email)
    yield 20 * MINUTE
    scene.sandbox.registry.accept_push(scene.name)
    yield 10 * MINUTE


def bank_sale(scene: Scene) -> Waits:
    checkout.pay(scene.place_order(payment_method=PaymentMethod.BANK_TRANSFER))
    yield 2 * DAY
    scene.sandbox.stripe.fund(scene.session_id)
    yield 3 * HOUR
    yield from _transfer_by_code(scene)


def wire_sale(scene: Scene) -> Waits:
    order = scene.place_order(payment_method=PaymentMethod.WIRE)
    yield 3 * DAY
    record_wire(scene.order, StatementLine.of(order.amount, "STATEMENT-0417"), scene.owner)
    yield 2 * HOUR
    approval = order.cases.open().get(reason=Reason.RELEASE_APPROVAL)
    decisions.approve_release(scene.decision(approval, "The statement shows the whole amount."))
    yield HOUR
    yield from _transfer_by_code(scene)


def lease(scene: Scene) -> Waits:
    """The shop charges the later instalments by itself."""
    yield from _pay_by_card(scene, months=12)


def open_offer(scene: Scene) -> Waits:
    message, company = "We would like this name for a new product.", BUYERS[scene.role].name
    make_offer(scene.buyer, OfferRequest(scene.name, scene.share_of_price(60), message, company=company))
    yield 5 * HOUR


def countered_offer(scene: Scene) -> Waits:
    yield from open_offer(scene)
    _move(scene, MoveKind.OFFER, scene.owner, 90, "Thank you. I can come down a little.")
    yield DAY


def declined_offer(scene: Scene) -> Waits:
    yield from open_offer(scene)
    _move(scene, MoveKind.DECLINE, scene.owner, message="That is too far below the price.")


def negotiated_sale(scene: Scene) -> Waits:
    yield from countered_offer(scene)
    _move(scene, MoveKind.OFFER, None, 80, "This is as far as our budget goes.")
    yield 3 * HOUR
    _move(scene, MoveKind.ACCEPT, scene.owner)
    yield 2 * HOUR
    yield from _pay_by_card(scene, private_link=agreed_price_of(scene.offer.pk, scene.name))
    yield from _transfer_by_code(scene)


def abandoned_order(scene: Scene) -> Waits:
    checkout.pay(scene.place_order())
    yield HOUR


def refunded_sale(scene: Scene) -> Waits:
    yield from _pay_by_card(scene)
    yield DAY
    order = scene.order
    decision = scene.decision(order, "The buyer ordered the wrong name.")
    refunds.request_refund(decision, order.payments.get(), order.amount, uuid4())


def dispute_open(scene: Scene) -> Waits:
    yield from card_sale(scene)
    yield 10 * DAY
    scene.sandbox.stripe.dispute(scene.order.payments.get().payment_id)


def dispute_won(scene: Scene) -> Waits:
    yield from dispute_open(scene)
    yield 20 * DAY
    scene.sandbox.stripe.set_dispute_status(scene.order.payments.get().disputes.get().pk, "won")
    yield 4 * HOUR
    decisions.mark_dealt_with(scene.decision(scene.order.cases.open().get(), "The bank decided for us."))


def sale_awaiting_staff(scene: Scene) -> Waits:
    """For a name that is too dear for automatic release, or that goes out by hand."""
    yield from _pay_by_card(scene)
    if scene.order.cleared_at:
        buyers_actions.choose_destination(scene.order, "porkbun")


def sale_at_afternic(scene: Scene) -> Waits:
    scene.sandbox.marketplaces.sell("afternic", scene.name)
    yield 2 * MINUTE
    watch_marketplaces()
    yield HOUR
    scene.sandbox.registry.lose(scene.name)


def _move(scene: Scene, kind: MoveKind, staff: User | None, percent: int = 0, message: str = "") -> None:
    offer, amount = scene.offer, scene.share_of_price(percent)
    make_move(offer, kind, offer.version, staff=staff, amount_minor=amount.minor, message=message)


def _pay_by_card(scene: Scene, **choices: Any) -> Waits:
    checkout.pay(scene.place_order(**choices))
    yield 3 * MINUTE
    scene.sandbox.stripe.pay(scene.session_id)
    yield 10 * MINUTE


def _transfer_by_code(scene: Scene) -> Waits:
    buyers_actions.choose_destination(scene.order, "porkbun")
    yield 5 * MINUTE
    code = buyers_actions.reveal_code(scene.order)
    yield 20 * MINUTE
    scene.sandbox.registry.transfer(scene.name, code, "porkbun")
    yield 10 * MINUTE


STORIES: dict[str, Callable[[Scene], Waits]] = {
    story.__name__: story
    for story in (
        *(card_sale, sale_by_push, bank_sale, wire_sale, lease, sale_at_afternic, sale_awaiting_staff),
        *(open_offer, countered_offer, declined_offer, negotiated_sale),
        *(abandoned_order, refunded_sale, dispute_open, dispute_won),
    )
}
