"""The interface of a provider. It only talks and translates: what its words mean is for the recorder.

A method that calls out is never called under a lock, and raises only what `errors.py` declares.
"""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime, timedelta
from typing import Any, ClassVar

from orders.messages import Message
from orders.timeline_kinds import Entry
from payments.models import Attempt, Payment, RefundIntent
from payments.providers.reports import AttemptReport, FetchedPayment, Metadata


class Provider(ABC):
    """Answers for money that has arrived."""

    name: ClassVar[str]

    @abstractmethod
    def read(self, payment: Payment, began_at: datetime) -> FetchedPayment: ...

    @abstractmethod
    def refund(self, intent: RefundIntent) -> None:
        """At most one refund for the intent, however often it is called. `read` then shows it."""

    @abstractmethod
    def risks(self, payment: Payment) -> list[Message]:
        """Why the way in which this was paid needs a person's approval. It calls nobody."""


class Channel(ABC):
    """One of a provider's ways to collect money."""

    name: ClassVar[str]
    # How often a live attempt is read, in case no news of it comes.
    poll_interval: ClassVar[timedelta]
    # What the timeline says of its attempts.
    started_entry, changed_entry = Entry.PAYMENT_AWAITED, Entry.AWAITED_PAYMENT_CHANGED

    @abstractmethod
    def prepare(self, attempt: Attempt, metadata: Metadata) -> Mapping[str, Any]:
        """The `params` to commit: "metadata" among them, and no personal data. It calls nobody."""

    @abstractmethod
    def start(self, attempt: Attempt) -> AttemptReport:
        """At most one start for the attempt, however often it is called."""

    @abstractmethod
    def read(self, attempt: Attempt) -> AttemptReport: ...

    @abstractmethod
    def cancel(self, attempt: Attempt) -> AttemptReport:
        """Give the attempt once it can no longer be paid: ended, or paid if the buyer was quicker."""
