from dataclasses import dataclass
from datetime import timedelta

from orders.catalog.models import Domain

from orders.models import Order
from tests.support.shop import Shop


@dataclass
class Sale:
    """One story's part of the shop: the name KEY.example, and its buyer KEY@example.com."""

    shop: Shop
    key: str

    def __post_init__(self):
        self.name, self.email = f"{self.key}.example", f"{self.key}@example.com"
        self.stripe, self.registry, self.faults = (
            self.shop.stripe,
            self.shop.registry,
            self.shop.sandbox.faults,
        )

    @property
    def listing(self):
        return Domain.objects.filter(name=self.name)

    @property
    def order(self):
        return Order.objects.get(buyer_email=self.email)

    @property
    def payment(self):
        """The first, if there are several."""
        return self.order.payments.earliest("id")

    def list(self, **fields):
        return self.shop.list(self.name, **fields)

    def open(self, **request):
        return self.shop.order(self.name, self.email, **request)

    def pay(self, **how):
        return self.shop.paid_order(self.name, self.email, **how)

    def pay_a_copy(self, **changes):
        self.stripe.pay(self.stripe.copy_session(self.shop.session(self.order), **changes))
        self.shop.catch_up()

    def make_code_ready(self):
        self.shop.send_to(self.pay())

    def show_code(self):
        self.make_code_ready()
        return self.shop.reveal(self.order)

    def finish(self):
        self.shop.finish_by_code(self.pay())

    def push(self, registrar, manual=False):
        self.list(registrar=registrar, manual=manual)
        self.shop.send_to(self.pay(), registrar, "buyer")

    def refund(self, minor=None):
        """By staff, in the shop. Gives the id of Stripe's refund, if it was made."""
        self.shop.refund(self.payment, minor)
        self.shop.catch_up()
        return self.payment.refunds.order_by("created_at").values_list("id", flat=True).last()

    def fail(self, refund_id):
        self.stripe.set_refund_status(refund_id, "failed")
        self.shop.catch_up()

    def dispute(self, *statuses):
        dispute = self.stripe.dispute(self.payment.payment_id)
        for status in statuses:
            self.shop.catch_up()
            self.stripe.set_dispute_status(dispute.object_id, status)
        self.shop.catch_up()

    def decide(self, reason, use_case, *arguments):
        use_case(self.shop.decision(self.order, reason), *arguments)
        self.shop.catch_up()

    def wait(self, **duration):
        self.shop.catch_up()
        self.shop.clock.shift(timedelta(**duration))
        self.shop.catch_up()
