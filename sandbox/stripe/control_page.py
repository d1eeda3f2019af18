"""The page on which a seller plays the buyer, the bank and Stripe's dashboard."""

from collections.abc import Callable
from html import escape
from itertools import islice

from sandbox.http import Json, Request, Response, Route
from sandbox.layout import moment, page
from sandbox.stripe import Stripe
from sandbox.stripe.amounts import display
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.reversals import CHARGEBACKS, CLOSED_DISPUTES, UNDONE_REFUNDS

SHOWN = 50
TONES = {
    **dict.fromkeys(["paid", "succeeded", "won", "approved"], "good"),
    **dict.fromkeys(["failed", "lost", "needs_response", "actionable"], "bad"),
    **dict.fromkeys(["open", "processing", "pending"], "warn"),
}


def _refund_part(stripe: Stripe, payment_intent: str) -> None:
    charge = stripe.charge_of(payment_intent)
    stripe.refund(payment_intent, max(1, (charge["amount"] - charge["amount_refunded"]) // 2))


def _resend(stripe: Stripe, session_id: str) -> None:
    payment_intent = stripe.sessions.find(session_id)["payment_intent"]
    for event in stripe.events:
        if event.object_id == session_id or event.payment_intent == payment_intent:
            stripe.resend(event)


def _next_refunds(status: str) -> Callable[[Stripe, str], None]:
    return lambda stripe, _: setattr(stripe, "next_refund_status", status)


ACTIONS: dict[str, tuple[str, Callable[[Stripe, str], object]]] = {
    "expire": ("Expire now", lambda stripe, id: stripe.expire(id)),
    "pay_late": ("Pay late", lambda stripe, id: stripe.pay(id, force=True)),
    "finish_delayed": ("Finish the payment", lambda stripe, id: stripe.finish_delayed(id, succeed=True)),
    "fail_delayed": ("Fail the payment", lambda stripe, id: stripe.finish_delayed(id, succeed=False)),
    "refund": ("Refund in full", lambda stripe, id: stripe.refund(id)),
    "refund_part": ("Refund half", _refund_part),
    "finish_refund": ("Finish the refund", lambda stripe, id: stripe.set_refund_status(id, "succeeded")),
    "fail_refund": ("Fail the refund", lambda stripe, id: stripe.set_refund_status(id, "failed")),
    "dispute": ("Dispute", lambda stripe, id: stripe.dispute(id)),
    "win": ("Win", lambda stripe, id: stripe.set_dispute_status(id, "won")),
    "lose": ("Lose", lambda stripe, id: stripe.set_dispute_status(id, "lost")),
    "warn": ("Warn of fraud", lambda stripe, id: stripe.warn_of_fraud(id)),
    "close_review": ("Close as approved", lambda stripe, id: stripe.close_review(id)),
    "resend": ("Resend events", _resend),
    "refunds_pending": ("Make the next ones pending", _next_refunds("pending")),
    "refunds_succeed": ("Make the next ones succeed", _next_refunds("succeeded")),
}


class ControlPage:
    def __init__(self, stripe: Stripe) -> None:
        self._stripe = stripe
        self.routes: list[Route] = [("GET", "/", self._show), ("POST", "/control/stripe", self._act)]

    def _act(self, request: Request) -> Response:
        try:
            if (name := request.form.get("action")) not in ACTIONS:
                raise StripeRefusal(f"The action must be one of: {', '.join(ACTIONS)}.")
            ACTIONS[name][1](self._stripe, request.form.get("id", ""))
        except StripeRefusal as refusal:
            body = f'<div class="card"><p>{escape(refusal.message)}</p><p><a href="/">Back</a></p></div>'
            return page("That cannot be done", body, refusal.response.status)
        return Response.redirect(f"/#{request.form.get('card', '')}")

    def _show(self, request: Request) -> Response:
        stripe = self._stripe
        cards = "".join(
            self._card(stripe.sessions[id]) for id in islice(reversed(list(stripe.sessions)), SHOWN)
        )
        switch = "refunds_pending" if stripe.next_refund_status == "succeeded" else "refunds_succeed"
        return page(
            "Payments",
            f"""<p class="muted">Play the buyer, the bank or Stripe for the last {SHOWN} checkouts.
Webhooks waiting to reach the shop: {len(stripe.undelivered())}. <a href="/">Refresh</a></p>
<div class="card"><div class="actions">The shop's refunds start as
{_badge(stripe.next_refund_status)}{_buttons("", "", switch)}</div></div>
{cards or '<p class="card">No checkouts yet. Buy a name in the shop, and it appears here.</p>'}""",
        )

    def _card(self, session: Json) -> str:
        id, payment_intent = session["id"], session["payment_intent"]
        status, buttons, parts = session["status"], "", ""
        if status == "open":
            buttons = f'<a href="/checkout/{id}">Open the checkout</a>' + _buttons(id, id, "expire")
        elif status == "expired":
            buttons = _buttons(id, id, "pay_late")
        elif payment_intent:
            charge = self._stripe.charge_of(payment_intent)
            status = {"succeeded": "paid", "pending": "processing"}.get(charge["status"], "failed")
            buttons, parts = self._payment_buttons(id, charge), self._parts(id, payment_intent)
        if status != "open":
            buttons += _buttons(id, id, "resend")
        facts = [moment(session["created"]), session["customer_email"], payment_intent or id]
        return f"""<article class="card" id="{id}"><div class="actions">
<h2>{escape(self._stripe.product_name(id))}</h2>
{escape(display(session["amount_total"], session["currency"]))} {_badge(status)}</div>
<p class="muted">{escape(" · ".join(filter(None, facts)))}</p>
<div class="actions">{buttons}</div>{parts}</article>"""

    def _payment_buttons(self, card: str, charge: Json) -> str:
        if charge["status"] == "pending":
            return _buttons(card, card, "finish_delayed", "fail_delayed")
        if not charge["paid"]:
            return ""
        payment_intent = charge["payment_intent"]
        charged_back = any(each["status"] in CHARGEBACKS for each in self._stripe.disputes.of(payment_intent))
        refunds = [] if charge["refunded"] or charged_back else ["refund", "refund_part"]
        return _buttons(card, payment_intent, *refunds, *([] if charged_back else ["dispute"]), "warn")

    def _parts(self, card: str, payment_intent: str) -> str:
        rows = []
        for refund in self._stripe.refunds.of(payment_intent):
            actions = ["finish_refund"] * (refund["status"] == "pending")
            actions += ["fail_refund"] * (refund["status"] not in UNDONE_REFUNDS)
            rows.append(_summary("Refund", refund) + _buttons(card, refund["id"], *actions))
        for dispute in self._stripe.disputes.of(payment_intent):
            actions = ["win", "lose"] if dispute["status"] not in CLOSED_DISPUTES else []
            actions += ["win"] * (dispute["status"] == "lost")
            rows.append(_summary("Dispute", dispute) + _buttons(card, dispute["id"], *actions))
        for review in self._stripe.reviews.of(payment_intent):
            button = _buttons(card, payment_intent, "close_review") if review["open"] else ""
            rows.append(f"Radar review {_badge(review['closed_reason'] or 'open')}{button}")
        for warning in self._stripe.fraud_warnings.of(payment_intent):
            rows.append(f"Fraud warning {_badge('actionable' if warning['actionable'] else 'past')}")
        return "".join(f'<div class="actions part">{row}</div>' for row in rows)


def _summary(kind: str, record: Json) -> str:
    return f"{kind} of {escape(display(record['amount'], record['currency']))} {_badge(record['status'])}"


def _badge(status: str) -> str:
    return f'<span class="badge {TONES.get(status, "")}">{escape(status.replace("_", " "))}</span>'


def _buttons(card: str, id: str, *actions: str) -> str:
    return "".join(
        f"""<form method="post" action="/control/stripe"><input type="hidden" name="id" value="{id}">
<input type="hidden" name="card" value="{card}">
<button name="action" value="{action}">{ACTIONS[action][0]}</button></form>"""
        for action in actions
    )
