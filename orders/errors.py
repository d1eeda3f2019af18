"""Refusals whose text is meant for the person who asked."""

from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from core.money import Money
    from orders.models import Order


class Refusal(Exception):
    code = "refused"


class NotForSale(Refusal):
    code = "not_for_sale"


class NameTaken(Refusal):
    code = "name_taken"

    def __init__(self, message: str, own_order: "Order | None" = None) -> None:
        super().__init__(message)
        self.own_order = own_order


class PriceChanged(Refusal):
    code = "price_changed"

    def __init__(self, message: str, price: "Money") -> None:
        super().__init__(message)
        self.price = price


class BadDiscount(Refusal):
    code = "bad_discount"


class KeyReused(Refusal):
    code = "idempotency_key_reused"


class TooManyOrders(Refusal):
    code = "too_many_orders"


class Stale(Refusal):
    """The facts are no longer those that the page showed."""

    code = "stale"
