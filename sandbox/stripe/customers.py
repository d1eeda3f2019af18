"""Customers, and the cards that are saved to them."""

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import Account, atomic
from sandbox.stripe.errors import StripeRefusal

NEEDS_AUTHENTICATION = "authentication_required"


class Customers(Account):
    @atomic
    def create_customer(self, params: Json) -> Json:
        customer = self._add(objects.customer())
        self._change_customer(customer, params)
        self._emit("customer.created", customer)
        return customer

    @atomic
    def update_customer(self, params: Json, id: str) -> Json:
        customer = self._customer(id, 404)
        self._change_customer(customer, params)
        self._emit("customer.updated", customer)
        return customer

    @atomic
    def delete_customer(self, id: str) -> Json:
        customer = self._customer(id, 404)
        for card in self.cards_of(id):
            self.detach_card(card["id"])
        self._emit("customer.deleted", customer)
        customer.clear()
        customer.update(id=id, object="customer", deleted=True)
        return customer

    @atomic
    def cards_of(self, customer: str) -> list[Json]:
        """Oldest first."""
        return [card for card in self.payment_methods.values() if card["customer"] == customer]

    @atomic
    def attach_card(self, id: str, customer: str) -> Json:
        card = self._payment_method(id)
        self._customer(customer)
        if card["customer"] != customer:
            self._require_usable(card, customer)
            self._attach(card, customer)
        return card

    @atomic
    def detach_card(self, id: str) -> Json:
        card = self.payment_methods.find(id)
        if not card["customer"]:
            raise StripeRefusal("This PaymentMethod is not attached to a customer.")
        card["customer"] = None
        self.state.used_cards.add(id)
        self._emit("payment_method.detached", card)
        return card

    @atomic
    def decline_card(self, id: str, decline_code: str = "generic_decline") -> None:
        """The bank refuses every charge from now on. `id` is a card's, or a Customer's for all of theirs."""
        for card in self._cards_meant(id):
            self.state.card_troubles[card["id"]] = decline_code

    def require_authentication(self, id: str) -> None:
        self.decline_card(id, NEEDS_AUTHENTICATION)

    @atomic
    def mend_card(self, id: str) -> None:
        for card in self._cards_meant(id):
            self.state.card_troubles.pop(card["id"], None)

    def _cards_meant(self, id: str) -> list[Json]:
        return self.cards_of(id) or [self.payment_methods.find(id)]

    def _customer(self, id: str, status: int = 400) -> Json:
        customer = self.customers.get(id)
        if not customer or customer.get("deleted"):
            raise StripeRefusal(
                f"No such customer: '{id}'", status, code="resource_missing", param="customer"
            )
        return customer

    def _payment_method(self, id: str) -> Json:
        if id not in self.payment_methods:
            message = f"No such PaymentMethod: '{id}'"
            raise StripeRefusal(message, code="resource_missing", param="payment_method")
        return self.payment_methods[id]

    def _require_usable(self, card: Json, customer: str | None) -> None:
        if card["customer"] and card["customer"] != customer:
            raise StripeRefusal("This PaymentMethod belongs to another Customer.", param="payment_method")
        if not card["customer"] and card["id"] in self.state.used_cards:
            raise StripeRefusal(
                "This PaymentMethod was used without a Customer, or was detached. It may not be used again.",
                param="payment_method",
            )

    def _attach(self, card: Json, customer: str) -> None:
        card["customer"] = customer
        self._emit("payment_method.attached", card)

    def _change_customer(self, customer: Json, params: Json) -> None:
        changes = {name: value or None for name, value in params.items()}
        if cash_balance := changes.pop("cash_balance", None):
            self.state.reconciliation_modes[customer["id"]] = cash_balance["settings"]["reconciliation_mode"]
        customer.update(changes, metadata=customer["metadata"] | params.get("metadata", {}))
