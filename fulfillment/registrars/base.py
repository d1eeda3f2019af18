"""What the shop needs of a registrar, and the ways in which a call can fail."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from datetime import date, datetime, timedelta
from typing import ClassVar, NamedTuple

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


class Page(NamedTuple):
    """A part of the account's list."""

    names: list[str]  # Every entry, also those that the account does not really hold.
    holdings: list[Holding]
    next: str | None  # The place of the page after it.
    total: int | None = None  # Of entries in the whole list, if the registrar says.


class Nameservers(NamedTuple):
    hosts: tuple[str, ...]  # Sorted when read, in lower case and without a final dot.
    # The registrar's own DNS service, which some do not take back as a list of hosts.
    registrars_own: bool = False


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


class AddressNotAllowed(Unauthorized):
    """Not done: the key works only from addresses that the seller has listed, and ours is not one."""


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
    # What it can do besides reading names and setting their nameservers. Staff are asked for the rest.
    locks: ClassVar[bool] = False
    gives_code: ClassVar[bool] = False
    pushes: ClassVar[bool] = False
    pushes_only_unlocked: ClassVar[bool] = False
    # False if a name that it holds can be missing from a list that was read to the end.
    lists_every_name: ClassVar[bool] = True
    credential_fields: ClassVar[tuple[str, ...]]
    optional_fields: ClassVar[tuple[str, ...]] = ()
    live_url: ClassVar[str]
    sandbox_url: ClassVar[str | None] = None  # The registrar's own test service.
    # Where that has the live address, only the start of `api_key` tells the two apart.
    sandbox_key_prefix: ClassVar[str] = ""

    def __init__(
        self,
        credentials: Mapping[str, str],
        base_url: str,
        turn: Callable[[], AbstractContextManager[None]] = nullcontext,
    ) -> None:
        """Inside `turn()`, nobody else who takes turns is calling this account."""
        self._turn = turn
        self._credentials = {name: credentials.get(name, "") for name in self.credential_fields}
        self.base_url = base_url.rstrip("/")
        for name, value in self._credentials.items():
            if not value and name not in self.optional_fields:
                raise Unauthorized(Failure.CREDENTIAL_MISSING(field=name))

    @abstractmethod
    def holding(self, name: str) -> Holding | None:
        """None only when the registrar positively says that the name is not in this account."""

    @abstractmethod
    def page(self, place: str = "") -> Page:
        """One request for a part of the list: the first, or the one that an earlier page gave as next."""

    @abstractmethod
    def nameservers(self, name: str) -> Nameservers:
        """What it gives can be handed to `set_nameservers` later, to put them back."""

    def set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        """Replace them all. Safe to repeat. Reads may show the old ones for a while."""
        if not nameservers.hosts:
            raise Refused(Failure.NO_NAMESERVERS())
        self._set_nameservers(name, nameservers)

    @abstractmethod
    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None: ...

    def set_locked(self, name: str, locked: bool) -> None:
        """Safe to repeat."""
        raise Refused(Failure.DOES_NOT_LOCK(registrar=self.label))

    def auth_code(self, name: str) -> AuthCode:
        """Read the current code. This never asks for a new one, which would cancel the buyer's."""
        raise Refused(Failure.GIVES_NO_CODES(registrar=self.label))

    def push(self, name: str, recipient: str) -> str:
        """Offer the name to another account, and return the registrar's reference. Never safe to repeat."""
        raise Refused(Failure.DOES_NOT_PUSH(registrar=self.label))


def whole_list(read: Callable[[str], Page]) -> dict[str, Holding]:
    """Follow the pages to the end, and give the best entry for each name. A part is never given.

    A name that comes or goes meanwhile shifts the pages, and could hide another that is still held.
    """
    held: dict[str, Holding] = {}
    names: set[str] = set()
    contents: set[tuple[str, ...]] = set()
    totals: set[int] = set()
    place: str | None = ""
    while place is not None:
        page, before = read(place), len(names)
        if tuple(page.names) in contents:
            raise Unknown(Failure.PAGES_STALL())
        contents.add(tuple(page.names))
        names.update(page.names)
        for entry in page.holdings:
            held[entry.name] = max(held.get(entry.name, entry), entry, key=lambda each: each.rank)
        place = page.next
        if page.total is not None:
            totals.add(page.total)
            if len(names) - before != len(page.names):
                raise Unknown(Failure.LISTED_TWICE())
            if len(totals) > 1 or len(names) > page.total or (not page.names and len(names) < page.total):
                raise Unknown(Failure.PAGES_MISCOUNTED())
            place = place if len(names) < page.total else None
    return held
