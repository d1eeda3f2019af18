"""Everything on record about one case, order or payment, read in a fixed number of queries."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Self

from django.db.models import Count, prefetch_related_objects
from django.utils import timezone

from fulfillment.models import Transfer
from fulfillment.progress import Progress, progress_of, with_progress
from orders.models import Order, ReviewCase, TimelineEntry
from orders.outbox.models import Job
from payments.books import Books
from payments.models import Event, Payment

LONGEST_TIMELINE = 500


@dataclass(frozen=True)
class Dossier:
    order: Order | None
    case: ReviewCase | None = None
    # The payment that the page is about, where it is about one.
    payment_id: str = ""

    @classmethod
    def of(cls, record: ReviewCase | Order | Payment) -> Self:
        orders = with_progress(Order.objects.all())
        if isinstance(record, Order):
            return cls(orders.get(pk=record.pk))
        order = orders.get(pk=record.order_id) if record.order_id else None
        return cls(order, record if isinstance(record, ReviewCase) else None, record.payment_id)

    @cached_property
    def all_books(self) -> list[Books]:
        found = (
            self.order.payments.all() if self.order else Payment.objects.filter(payment_id=self.payment_id)
        )
        payments = sorted(found, key=lambda payment: (payment.payment_id != self.payment_id, payment.pk))
        prefetch_related_objects(payments, "refunds", "disputes", "refund_intents__requested_by")
        return [Books.of(payment) for payment in payments]

    @property
    def books(self) -> Books | None:
        """Those of the payment that the page is about, or else of the order's purchase."""
        if self.payment_id:
            return next((each for each in self.all_books if each.payment.payment_id == self.payment_id), None)
        return next((each for each in self.all_books if each.payment.accepted), None)

    @property
    def refundable(self) -> list[Books]:
        """The payments that can be refunded from this page. An order's own page offers each of them."""
        concerned = [self.books] if self.case or self.payment_id else self.all_books
        return [books for books in concerned if books and _can_refund(books)]

    @property
    def transfer(self) -> Transfer | None:
        return getattr(self.order, "transfer", None)

    @property
    def cleared_until(self) -> datetime | None:
        """While somebody is cleared to push the name by hand."""
        until = self.transfer.clearance_until if self.transfer else None
        return until if until and until > timezone.now() else None

    @cached_property
    def progress(self) -> Progress | None:
        return progress_of(self.order) if self.order else None

    @cached_property
    def other_cases(self) -> list[ReviewCase]:
        if not (self.order or self.payment_id):
            return []
        about = {"order": self.order} if self.order else {"payment_id": self.payment_id}
        cases = ReviewCase.objects.filter(**about).order_by("-resolved_at", "urgency", "pk")
        return [case for case in cases if case != self.case]

    @cached_property
    def timeline(self) -> list[TimelineEntry]:
        """Newest first."""
        return list(self.order.timeline.reverse()[:LONGEST_TIMELINE]) if self.order else []

    @cached_property
    def events(self) -> list[Event]:
        events = Event.objects.filter(payment_id__in=[books.payment.payment_id for books in self.all_books])
        return list(events.defer("body").annotate(times=Count("deliveries")).order_by("received_at"))

    @cached_property
    def jobs(self) -> list[Job]:
        if self.order is None:
            return []
        return list(Job.objects.unfinished().filter(order_id=self.order.pk).order_by("due_at"))


def _can_refund(books: Books) -> bool:
    # What was received is known only from a reading, and a refund starts with one.
    never_read = books.payment.read_at is None
    return never_read or (books.refundable.minor > 0 and not books.is_in_chargeback)
