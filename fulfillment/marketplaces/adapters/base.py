"""What the shop needs of a marketplace. A call fails in the same ways as a registrar's."""

from abc import ABC, abstractmethod
from collections.abc import Mapping
from datetime import datetime
from decimal import Decimal, InvalidOperation
from typing import Any, ClassVar, NamedTuple

from django.db.models import TextChoices

from core.money import Money
from fulfillment.registrars.base import Unauthorized
from fulfillment.registrars.failures import Failure

Terms = dict[str, Any]
"""A listing's settings in the marketplace's own shape: all that it takes to put it back."""


class Seen(TextChoices):
    ON_SALE = "on_sale", "On sale"  # Or about to be, once the marketplace has checked it.
    IDLE = "idle", "Not for sale"
    SOLD = "sold", "Sold"  # Or being sold, or leased.
    ABSENT = "absent", "Not listed"


class Entry(NamedTuple):
    """What a marketplace says of one name."""

    name: str
    state: Seen
    price: Money | None = None
    # The lowest price that the listing's other settings allow.
    least_minor: int = 0
    terms: Terms | None = None


class Page(NamedTuple):
    entries: list[Entry]
    is_last: bool
    total: int | None = None


class Sale(NamedTuple):
    name: str
    reference: str
    price: Money | None = None
    commission_minor: int | None = None
    at: datetime | None = None
    cancelled: bool = False


class Market(ABC):
    """An adapter only translates, and sends each request once. No write is believed until it is read back."""

    key: ClassVar[str]
    label: ClassVar[str]
    live_url: ClassVar[str]
    credential_fields: ClassVar[tuple[str, ...]]
    optional_fields: ClassVar[tuple[str, ...]] = ()
    sandbox_key_prefix: ClassVar[str] = ""
    page_size = 100
    reports_sales: ClassVar[bool] = True
    takes_cents: ClassVar[bool] = False
    # How a listing reads once it has been taken off.
    when_off: ClassVar[Seen] = Seen.ABSENT

    def __init__(self, credentials: Mapping[str, str], base_url: str) -> None:
        self._credentials = {name: credentials.get(name, "") for name in self.credential_fields}
        self.base_url = base_url
        for name, value in self._credentials.items():
            if not value:
                raise Unauthorized(Failure.CREDENTIAL_MISSING(field=name))

    @abstractmethod
    def page(self, skip: int = 0) -> Page: ...

    @abstractmethod
    def entry(self, name: str) -> Entry:
        """Absent only when the marketplace positively says so."""

    @abstractmethod
    def take_off(self, name: str, terms: Terms) -> None: ...

    @abstractmethod
    def put_back(self, name: str, terms: Terms) -> None: ...

    @abstractmethod
    def set_price(self, name: str, terms: Terms, price: Money) -> None:
        """Change nothing else. The price is in the listing's currency."""

    def sales(self, since: datetime) -> list[Sale]:
        """All of them, or an error. Ask `is_ours` before believing one."""
        return []

    def is_ours(self, sale: Sale) -> bool:
        """False if the seller was the buyer."""
        return True


def amount(text: str, currency: str) -> Money:
    try:
        return Money.from_decimal(Decimal(text), currency)
    except InvalidOperation:
        raise ValueError from None


def about(name: str, entry: Entry) -> Entry:
    """Inside `Reply.reading`: an answer about another name is no answer."""
    if entry.name != name:
        raise ValueError
    return entry


def stamp(moment: datetime) -> str:
    return f"{moment:%Y-%m-%dT%H:%M:%SZ}"
