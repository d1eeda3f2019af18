"""One sale as Stripe shows it. The session has every field of a real one, so its event has the real size."""

import json
from dataclasses import dataclass

from sandbox.stripe import objects

_ADDRESS = {
    "city": None,
    "country": "DE",
    "line1": None,
    "line2": None,
    "postal_code": "10115",
    "state": None,
}
_EMPTY = """
    after_expiration allow_promotion_codes billing_address_collection client_secret consent consent_collection
    currency_conversion customer_account integration_identifier invoice origin_context payment_link
    payment_method_configuration_details permissions recovered_from saved_payment_method_options setup_intent
    shipping_address_collection shipping_cost subscription url wallet_options
"""
_REST_OF_SESSION = {
    **dict.fromkeys(_EMPTY.split()),
    "adaptive_pricing": {"enabled": False},
    "automatic_tax": {"enabled": False, "liability": None, "provider": None, "status": None},
    "branding_settings": {
        "background_color": "#ffffff",
        "border_style": "rounded",
        "button_color": "#0074d4",
        "display_name": "DomainSeal",
        "font_family": "default",
        "icon": None,
        "logo": None,
    },
    "collected_information": dict.fromkeys(["business_name", "individual_name", "shipping_details"]),
    "custom_text": dict.fromkeys(
        ["after_submit", "shipping_address", "submit", "terms_of_service_acceptance"]
    ),
    "customer_creation": "if_required",
    "discounts": [],
    "invoice_creation": {
        "enabled": False,
        "invoice_data": {
            **dict.fromkeys(["account_tax_ids", "custom_fields", "description", "footer", "issuer"]),
            "metadata": {},
            "rendering_options": None,
        },
    },
    "managed_payments": {"enabled": False},
    "payment_method_collection": "if_required",
    "payment_method_types": ["card"],
    "phone_number_collection": {"enabled": False},
    "ui_mode": "hosted_page",
}


@dataclass(frozen=True)
class Sale:
    session_id: str
    payment_id: str
    params: dict

    @classmethod
    def awaited(cls, database):
        """The shop's open attempts, each now paid."""
        with database.connect() as session:
            attempts = session.execute("SELECT session_id, params FROM payments_attempt ORDER BY order_id")
            return [cls(session_id, objects.new_id("pi"), params) for session_id, params in attempts]

    def another(self):
        return Sale(objects.new_id("cs_test"), objects.new_id("pi"), self.params)

    def session(self):
        price = self.params["line_items"][0]["price_data"]
        buyer = {"address": _ADDRESS, "email": "buyer@example.com", "name": "Example Buyer"}
        buyer |= {"business_name": None, "individual_name": None, "phone": None, "tax_exempt": "none"}
        return {
            **objects.session(self.params, price["unit_amount"], 0, price["currency"]),
            **_REST_OF_SESSION,
            "id": self.session_id,
            "status": "complete",
            "payment_status": "paid",
            "payment_intent": self.payment_id,
            "customer_details": buyer | {"tax_ids": []},
        }

    def intent(self, *, expanded, amount=None):
        intent = objects.payment_intent(self.session(), self.params["payment_intent_data"])
        amount = amount or intent["amount"]
        intent |= {"id": self.payment_id, "status": "succeeded", "amount": amount, "amount_received": amount}
        charge = objects.charge(intent, "card", "authenticated") | {"status": "succeeded", "paid": True}
        fee = amount * 3 // 100
        charge["balance_transaction"] = objects.balance_transaction(charge, "charge", "charge", amount, fee)
        return intent | {"latest_charge": charge if expanded else charge["id"]}

    def event(self):
        return objects.event("checkout.session.completed", self.session(), objects.now())

    def webhook(self):
        """A new event about it, indented as Stripe sends them."""
        return json.dumps(self.event(), indent=2).encode()
