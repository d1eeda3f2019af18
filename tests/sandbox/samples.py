import smtplib
from email.message import EmailMessage

OFF = {"enabled": False}


def session_params(amount=240_000, currency="usd", name="harbor.example", **changes):
    price = {"currency": currency, "unit_amount": amount, "product_data": {"name": name}}
    return {
        "mode": "payment",
        "line_items": [{"price_data": price, "quantity": 1}],
        "metadata": {"order": "A", "shop": "ours"},
        "payment_intent_data": {"metadata": {"order": "A"}, "description": name},
        "client_reference_id": "A",
        "customer_email": "buyer@example.com",
        "success_url": "http://shop.example/paid/?session={CHECKOUT_SESSION_ID}",
        "cancel_url": "http://shop.example/order/",
        "allowed_payment_method_types": ["card"],
        "payment_method_options": {"card": {"request_three_d_secure": "any"}},
        "automatic_tax": OFF,
        "adaptive_pricing": OFF,
        "managed_payments": OFF,
        **changes,
    }


def new_session(sdk, **changes):
    return sdk.checkout.sessions.create(session_params(**changes)).id


def new_payment(stripe, amount=10_000, **how):
    return stripe.pay(stripe.foreign_session(amount), **how).payment_intent


def types(events):
    return [event.type for event in events]


def send_mail(port, subject, body="Hello"):
    message = EmailMessage()
    message["From"], message["To"], message["Subject"] = "shop@example.com", "buyer@example.com", subject
    message.set_content(body)
    with smtplib.SMTP("127.0.0.1", port, local_hostname="shop") as connection:
        connection.send_message(message)


TRANSFERS = {
    "eur": {"type": "eu_bank_transfer", "eu_bank_transfer": {"country": "DE"}},
    "usd": {"type": "us_bank_transfer"},
    "gbp": {"type": "gb_bank_transfer"},
    "jpy": {"type": "jp_bank_transfer"},
    "mxn": {"type": "mx_bank_transfer"},
}


def transfer_params(customer, amount=10_000, currency="eur", **transfer):
    options = {"funding_type": "bank_transfer", "bank_transfer": TRANSFERS[currency] | transfer}
    return {
        "amount": amount,
        "currency": currency,
        "customer": customer,
        "confirm": True,
        "allowed_payment_method_types": ["customer_balance"],
        "payment_method_data": {"type": "customer_balance"},
        "payment_method_options": {"customer_balance": options},
    }


def new_customer(sdk, **changes):
    return sdk.customers.create({"email": "buyer@example.com", **changes}).id


def new_transfer(sdk, customer, amount=10_000, currency="eur", **transfer):
    return sdk.payment_intents.create(transfer_params(customer, amount, currency, **transfer)).id


def setup_params(customer, **changes):
    way_back = {"success_url": "http://shop.example/saved/"}
    return {"mode": "setup", "customer": customer, "currency": "eur", **way_back, **changes}


def saved_card(stripe, sdk):
    """A Customer and their card, after a first payment through Checkout."""
    saving = {"customer_creation": "always", "payment_intent_data": {"setup_future_usage": "off_session"}}
    intent = sdk.payment_intents.retrieve(stripe.pay(new_session(sdk, **saving)).payment_intent)
    return intent.customer, intent.payment_method


def charge_params(customer, card, **changes):
    terms = {"amount": 5000, "currency": "usd", "confirm": True, "off_session": True}
    return terms | {"customer": customer, "payment_method": card, **changes}
