"""One real backup catches many leases, each at another point. The shop trades on, and is then restored."""

from contextlib import suppress
from datetime import timedelta

import pytest

from accounting.invoices.models import Invoice
from fulfillment.actions import staff
from fulfillment.leases import nameservers
from orders.models import ReviewCase
from payments import decisions
from payments.collecting import checkout
from payments.leases import charging, ending
from payments.models import Payment
from payments.providers.errors import ProviderUnavailable
from tests.accounting.invoices.selling import billed, taxing
from tests.faults.judge import harm
from tests.payments.leases import change_card, jump_to, lease, purchase

pytestmark = pytest.mark.slow

OWN = ("a.seller.example", "b.seller.example")
THEIRS, OTHERS = ("a.buyer.example", "b.buyer.example"), ("a.other.example", "b.other.example")


class Charged:
    """Three months. The backup is taken as the second falls due, and restored eleven days later."""

    # What Stripe has taken once the third is due, the order's state, and what is left for staff.
    ends = (["1-1", "2-2", "3-3"], "payment_confirmed", ["release_approval"])

    def __init__(self, shop):
        self.shop, self.name = shop, f"{type(self).__name__.lower()}.example"
        shop.list(self.name)
        shop.registry[self.name].nameservers = OWN

    def begin(self, paid=1):
        self.order = lease(self.shop, paid, name=self.name, email=f"buyer@{self.name}", billing=billed())

    def before_backup(self): ...
    def after_backup(self): ...
    def before_restore(self): ...
    def after_restore(self): ...
    def once_it_goes_on(self): ...

    def now(self):
        return self.shop.fresh(self.order)

    def case(self, reason):
        return self.shop.decision(self.order, reason)

    def lend(self, hosts):
        nameservers.ask(self.now(), hosts)
        nameservers.approve(self.case("nameservers_asked"))
        self.shop.drain()
        assert tuple(self.shop.registry[self.name].nameservers) == hosts

    @property
    def outcome(self):
        intents = self.shop.stripe.payment_intents.values()
        paid = (each["metadata"] for each in intents if each["status"] == "succeeded")
        taken = [each["domainseal_instalments"] for each in paid if each["domainseal_domain"] == self.name]
        return taken, self.now().state, self.shop.reasons(self.order)


class ChargeCommitted(Charged):
    lost_call, has_intent = "/v1/payment_intents$", False

    def before_backup(self):
        self.shop.sandbox.faults.drop("POST", self.lost_call, times=None)
        with suppress(ProviderUnavailable):
            charging.charge(self.now())
        self.shop.sandbox.faults.clear()
        assert bool(self.order.attempts.live().get().session_id) == self.has_intent


class ChargeUnconfirmed(ChargeCommitted):
    lost_call, has_intent = "/confirm$", True


class FirstCheckoutOpen(Charged):
    """It begins a month after the others."""

    ends = (["1-1", "2-2"], "leasing", [])

    def begin(self): ...

    def before_backup(self):
        super().begin(paid=0)
        checkout.pay(self.order)

    def after_backup(self):
        self.shop.pay(self.order)


class FirstCheckoutUnknown(FirstCheckoutOpen):
    """So the backup knows of no consent to charge a card, and the buyer is asked to pay."""

    ends = (["1-1"], "leasing", ["lease_overdue"])

    def before_backup(self):
        Charged.begin(self, paid=0)

    def after_backup(self):
        checkout.pay(self.order)
        self.shop.pay(self.order)


class PaidOff(Charged):
    ends = (["1-1", "2-3"], "awaiting_fulfillment", ["buyer_silent"])

    def after_backup(self):
        charging.pay_by_link(self.now(), pay_off=True)
        self.shop.pay(self.order)


class HandedOver(PaidOff):
    ends = (["1-1", "2-3"], "fulfilled", [])

    def before_restore(self):
        assert self.shop.finish_by_code(self.now()).state == "fulfilled"

    def after_restore(self):
        staff.confirm_complete(self.case("restored"))


class NewCard(Charged):
    ends = (["1-1", "2-2"], "leasing", ["lease_overdue"])

    def after_backup(self):
        change_card(self.shop, self.order)


class Refunded(Charged):
    ends = (["1-1"], "refunded", ["nameservers_to_restore"])

    def after_backup(self):
        self.shop.refund(purchase(self.order, 1))


class EndedUnnoticed(Charged):
    ends = (["1-1"], "leasing", ["lease_overdue"])

    def after_backup(self):
        ending.end_by_buyer(self.now())


class Defaulted(Charged):
    ends = (["1-1"], "cancelled", ["nameservers_to_restore"])

    def after_backup(self):
        self.shop.stripe.decline_card(self.now().customer.id)

    def before_restore(self):
        ending.end_by_staff(self.case("lease_overdue"))

    def after_restore(self):
        ending.end_by_staff(self.case("restored"))


class LentSinceTheBackup(Charged):
    """The name must not go back on sale while it points at its last buyer's servers."""

    ends = (["1-1", "2-2"], "cancelled", ["nameservers_to_restore"])

    def before_restore(self):
        self.lend(THEIRS)

    def once_it_goes_on(self):
        ending.end_by_buyer(self.now())


class LentAgain(LentSinceTheBackup):
    """The nameservers that the shop finds, and later puts back, are the buyer's."""

    def once_it_goes_on(self):
        self.lend(OTHERS)
        super().once_it_goes_on()


STORIES = [
    *(ChargeCommitted, ChargeUnconfirmed, PaidOff, HandedOver, NewCard),
    *(Refunded, EndedUnnoticed, Defaulted, LentSinceTheBackup, LentAgain),
]
# Only these are ordered once invoices are on, since each PDF is slow to make.
INVOICED = [FirstCheckoutOpen, FirstCheckoutUnknown, Charged]


def test_every_lease_goes_on_or_ends_as_it_would_have(shop, stripe, backup, reconcile):
    def each_does(step):
        for story in stories:
            getattr(story, step)()

    def days_pass(*leaps):
        for days in leaps:
            shop.clock.shift(timedelta(days=days))
            shop.catch_up()

    def staff_decide(reason, decide):
        for case in ReviewCase.objects.open().filter(reason=reason):
            decide(shop.page_of(case))

    stories = [story(shop) for story in (*STORIES, *INVOICED)]
    for story in stories:
        if type(story) is INVOICED[0]:
            taxing()
        story.begin()
    jump_to(shop, stories[-1].order, 2)
    each_does("before_backup")
    backup.take()
    in_the_backup = set(Invoice.objects.values_list("number", flat=True))
    each_does("after_backup")
    days_pass(0, 11)
    each_does("before_restore")
    shop.catch_up()
    forgotten = set(Invoice.objects.values_list("number", flat=True)) - in_the_backup

    backup.restore()
    reconcile("--after-restore")
    shop.drain()
    staff_decide("session_mismatch", decisions.accept_payment)
    each_does("after_restore")
    staff_decide("restored", staff.confirm_not_handed_over)
    each_does("once_it_goes_on")
    days_pass(0, 21, 11)

    assert {story.name: story.outcome for story in stories} == {story.name: story.ends for story in stories}
    assert all(story.now().holds_name for story in stories)
    # The decision on the one refund is forgotten. The judge and the audit find nothing else.
    assert [problem.kind for problem in harm(shop.sandbox)] == ["refund that nobody asked for"]
    paid = {key for key, intent in stripe.payment_intents.items() if intent["status"] == "succeeded"}
    assert set(Payment.objects.filter(accepted=True).values_list("payment_id", flat=True)) == paid
    invoices = Invoice.objects.filter(kind="invoice")
    assert invoices.count() == sum(len(story.ends[0]) for story in stories if type(story) in INVOICED)
    assert forgotten
    assert not Invoice.objects.filter(number__in=forgotten)
