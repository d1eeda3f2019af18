"""What the shop needs of a registrar, and the ways in which a call can fail."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import ClassVar

from django.utils import translation

from fulfillment.registrars.failures import Failure
from orders.messages import Message, worded


@dataclass(frozen=True, slots=True)
class Holding:
    """A name in the seller's account. None stands for what the registrar does not say."""

    name: str
    locked: bool | None
    expires_on: date | None
    transfer_locked_until: date | None
    registered_on: date | None
    # False when expired, in redemption or frozen. None when its status is not one that we know, and so
    # does not even show that the account holds it.
    movable: bool | None
    transfer_protected: bool = False  # No code works until the seller lifts this, which the API cannot.

    @property
    def rank(self) -> tuple[bool, bool, date]:
        """Of several entries for one name, the highest is the one to believe."""
        return bool(self.movable), self.movable is not None, self.expires_on or date.min


@dataclass(frozen=True)
class AuthCode:
    value: str = field(repr=False)
    expires_at: datetime | None = None


class RegistrarError(Exception):
    """Its message is safe to store, log and show: it never holds a credential or a code."""

    def __init__(self, problem: Message) -> None:
        super().__init__(problem)
        self.problem = problem

    def __str__(self) -> str:
        with translation.override(None):
            return worded(self.problem, {})


class Unauthorized(RegistrarError):
    """Not done: the key is wrong, revoked or lacks a permission."""


class NotEligible(Unauthorized):
    """Not done: the registrar knows the key, but does not open its API to the account."""


class RateLimited(RegistrarError):
    """Not done: ask again after `retry_after`."""

    def __init__(self, retry_after: timedelta) -> None:
        super().__init__(Failure.RATE_LIMITED(seconds=round(retry_after.total_seconds())))
        self.retry_after = retry_after


class NotSent(RegistrarError):
    """Not done: the request certainly never reached the registrar."""


class Refused(RegistrarError):
    """Not done: a definite no."""


class Busy(Refused):
    """Not done: a no that may only mean that another change to the name is under way."""


class NoCode(Refused):
    """The registrar answered about the name, and left its code out."""


class Unknown(RegistrarError):
    """It may have taken effect: a timeout, a dropped or unreadable reply, or a server error."""


class Registrar(ABC):
    """An adapter only translates. It sends each request once; what follows a failure is decided above it.

    Besides the errors here, any call may raise the bulkhead's `NotCalled`.
    """

    key: ClassVar[str]
    label: ClassVar[str]
    gives_code: ClassVar[bool] = False
    pushes: ClassVar[bool] = False
    credential_fields: ClassVar[tuple[str, ...]]
    optional_fields: ClassVar[tuple[str, ...]] = ()
    live_url: ClassVar[str]
    sandbox_url: ClassVar[str | None] = None  # The registrar's own test service.

    def __init__(self, credentials: Mapping[str, str], base_url: str) -> None:
        self._credentials = {name: credentials.get(name, "") for name in self.credential_fields}
        self.base_url = base_url.rstrip("/")
        for name, value in self._credentials.items():
            if not value and name not in self.optional_fields:
                raise Unauthorized(Failure.CREDENTIAL_MISSING(field=name))

    @abstractmethod
    def holding(self, name: str) -> Holding | None:
        """None only when the registrar positively says that the name is not in this account."""

    @abstractmethod
    def holdings(self) -> Iterator[Holding]:
        """The whole account, a page at a time. It is whole only if the iterator ends without raising."""

    @abstractmethod
    def set_locked(self, name: str, locked: bool) -> None:
        """Safe to repeat."""

    def auth_code(self, name: str) -> AuthCode:
        """Read the current code. This never asks for a new one, which would cancel the buyer's."""
        raise Refused(Failure.GIVES_NO_CODES(registrar=self.label))

    def push(self, name: str, recipient: str) -> str:
        """Offer the name to another account, and return the registrar's reference. Never safe to repeat."""
        raise Refused(Failure.DOES_NOT_PUSH(registrar=self.label))
