"""New objects in Stripe's shapes, with the required fields and those that a shop has reason to read."""

import secrets
import time
from typing import Any

from sandbox.http import Json

API_VERSION = "2026-12-16.endive"
DAY = 86_400


def now() -> int:
    return int(time.time())


def new_id(prefix: str) -> str:
    return f"{prefix}_{secrets.token_hex(12)}"


def _new(kind: str, prefix: str, /, **fields: Any) -> Json:
    return {"id": new_id(prefix), "object": kind, "created": now(), **fields}


def _about(charge: Json) -> Json:
    return {"charge": charge["id"], "payment_intent": charge["payment_intent"]}


def event(type: str, subject: Json, created: int) -> Json:
    return _new(
        "event",
        "evt",
        type=type,
        created=created,
        data={"object": subject},
        api_version=API_VERSION,
        livemode=False,
        pending_webhooks=1,
        request={"id": None, "idempotency_key": None},
    )


def session(params: Json, subtotal: int, tax: int, currency: str) -> Json:
    echoed = ["client_reference_id", "customer_email", "success_url", "cancel_url", "locale", "submit_type"]
    echoed += ["customer", "customer_creation", "consent_collection"]
    return _new(
        "checkout.session",
        "cs_test",
        **{name: params.get(name) for name in echoed},
        mode="payment",
        livemode=False,
        status="open",
        payment_status="unpaid",
        payment_intent=None,
        amount_subtotal=subtotal,
        amount_total=subtotal + tax,
        total_details={"amount_discount": 0, "amount_shipping": 0, "amount_tax": tax},
        currency=currency,
        expires_at=params.get("expires_at", now() + DAY),
        metadata=params.get("metadata", {}),
        allowed_payment_method_types=params.get("allowed_payment_method_types"),
        payment_method_options=params.get("payment_method_options", {}),
        setup_intent=None,
        consent=None,
        customer_details=None,
        custom_fields=[],
        custom_text=params.get("custom_text", {}),
        shipping_options=[],
    )


def payment_intent(session: Json, data: Json) -> Json:
    return _new(
        "payment_intent",
        "pi",
        livemode=False,
        status="processing",
        amount=session["amount_total"],
        amount_capturable=0,
        amount_received=0,
        currency=session["currency"],
        metadata=data.get("metadata", {}),
        description=data.get("description"),
        capture_method="automatic_async",
        confirmation_method="automatic",
        payment_method_types=session["payment_method_types"],
        payment_method_options=session.get("payment_method_options", {}),
        payment_method=None,
        customer=session.get("customer"),
        setup_future_usage=data.get("setup_future_usage"),
        receipt_email=data.get("receipt_email"),
        next_action=None,
        canceled_at=None,
        cancellation_reason=None,
        last_payment_error=None,
        latest_charge=None,
        review=None,
    )


def setup_intent(session: Json, data: Json) -> Json:
    return _new(
        "setup_intent",
        "seti",
        livemode=False,
        status="requires_payment_method",
        usage="off_session",
        customer=session["customer"],
        metadata=data.get("metadata", {}),
        description=data.get("description"),
        payment_method_types=session["payment_method_types"],
        payment_method=None,
        last_setup_error=None,
        cancellation_reason=None,
    )


def customer() -> Json:
    unknown = dict.fromkeys(["email", "name", "description", "address"])
    return _new("customer", "cus", **unknown, livemode=False, metadata={}, preferred_locales=[])


def _card(last4: str = "4242") -> Json:
    expiry = {"exp_month": 12, "exp_year": time.gmtime().tm_year + 3}
    return {"brand": "visa", "last4": last4, "country": "US", "funding": "credit", **expiry}


def payment_method(type: str, last4: str = "4242") -> Json:
    method = _new("payment_method", "pm", type=type, customer=None, billing_details={}, livemode=False)
    return method | {"metadata": {}, type: _card(last4) if type == "card" else {}}


def cash_transaction(customer: str, currency: str, type: str, amount: int, ending_balance: int) -> Json:
    return _new(
        "customer_cash_balance_transaction",
        "ccsbtxn",
        livemode=False,
        customer=customer,
        currency=currency,
        type=type,
        net_amount=amount,
        ending_balance=ending_balance,
    )


def is_bank_transfer(charge: Json) -> bool:
    return bool(charge["payment_method_details"]["type"] == "customer_balance")


def charge(intent: Json, method: str, three_d_secure: str | None) -> Json:
    result = {"result": three_d_secure, "version": "2.2.0"} if three_d_secure else None
    card = _card() | {"three_d_secure": result}
    return _new(
        "charge",
        "py" if method == "customer_balance" else "ch",
        customer=intent.get("customer"),
        **{name: intent[name] for name in ("amount", "currency", "description", "livemode")},
        metadata=dict(intent["metadata"]),
        payment_intent=intent["id"],
        payment_method_details={"type": method, method: card if method == "card" else {}},
        status="pending",
        paid=False,
        captured=True,
        amount_captured=intent["amount"],
        amount_refunded=0,
        refunded=False,
        disputed=False,
        billing_details={},
        balance_transaction=None,
        review=None,
    )


def balance_transaction(source: Json, type: str, category: str, amount: int, fee: int = 0) -> Json:
    currency = source["currency"]
    return _new(
        "balance_transaction",
        "txn",
        source=source["id"],
        type=type,
        reporting_category=category,
        amount=amount,
        fee=fee,
        net=amount - fee,
        currency=currency,
        exchange_rate=None,
        description=None,
        fee_details=[{"amount": fee, "currency": currency, "type": "stripe_fee"}] if fee else [],
        balance_type="payments",
        status="available",
        available_on=now(),
    )


def payout(amount: int, currency: str, *, automatic: bool) -> Json:
    return _new(
        "payout",
        "po",
        livemode=False,
        amount=amount,
        currency=currency,
        automatic=automatic,
        status="pending",
        reconciliation_status="in_progress" if automatic else "not_applicable",
        arrival_date=now() // DAY * DAY,
        description="STRIPE PAYOUT" if automatic else None,
        destination="ba_sandbox",
        type="bank_account",
        method="standard",
        source_type="card",
        metadata={},
        statement_descriptor=None,
        failure_balance_transaction=None,
        failure_code=None,
        failure_message=None,
    )


def refund(charge: Json, amount: int, status: str, metadata: Json, reason: str | None) -> Json:
    return _new(
        "refund",
        "re",
        **_about(charge),
        amount=amount,
        currency=charge["currency"],
        status=status,
        metadata=metadata,
        reason=reason,
        balance_transaction=None,
    )


def dispute(charge: Json, amount: int, reason: str) -> Json:
    return _new(
        "dispute",
        "dp",
        **_about(charge),
        livemode=False,
        amount=amount,
        currency=charge["currency"],
        reason=reason,
        metadata={},
        balance_transactions=[],
        enhanced_eligibility_types=[],
        evidence={"enhanced_evidence": {}},
        evidence_details={
            "due_by": now() + 10 * DAY,
            "enhanced_eligibility": {},
            "has_evidence": False,
            "past_due": False,
            "submission_count": 0,
            "submission_method": "not_submitted",
        },
    )


def fraud_warning(charge: Json) -> Json:
    return _new(
        "radar.early_fraud_warning",
        "issfr",
        **_about(charge),
        livemode=False,
        actionable=not (charge["refunded"] or charge["disputed"]),
        fraud_type="unauthorized_use_of_card",
    )


def review(charge: Json) -> Json:
    return _new(
        "review",
        "prv",
        **_about(charge),
        livemode=False,
        open=True,
        reason="rule",
        opened_reason="rule",
        closed_reason=None,
    )


def account(id: str, business_name: str, charges_enabled: bool, currency: str = "usd") -> Json:
    return {
        "id": id,
        "object": "account",
        "type": "standard",
        "country": "US",
        "default_currency": currency,
        "email": "seller@example.com",
        "business_profile": {"name": business_name or None},
        "charges_enabled": charges_enabled,
        "details_submitted": True,
        "payouts_enabled": True,
    }


def webhook_endpoint(params: Json) -> Json:
    fields = {"api_version": None, "metadata": {}, **params}
    return _new(
        "webhook_endpoint",
        "we",
        **fields,
        status="enabled",
        secret=new_id("whsec"),
        application=None,
        livemode=False,
    )
