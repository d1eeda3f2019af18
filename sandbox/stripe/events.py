import json
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from sandbox.http import Json
from sandbox.stripe.objects import new_id

ENVELOPE_FIELDS = {"id", "type", "created", "livemode", "account", "api_version"}


@dataclass(frozen=True, repr=False)
class Event:
    """A snapshot, kept as the bytes that are signed and sent."""

    body: bytes

    @classmethod
    def of(cls, payload: Json) -> "Event":
        return cls(json.dumps(payload).encode())

    @cached_property
    def payload(self) -> Json:
        return dict(json.loads(self.body))

    @property
    def id(self) -> str:
        return str(self.payload["id"])

    @property
    def type(self) -> str:
        return str(self.payload["type"])

    @property
    def subject(self) -> Json:
        """The session, refund, dispute or other object, as it then was."""
        return dict(self.payload["data"]["object"])

    @property
    def object_id(self) -> str:
        """Empty for a cash balance, which has no id."""
        return str(self.subject.get("id", ""))

    @property
    def payment_intent(self) -> str:
        """Empty if nothing was paid."""
        return self.subject.get("payment_intent") or ""

    def with_new_id(self) -> "Event":
        return self.altered(id=new_id("evt"))

    def altered(self, *, object: Json | None = None, **changes: Any) -> "Event":
        """A variant that Stripe's API knows nothing of, with the same id unless told otherwise.

        Names in `ENVELOPE_FIELDS` change the event. Other names, and all in `object`, change its object.
        """
        outer = {name: changes.pop(name) for name in ENVELOPE_FIELDS & set(changes)}
        return Event.of(self.payload | outer | {"data": {"object": self.subject | changes | (object or {})}})

    def __repr__(self) -> str:
        return f"<{self.type} {self.id}>"
