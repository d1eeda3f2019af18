"""What each button of the control page does."""

from collections.abc import Callable

from sandbox.stripe import Stripe
from sandbox.stripe.errors import StripeRefusal
from sandbox.stripe.transfers import amount_due, instructions_of


def _refund_part(stripe: Stripe, payment_intent: str) -> None:
    charge = stripe.charge_of(payment_intent)
    stripe.refund(payment_intent, max(1, (charge["amount"] - charge["amount_refunded"]) // 2))


def _fund_share(percent: int) -> Callable[[Stripe, str], object]:
    def fund(stripe: Stripe, id: str) -> None:
        if not instructions_of(intent := stripe.payment_intents.find(id)):
            raise StripeRefusal("This payment is no longer waiting for a transfer.")
        stripe.fund(id, max(1, amount_due(intent) * percent // 100))

    return fund


def _resend(stripe: Stripe, id: str) -> None:
    payment_intent = id if id in stripe.payment_intents else stripe.sessions.find(id)["payment_intent"]
    for event in stripe.events:
        if event.object_id == id or event.payment_intent == payment_intent:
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
    "fund": ("Send the transfer", _fund_share(100)),
    "fund_short": ("Send half", _fund_share(50)),
    "fund_over": ("Send a tenth too much", _fund_share(110)),
    "fund_again": ("Send it anyway", lambda stripe, id: stripe.fund(id)),
    "reverse_funding": ("Reverse the transfer", lambda stripe, id: stripe.reverse_funding(id)),
    "give_bank_details": ("Give bank details", lambda stripe, id: stripe.give_bank_details(id)),
    "bounce_refund": ("Bounce the refund", lambda stripe, id: stripe.bounce_refund(id)),
    "expire_refund": ("Let the refund expire", lambda stripe, id: stripe.expire_refund(id)),
    "decline_card": ("Decline its charges", lambda stripe, id: stripe.decline_card(id)),
    "authenticate_card": ("Ask for authentication", lambda stripe, id: stripe.require_authentication(id)),
    "mend_card": ("Let it work again", lambda stripe, id: stripe.mend_card(id)),
    "pay_out": ("Pay out", lambda stripe, currency: stripe.pay_out(currency)),
    "fail_payout": ("Fail the payout", lambda stripe, id: stripe.set_payout_status(id, "failed")),
}
