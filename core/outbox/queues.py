from enum import StrEnum, auto


class Queue(StrEnum):
    """Each has a worker of its own, so that slow work in one delays nothing in another."""

    PAYMENTS = auto()
    FULFILLMENT = auto()
    NOTIFICATIONS = auto()
    RECONCILIATION = auto()
