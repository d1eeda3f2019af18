"""The shop as its people use it, so that a test reads as a short story. Jobs run only when a test says so."""

from collections import namedtuple
from datetime import timedelta
from uuid import uuid4

from django.core import mail
from django.db.models import Min
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount
from catalog.status import set_status
from core.money import Money
from core.outbox.models import Job
from core.outbox.queues import Queue
from core.outbox.worker import run_next
from core.submissions.seen import token_of
from fulfillment.actions import buyer
from fulfillment.buyer_status.progress import progress_of
from orders.models import Order, ReviewCase
from orders.people import user_for
from orders.resolution import Decision
from orders.sealing import OrderRequest, place_order
from payments import refunds
from payments.collecting import checkout
from payments.models import Delivery, Event
from reconciliation.admin.dossier import Dossier
from reconciliation.audit import violations

Tally = namedtuple("Tally", "deliveries events payments purchases")

NAME = "harbor.example"
PRICE = 150_000
MAX_JOBS = 5000


def decision_on(record, staff, note):
    dossier = Dossier.of(record)
    return Decision(dossier, token_of(dossier.facts), staff, note)


class Shop:
    def __init__(self, sandbox, clock):
        self.sandbox, self.stripe, self.registry, self.clock = (
            sandbox,
            sandbox.stripe,
            sandbox.registry,
            clock,
        )
        # A test that breaks a rule or a job on purpose says so here.
        self.expects_damage = False

    # The seller

    def account(self, registrar):
        account = RegistrarAccount.objects.filter(name=registrar).first()
        if account is None:
            account = RegistrarAccount(name=registrar, registrar=registrar)
            account.credentials = self.registry.credentials(registrar)
            account.save()
        return account

    def list(self, name=NAME, price=PRICE, currency="EUR", registrar="namecom", manual=False, **fields):
        self.registry.register(name, registrar)
        held = {"registrar": registrar} if manual else {"account": self.account(registrar)}
        return Domain.objects.create(name=name, price_minor=price, currency=currency, **{**held, **fields})

    def set_status(self, status, name=NAME):
        set_status(Domain.objects.filter(name=name), status, "staff staff@example.com")

    # The buyer

    def seal(self, name=NAME, email="buyer@example.com", **request):
        """An order with no Checkout Session yet. The name is listed if need be."""
        if not Domain.objects.filter(name=name).exists():
            self.list(name)
        return place_order(user_for(email), OrderRequest(name, **request), str(uuid4()))

    def order(self, name=NAME, email="buyer@example.com", **request):
        order = self.seal(name, email, **request)
        checkout.pay(order)
        return order

    def session(self, order):
        return order.attempts.exclude(session_id=None).latest("created_at").session_id

    def pay(self, order, **how):
        """Pay at Stripe, and give the event, undelivered."""
        return self.stripe.pay(self.session(order), **how)

    def paid_order(self, name=NAME, email="buyer@example.com", **how):
        """Ordered, paid and announced, with every job done: past the first gate unless something stops it."""
        order = self.order(name, email)
        self.pay(order, **how)
        self.catch_up()
        return self.fresh(order)

    def send_to(self, order, registrar="porkbun", recipient=""):
        buyer.choose_destination(order, registrar, recipient)
        self.drain()

    def reveal(self, order):
        return buyer.reveal_code(self.fresh(order))

    def finish_by_code(self, order, registrar="porkbun"):
        self.send_to(order, registrar)
        self.registry.transfer(order.domain_name, self.reveal(order), registrar)
        self.drain()
        return self.fresh(order)

    # Staff

    def staff(self, email="staff@example.com"):
        user = user_for(email)
        user.is_staff = user.is_superuser = True
        user.save()
        return user

    def page_of(self, record, note="Checked.", email="staff@example.com"):
        """A decision on a case, an order or a payment, as its page shows it now."""
        return decision_on(record, self.staff(email), note)

    def decision(self, order, reason, email="staff@example.com"):
        """The same for the order's one open case with this reason."""
        return self.page_of(ReviewCase.objects.open().get(order=order, reason=reason), email=email)

    def refund(self, payment, minor=None, email="staff@example.com", key=None):
        amount = Money(minor or payment.amount_minor, payment.currency)
        decision = self.page_of(payment, "Agreed with the buyer.", email)
        return refunds.request_refund(decision, payment, amount, key or uuid4())

    # Time and workers

    def drain(self, *queues):
        """Run every job that is due, as the workers would."""
        for _ in range(MAX_JOBS):
            if not any(run_next(queue) for queue in queues or Queue):
                return
        raise AssertionError("The jobs never come to rest.")

    def deliver(self, *events):
        assert set(self.stripe.deliver(*events)) <= {200}
        self.drain()

    def catch_up(self):
        """Deliver all that Stripe has to say and do all the work, until neither has more."""
        self.drain()
        while events := self.stripe.undelivered():
            self.deliver(*events)

    def wait(self, **duration):
        """Let time pass, running each job when it falls due. No webhook arrives meanwhile."""
        end = timezone.now() + timedelta(**duration)
        while True:
            self.drain()
            due = Job.objects.unfinished().aggregate(at=Min("due_at"))["at"]
            self.clock.shift(max(min(due or end, end) - timezone.now(), timedelta(0)))
            if due is None or due > end:
                return

    # What is on record

    def fresh(self, order):
        return Order.objects.get(pk=order.pk)

    def state(self, order):
        return self.fresh(order).state

    def facts(self, order):
        order = self.fresh(order)
        return order.state, order.payment_status, order.transfer_status

    def next_step(self, order):
        return progress_of(self.fresh(order)).next_step

    def purchase(self, order):
        return order.payments.get(accepted=True)

    def reasons(self, order=None):
        """The reasons of the order's open cases, or of all."""
        cases = ReviewCase.objects.open().filter(**({"order": order} if order else {}))
        return sorted(cases.values_list("reason", flat=True))

    def milestones(self, order):
        return list(order.mails.values_list("milestone", flat=True))

    def inbox(self):
        return mail.outbox

    def tally(self, order):
        ids = order.payments.values("payment_id")
        events = Event.objects.filter(payment_id__in=ids)
        return Tally(
            Delivery.objects.filter(event__in=events).count(),
            events.count(),
            order.payments.count(),
            order.payments.filter(accepted=True).count(),
        )

    def check_health(self):
        if self.expects_damage:
            return
        crashed = Job.objects.filter(attempts__gt=0, lease=None).exclude(last_error="").unfinished()
        assert not list(crashed.values_list("key", "last_error"))
        assert not list(violations())
