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
