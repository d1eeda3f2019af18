"""Everything that Stripe remembers, as plain data that can be pickled."""

from bisect import bisect_left, insort
from collections import defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field

from sandbox.http import Json, Response
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event

Place = tuple[int, int, str]  # When created, then order of arrival, then id.


class Ledger(Mapping[str, Json]):
    """The objects of one kind by id, oldest first."""

    def __init__(self) -> None:
        self._objects: dict[str, Json] = {}
        self._places: dict[str, Place] = {}
        self._order: list[Place] = []
        self._by_payment: dict[str, list[Place]] = {}

    def __getitem__(self, id: str) -> Json:
        return self._objects[id]

    def __iter__(self) -> Iterator[str]:
        return iter(list(self._objects))

    def __len__(self) -> int:
        return len(self._objects)

    def add(self, record: Json) -> Json:
        id = record["id"]
        self._objects[id] = record
        self._places[id] = (record["created"], len(self._places), id)
        insort(self._order, self._places[id])
        if record.get("payment_intent"):
            self.link(record, record["payment_intent"])
        return record

    def link(self, record: Json, payment_intent: str) -> None:
        record["payment_intent"] = payment_intent
        insort(self._by_payment.setdefault(payment_intent, []), self._places[record["id"]])

    def unlink(self, payment_intent: str) -> list[Json]:
        records = self.of(payment_intent)
        self._by_payment.pop(payment_intent, None)
        return records

    def remove(self, id: str) -> None:
        del self._objects[id]

    def find(self, id: str) -> Json:
        if id not in self._objects:
            raise StripeRefusal(f"No such object: '{id}'", 404, code="resource_missing")
        return self._objects[id]

    def of(self, payment_intent: str) -> list[Json]:
        return [self[id] for *_, id in self._by_payment.get(payment_intent, [])]

    def walk(
        self, since: int, until: int, payment_intent: str | None, cursor: str | None, *, backwards: bool
    ) -> Iterator[Json]:
        """Objects created in [since, until), from beyond `cursor`. Finding the start takes no scan."""
        places = self._by_payment.get(payment_intent, []) if payment_intent else self._order
        low, high = bisect_left(places, (since,)), bisect_left(places, (until,))
        if cursor:
            if cursor not in self._places:
                raise StripeRefusal(f"No such object: '{cursor}'", code="resource_missing")
            created, arrival, _ = self._places[cursor]
            if backwards:
                high = min(high, bisect_left(places, (created, arrival)))
            else:
                low = max(low, bisect_left(places, (created, arrival + 1)))
        ids = (places[index][2] for index in range(low, high)[:: -1 if backwards else 1])
        return (self[id] for id in ids if id in self)


@dataclass
class Delivery:
    event: Event
    due: float = 0
    failures: int = 0
    copies: int = 1


@dataclass(frozen=True)
class SavedReply:
    at: int
    request: tuple[str, dict[str, str]]
    response: Response


@dataclass
class Books:
    ledgers: defaultdict[str, Ledger] = field(default_factory=lambda: defaultdict(Ledger))
    session_params: dict[str, Json] = field(default_factory=dict)
    expiries: list[tuple[int, str]] = field(default_factory=list)  # A heap.
    deliveries: dict[str, Delivery] = field(default_factory=dict)
    replies: dict[str, SavedReply] = field(default_factory=dict)
    cash: dict[str, dict[str, int]] = field(default_factory=dict)  # By Customer, then by currency.
    reconciliation_modes: dict[str, str] = field(default_factory=dict)
    references: dict[str, str] = field(default_factory=dict)  # By PaymentIntent, which later hides its own.
    reversed_fundings: set[str] = field(default_factory=set)
    card_troubles: dict[str, str] = field(default_factory=dict)  # Decline codes.
    used_cards: set[str] = field(default_factory=set)
    test_cards: dict[str, str] = field(default_factory=dict)  # The token that each card was made from.
    paid_out_in: dict[str, str] = field(default_factory=dict)  # A row's automatic payout.

    def __setstate__(self, saved: Json) -> None:
        """A demo that an earlier version saved lacks the newer fields."""
        vars(self).update(vars(Books()) | saved)
