"""The page on which a seller plays the buyer, the bank and Stripe's dashboard."""

from html import escape

from sandbox.http import Json, Request, Response, Route
from sandbox.layout import moment, page
from sandbox.stripe import Stripe, objects
from sandbox.stripe.amounts import display
from sandbox.stripe.buttons import ACTIONS
from sandbox.stripe.customers import NEEDS_AUTHENTICATION
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.reversals import CHARGEBACKS, CLOSED_DISPUTES, UNDONE_REFUNDS
from sandbox.stripe.transfers import instructions_of, network_of

SHOWN = 50
PAYOUTS_SHOWN = 2
TONES = {
    **dict.fromkeys(["paid", "succeeded", "won", "approved", "works"], "good"),
    **dict.fromkeys(["failed", "lost", "needs_response", "actionable", "declines"], "bad"),
    **dict.fromkeys(
        ["open", "processing", "pending", "waiting", "requires_action", NEEDS_AUTHENTICATION], "warn"
    ),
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
        own_intents = [intent for id, intent in stripe.payment_intents.items() if not stripe.sessions.of(id)]
        payments = sorted([*stripe.sessions.values(), *own_intents], key=lambda each: each["created"])
        cards = "".join(
            self._own_card(each) if each["object"] == "payment_intent" else self._card(each)
            for each in payments[::-1][:SHOWN]
        )
        switch = "refunds_pending" if stripe.next_refund_status == "succeeded" else "refunds_succeed"
        return page(
            "Payments",
            f"""<p class="muted">Play the buyer, the bank or Stripe for the last {SHOWN} payments.
Webhooks waiting to reach the shop: {len(stripe.undelivered())}. <a href="/">Refresh</a></p>
<div class="card"><div class="actions">The shop's card refunds start as
{_badge(stripe.next_refund_status)}{_buttons("", "", switch)}</div></div>
{self._balance()}{self._saved_cards()}
{cards or '<p class="card">No checkouts yet. Buy a name in the shop, and it appears here.</p>'}""",
        )

    def _card(self, session: Json) -> str:
        id, payment_intent = session["id"], session["payment_intent"]
        status, buttons, parts = session["status"], "", ""
        if status == "open":
            buttons = f'<a href="/checkout/{id}">Open the checkout</a>' + _buttons(id, id, "expire")
        elif status == "expired" and session["mode"] == "payment":
            buttons = _buttons(id, id, "pay_late")
        elif payment_intent:
            charge = self._stripe.charge_of(payment_intent)
            status = {"succeeded": "paid", "pending": "processing"}.get(charge["status"], "failed")
            buttons, parts = self._payment_buttons(id, charge), self._parts(id, payment_intent)
        if status != "open":
            buttons += _buttons(id, id, "resend")
        facts = [moment(session["created"]), session["customer_email"], payment_intent or id]
        amount = display(session["amount_total"], session["currency"]) if session["mode"] == "payment" else ""
        return _article(id, self._stripe.product_name(id), amount, status, facts, buttons, parts)

    def _own_card(self, intent: Json) -> str:
        """A bank transfer, or the charge of a saved card."""
        id, currency = intent["id"], intent["currency"]
        reference, asked = self._stripe.state.references.get(id), instructions_of(intent)
        statuses = {"succeeded": "paid", "requires_payment_method": "failed"}
        status = "waiting" if asked else str(statuses.get(intent["status"], intent["status"]))
        facts = [moment(intent["created"]), f"Bank transfer {reference}" if reference else "Saved card", id]
        buttons, parts = "", self._parts(id, id)
        if asked:
            facts.append(f"{display(asked['amount_remaining'], currency)} still to come")
            buttons = _buttons(id, id, "fund", "fund_short", "fund_over")
        elif reference:
            buttons = _buttons(id, id, "fund_again")
        if intent["latest_charge"]:
            buttons += self._payment_buttons(id, self._stripe.charge_of(id))
        if reference:
            parts += self._cash_parts(id, intent["customer"], currency)
        title, amount = intent["description"] or "A payment", display(intent["amount"], currency)
        return _article(id, title, amount, status, facts, buttons + _buttons(id, id, "resend"), parts)

    def _cash_parts(self, card: str, customer: str, currency: str) -> str:
        stripe, rows = self._stripe, []
        for funding in stripe.fundings_of(customer):
            undone = funding["id"] in stripe.state.reversed_fundings
            amount = escape(display(funding["net_amount"], funding["currency"]))
            actions = ["reverse_funding"] * (network_of(funding) == "ach" and not undone)
            badge = _badge("reversed" if undone else "arrived")
            rows.append(f"Transfer of {amount} {badge}{_buttons(card, funding['id'], *actions)}")
        if cash := stripe.state.cash.get(customer, {}).get(currency):
            rows.append(f"{escape(display(cash, currency))} is left in the buyer's cash balance.")
        returns = [each for each in stripe.refunds.values() if not each["charge"]]
        return _rows(rows + [_refund_row(card, each) for each in returns if each["customer"] == customer])

    def _saved_cards(self) -> str:
        stripe, rows = self._stripe, []
        for card in [each for each in stripe.payment_methods.values() if each["customer"]][::-1][:SHOWN]:
            trouble = stripe.state.card_troubles.get(card["id"], "works")
            status = trouble if trouble in ("works", NEEDS_AUTHENTICATION) else "declines"
            actions = ["mend_card"] if status != "works" else ["decline_card", "authenticate_card"]
            owner = stripe.customers[card["customer"]].get("email") or card["customer"]
            label = escape(f"{owner} · {card.get('card', {}).get('last4', card['type'])}")
            rows.append(f"{label} {_badge(status)}{_buttons('cards', card['id'], *actions)}")
        return _section("cards", "Saved cards", rows)

    def _balance(self) -> str:
        rows = [
            f"Balance of {escape(display(amount, currency))}"
            + _buttons("payouts", currency, *["pay_out"] * (amount > 0))
            for currency, amount in self._stripe.balance.items()
        ]
        for payout in list(self._stripe.payouts.values())[::-1][:PAYOUTS_SHOWN]:
            actions = ["fail_payout"] * (not payout["failure_balance_transaction"])
            rows.append(_summary("Payout", payout) + _buttons("payouts", payout["id"], *actions))
        return _section("payouts", "Payouts", rows)

    def _payment_buttons(self, card: str, charge: Json) -> str:
        if charge["status"] == "pending":
            return _buttons(card, card, "finish_delayed", "fail_delayed")
        if not charge["paid"]:
            return ""
        payment_intent = charge["payment_intent"]
        charged_back = any(each["status"] in CHARGEBACKS for each in self._stripe.disputes.of(payment_intent))
        refunds = [] if charge["refunded"] or charged_back else ["refund", "refund_part"]
        if objects.is_bank_transfer(charge):
            return _buttons(card, payment_intent, *refunds)
        return _buttons(card, payment_intent, *refunds, *([] if charged_back else ["dispute"]), "warn")

    def _parts(self, card: str, payment_intent: str) -> str:
        rows = [_refund_row(card, refund) for refund in self._stripe.refunds.of(payment_intent)]
        for dispute in self._stripe.disputes.of(payment_intent):
            actions = ["win", "lose"] if dispute["status"] not in CLOSED_DISPUTES else []
            actions += ["win"] * (dispute["status"] == "lost")
            rows.append(_summary("Dispute", dispute) + _buttons(card, dispute["id"], *actions))
        for review in self._stripe.reviews.of(payment_intent):
            button = _buttons(card, payment_intent, "close_review") if review["open"] else ""
            rows.append(f"Radar review {_badge(review['closed_reason'] or 'open')}{button}")
        for warning in self._stripe.fraud_warnings.of(payment_intent):
            rows.append(f"Fraud warning {_badge('actionable' if warning['actionable'] else 'past')}")
        return _rows(rows)


def _article(
    id: str, title: str, amount: str, status: str, facts: list[str], buttons: str, parts: str
) -> str:
    return f"""<article class="card" id="{id}"><div class="actions">
<h2>{escape(title)}</h2>
{escape(amount)} {_badge(status)}</div>
<p class="muted">{escape(" · ".join(filter(None, facts)))}</p>
<div class="actions">{buttons}</div>{parts}</article>"""


def _section(id: str, title: str, rows: list[str]) -> str:
    return f'<section class="card" id="{id}"><h2>{title}</h2>{_rows(rows)}</section>' if rows else ""


def _rows(rows: list[str]) -> str:
    return "".join(f'<div class="actions part">{row}</div>' for row in rows)


def _refund_row(card: str, refund: Json) -> str:
    status, by_bank = refund["status"], bool(refund.get("instructions_email"))
    actions = ["finish_refund"] * (status == "pending")
    if by_bank and status == "requires_action":
        actions += ["give_bank_details", "expire_refund"]
    elif status not in UNDONE_REFUNDS:
        actions.append("bounce_refund" if by_bank else "fail_refund")
    return _summary("Refund" if refund["charge"] else "Return", refund) + _buttons(
        card, refund["id"], *actions
    )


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
