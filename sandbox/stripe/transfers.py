"""Bank transfers. Money arrives in a Customer's cash balance, and from there it pays their PaymentIntents."""

import secrets

from sandbox.http import Json
from sandbox.stripe import objects
from sandbox.stripe.account import atomic
from sandbox.stripe.bank_details import TRANSFER_TYPES, financial_addresses, sender
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.events import Event
from sandbox.stripe.intents import Intents

METHOD = "customer_balance"
INSTRUCTIONS = "display_bank_transfer_instructions"
REVERSIBLE_FOR = 7 * objects.DAY  # Five banking days.


def instructions_of(intent: Json) -> Json:
    """Empty unless the intent is waiting for a transfer."""
    instructions: Json = (intent.get("next_action") or {}).get(INSTRUCTIONS, {})
    return instructions


def amount_due(intent: Json) -> int:
    """What remains or, once the intent waits no more, its whole amount."""
    return int(instructions_of(intent).get("amount_remaining") or intent["amount"])


class Transfers(Intents):
    def reset(self) -> None:
        super().reset()
        self.transfer_currencies = set(TRANSFER_TYPES)  # A real account has only those of its country.
        self.reconciliation_mode = "automatic"  # For a Customer who has no mode of their own.

    @atomic
    def fund(self, payment_intent: str, amount: int | None = None, *, network: str = "ach") -> Event:
        """The buyer sends `amount` with the intent's reference, by default `amount_due`.

        The intent may be paid or cancelled already. `network` counts for dollars only.
        """
        intent = self.payment_intents.find(payment_intent)
        if not (reference := self.state.references.get(payment_intent)):
            raise StripeRefusal("This PaymentIntent has never asked for a bank transfer.")
        amount = amount_due(intent) if amount is None else amount
        return self.fund_customer(intent["customer"], amount, intent["currency"], reference, network=network)

    @atomic
    def fund_customer(
        self, customer: str, amount: int, currency: str, reference: str | None = None, *, network: str = "ach"
    ) -> Event:
        self._customer(customer, 404)
        if (currency := currency.lower()) not in self.transfer_currencies:
            raise StripeRefusal(f"This account takes no bank transfers in {currency}.", param="currency")
        if amount < 1:
            raise StripeRefusal("The amount must be positive.", param="amount")
        details = {"bank_transfer": sender(currency, reference, network)}
        funded = self._move_cash(customer, currency, "funded", amount, details)
        if self._reconciles_itself(customer):
            self._reconcile(customer, currency, reference or "")
        self._announce_cash(customer, currency)
        return funded

    @atomic
    def reverse_funding(self, id: str, *, force: bool = False) -> Event:
        """The bank takes back an ACH transfer: this one, or the last of this PaymentIntent's Customer.

        A paid intent stays `succeeded`, and the seller's balance covers what the cash balance lacks.
        `force` ignores the five days.
        """
        intent = self.payment_intents.get(id)
        fundings = self.fundings_of(intent["customer"]) if intent else [self.cash_transactions.find(id)]
        standing = [each for each in fundings if each["id"] not in self.state.reversed_fundings]
        if not standing or network_of(funding := standing[-1]) != "ach":
            raise StripeRefusal("Only a transfer by ACH can be reversed, and only once.")
        if objects.now() - funding["created"] > REVERSIBLE_FOR and not force:
            raise StripeRefusal("This transfer is more than five banking days old.")
        self.state.reversed_fundings.add(funding["id"])
        customer, currency, amount = funding["customer"], funding["currency"], funding["net_amount"]
        for waiting in self._waiting(customer, currency):
            self._unapply(waiting, amount - self._cash(customer, currency))
        reversal = self._move_cash(customer, currency, "funding_reversed", -amount)
        if (overdraft := -self._cash(customer, currency)) > 0:
            cause = {"linked_transaction": reversal.object_id}
            booking = "payment_reversal", "other_adjustment"
            self._move_cash(customer, currency, "adjusted_for_overdraft", overdraft, cause, booking)
        return reversal

    @atomic
    def sweep_cash_balance(self, customer: str, currency: str) -> Event:
        """What Stripe does after 90 days with money that it could not send back: the seller gets it."""
        if not (amount := self._cash(customer, currency := currency.lower())):
            raise StripeRefusal("This cash balance is empty.")
        booking = "payment_unreconciled", "unreconciled_customer_funds"
        return self._move_cash(customer, currency, "transferred_to_balance", -amount, {}, booking)

    @atomic
    def fundings_of(self, customer: str) -> list[Json]:
        transactions = self.cash_transactions.values()
        return [each for each in transactions if (each["customer"], each["type"]) == (customer, "funded")]

    @atomic
    def cash_balance(self, customer: str) -> Json:
        self._customer(customer, 404)
        mode = self.state.reconciliation_modes.get(customer, "merchant_default")
        by_default = mode == "merchant_default"
        return {
            "object": "cash_balance",
            "customer": customer,
            "livemode": False,
            "available": dict(self.state.cash.get(customer, {})) or None,
            "settings": {
                "reconciliation_mode": self.reconciliation_mode if by_default else mode,
                "using_merchant_default": by_default,
            },
        }

    @atomic
    def apply_cash_balance(self, params: Json, id: str) -> Json:
        intent = self.payment_intents.find(id)
        if not instructions_of(intent):
            message = "This PaymentIntent is not waiting for a bank transfer."
            raise StripeRefusal(message, code="payment_intent_unexpected_state")
        if "currency" in params and params["currency"].lower() != intent["currency"]:
            raise StripeRefusal("The currency must be that of the PaymentIntent.", param="currency")
        remaining = amount_due(intent)
        most = min(remaining, self._cash(intent["customer"], intent["currency"]))
        if not 0 < (amount := int(params.get("amount", remaining))) <= most:
            raise StripeRefusal(f"At most {most} can be applied to this PaymentIntent.", param="amount")
        self._apply(intent, amount, "payment_intent.partially_funded")
        return intent

    @atomic
    def cancel_intent(self, id: str, cancellation_reason: str | None = None) -> Event:
        """What was paid in part goes back to the cash balance, and not to the buyer's bank."""
        intent = self._unfinished(id)
        if instructions_of(intent):
            self._unapply(intent, intent["amount"])
        return super().cancel_intent(id, cancellation_reason)

    def _eligible(self, allowed: list[str], currency: str | None) -> list[str]:
        offered = [each for each in allowed if each != METHOD or currency in self.transfer_currencies]
        return super()._eligible(offered, currency)

    def _require_confirmable(self, intent: Json, params: Json) -> None:
        if instructions_of(intent):
            message = "This PaymentIntent is waiting for a bank transfer."
            raise StripeRefusal(message, code="payment_intent_unexpected_state")
        super()._require_confirmable(intent, params)
        if not self._is_by_transfer(intent):
            return
        if not intent["customer"]:
            raise StripeRefusal(
                "A bank transfer needs a customer.", code="parameter_missing", param="customer"
            )
        if intent["setup_future_usage"]:
            raise StripeRefusal("A bank transfer cannot be saved for later.", param="setup_future_usage")
        transfer, param = _transfer_options(intent), f"payment_method_options[{METHOD}][bank_transfer]"
        if transfer.get("type") != (type := TRANSFER_TYPES[intent["currency"]]):
            raise StripeRefusal(
                f"This currency needs a bank transfer of type {type}.", param=f"{param}[type]"
            )
        if ("eu_bank_transfer" in transfer) != (type == "eu_bank_transfer"):
            raise StripeRefusal("Euros, and only euros, need a country.", param=f"{param}[eu_bank_transfer]")
        if not financial_addresses(transfer, intent["customer"], self.business_name):
            raise StripeRefusal(f"{type} has no such address.", param=f"{param}[requested_address_types]")

    def _confirm(self, intent: Json, params: Json) -> Json:
        if not self._is_by_transfer(intent):
            return super()._confirm(intent, params)
        id, customer, currency = intent["id"], intent["customer"], intent["currency"]
        transfer = _transfer_options(intent)
        reference = f"{secrets.randbelow(10**6):06}" if currency == "mxn" else secrets.token_hex(6).upper()
        self.state.references[id] = reference
        instructions = {
            "type": transfer["type"],
            "amount_remaining": intent["amount"],
            "currency": currency,
            "reference": reference,
            "financial_addresses": financial_addresses(transfer, customer, self.business_name),
            "hosted_instructions_url": f"{self.url}/#{id}",
        }
        intent.update(
            status="requires_action", next_action={"type": INSTRUCTIONS, INSTRUCTIONS: instructions}
        )
        at_hand = self._cash(customer, currency) if self._reconciles_itself(customer) else 0
        self._apply(intent, min(at_hand, intent["amount"]), "payment_intent.requires_action")
        return intent

    def _is_by_transfer(self, intent: Json) -> bool:
        return bool(self.payment_methods[intent["payment_method"]]["type"] == METHOD)

    def _reconciles_itself(self, customer: str) -> bool:
        return bool(self.cash_balance(customer)["settings"]["reconciliation_mode"] == "automatic")

    def _waiting(self, customer: str, currency: str) -> list[Json]:
        return [
            each for each in self.intents_of(customer) if instructions_of(each).get("currency") == currency
        ]

    def _reconcile(self, customer: str, currency: str, reference: str) -> None:
        """By reference, then by exact amount, then the oldest first."""
        cash = self._cash(customer, currency)

        def rank(intent: Json) -> tuple[bool, bool]:
            asked = instructions_of(intent)
            return asked["reference"] not in reference.upper(), asked["amount_remaining"] != cash

        for intent in sorted(self._waiting(customer, currency), key=rank):
            if amount := min(self._cash(customer, currency), instructions_of(intent)["amount_remaining"]):
                self._apply(intent, amount, "payment_intent.partially_funded")

    def _apply(self, intent: Json, amount: int, event_if_short: str) -> None:
        if amount:
            details = {"payment_intent": intent["id"]}
            self._move_cash(intent["customer"], intent["currency"], "applied_to_payment", -amount, details)
        instructions = instructions_of(intent)
        instructions["amount_remaining"] -= amount
        if instructions["amount_remaining"]:
            self._emit(event_if_short, intent)
            return
        self._charge(intent, self.payment_methods[intent["payment_method"]])
        self._receive(intent)
        self._announce_success(intent)

    def _unapply(self, intent: Json, at_most: int) -> None:
        instructions = instructions_of(intent)
        if (amount := min(at_most, intent["amount"] - instructions["amount_remaining"])) > 0:
            instructions["amount_remaining"] += amount
            details = {"payment_intent": intent["id"]}
            self._move_cash(intent["customer"], intent["currency"], "unapplied_from_payment", amount, details)

    def _cash(self, customer: str, currency: str) -> int:
        return self.state.cash.get(customer, {}).get(currency, 0)

    def _announce_cash(self, customer: str, currency: str) -> None:
        if self._cash(customer, currency):
            self._emit("cash_balance.funds_available", self.cash_balance(customer))

    def _move_cash(
        self,
        customer: str,
        currency: str,
        type: str,
        amount: int,
        details: Json | None = None,
        booking: tuple[str, str] | None = None,
    ) -> Event:
        """`booking` is the type and category of the opposite row in the seller's balance, if there is one."""
        ending = self._cash(customer, currency) + amount
        self.state.cash.setdefault(customer, {})[currency] = ending
        transaction = self._add(objects.cash_transaction(customer, currency, type, amount, ending))
        if details is not None:
            transaction[type] = details
        if booking:
            transaction[type]["balance_transaction"] = self._book(transaction, *booking, -amount)["id"]
        return self._emit("customer_cash_balance_transaction.created", transaction)


def network_of(funding: Json) -> str | None:
    network: str | None = (
        funding.get("funded", {}).get("bank_transfer", {}).get("us_bank_transfer", {}).get("network")
    )
    return network


def _transfer_options(intent: Json) -> Json:
    options: Json = intent["payment_method_options"].get(METHOD, {}).get("bank_transfer", {})
    return options
