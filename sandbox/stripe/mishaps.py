"""The ways in which a visitor can make a payment go wrong."""

from collections.abc import Callable
from dataclasses import dataclass

from sandbox.stripe import Stripe

OUT_OF_ORDER_DELAY = 5


@dataclass(frozen=True)
class Mishap:
    label: str
    explanation: str
    play: Callable[[Stripe, str], object]


def _duplicate(stripe: Stripe, session_id: str) -> None:
    paid = stripe.pay(session_id)
    stripe.resend(paid, copies=3)
    stripe.resend(paid.with_new_id())


def _out_of_order(stripe: Stripe, session_id: str) -> None:
    stripe.resend(stripe.pay(session_id, delayed=True), delay=OUT_OF_ORDER_DELAY)
    stripe.finish_delayed(session_id, succeed=True)


def _pay_share(percent: int) -> Callable[[Stripe, str], object]:
    return lambda stripe, id: stripe.pay(id, amount=stripe.sessions[id]["amount_total"] * percent // 100)


def _pay_twice(stripe: Stripe, session_id: str) -> None:
    stripe.pay(session_id)
    stripe.pay(stripe.copy_session(session_id))


MISHAPS = {
    "nothing": Mishap("Nothing", "A card payment with 3-D Secure.", lambda stripe, id: stripe.pay(id)),
    "declined": Mishap(
        "Card declined", "Nothing is paid, and you can try again.", lambda stripe, id: stripe.decline(id)
    ),
    "duplicate_webhooks": Mishap("Duplicate webhooks", "Four deliveries of two events.", _duplicate),
    "lost_webhooks": Mishap(
        "Lost webhooks", "The shop is never told.", lambda stripe, id: stripe.lose(stripe.pay(id))
    ),
    "out_of_order": Mishap("Out of order", "The result comes before the checkout.", _out_of_order),
    "wrong_amount": Mishap("Wrong amount", "Only half of the price is paid.", _pay_share(50)),
    "overpayment": Mishap("Over-payment", "A tenth too much is paid.", _pay_share(110)),
    "pays_twice": Mishap("Pays twice", "Two payments for one order.", _pay_twice),
    "no_3d_secure": Mishap(
        "No 3-D Secure",
        "The cardholder is not verified.",
        lambda stripe, id: stripe.pay(id, three_d_secure=False),
    ),
    "delayed": Mishap(
        "Delayed payment",
        "A bank debit. Finish it under Payments.",
        lambda stripe, id: stripe.pay(id, delayed=True),
    ),
    "review": Mishap(
        "Radar review", "Paid, but flagged for a look.", lambda stripe, id: stripe.pay(id, review=True)
    ),
    "fraud_warning": Mishap(
        "Fraud warning",
        "The bank suspects a stolen card.",
        lambda stripe, id: stripe.warn_of_fraud(stripe.pay(id).payment_intent),
    ),
    "dispute": Mishap(
        "Dispute at once",
        "The bank takes the money back.",
        lambda stripe, id: stripe.dispute(stripe.pay(id).payment_intent),
    ),
}
