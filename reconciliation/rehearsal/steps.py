"""How a seller brings each situation about, on Stripe's test mode and in the demo."""

from dataclasses import dataclass

from django.conf import settings
from django.urls import reverse

from reconciliation.models import Rehearsal

Situation = Rehearsal.Situation

AUTHENTICATING_CARD = "4000 0000 0000 3220"


@dataclass(frozen=True)
class Step:
    do: str
    # A test number or a command, to be copied.
    value: str = ""


def steps() -> dict[Rehearsal.Situation, Step]:
    webhook = settings.SITE_URL + reverse("stripe-webhook")
    forge = f"curl -i -d '{{}}' -H 'Stripe-Signature: t=1,v1=0' {webhook}"
    either_way = {Situation.WRONG_SIGNATURE: Step("Send the shop a webhook that Stripe did not sign.", forge)}
    return either_way | (_in_the_demo() if in_the_demo() else _on_stripe())


def in_the_demo() -> bool:
    return bool(settings.STRIPE_API_BASE) and settings.STRIPE_API_BASE == settings.STAND_IN_URL


def outcomes() -> dict[Rehearsal.Situation, str]:
    return {
        Situation.TAB_CLOSED: (
            "The webhook alone confirms the payment, and the buyer is told by e-mail. "
            "This ticks when the buyer has stayed away for half a minute."
        ),
        Situation.DECLINED: (
            "The order stays unpaid, and the buyer can try another card. "
            "The shop gets no event for a decline, so this ticks after Look at Stripe."
        ),
        Situation.DELAYED_SUCCESS: "The name stays reserved, and is not released until the money has come.",
        Situation.DELAYED_FAILURE: "The buyer is told, and has a day to pay in another way.",
        Situation.REPEATED_EVENT: "The shop answers 200 again, and the payment still counts once.",
        Situation.WRONG_SIGNATURE: "The shop answers 400, and no order changes.",
        Situation.REFUND: "A full refund before the hand-over ends the order.",
        Situation.DISPUTE: "A case opens in Needs review, and a name that has not left yet is held back.",
        Situation.LOST_WEBHOOK: (
            "The shop finds the payment by asking Stripe. "
            "This ticks when no webhook has come for half a minute."
        ),
    }


def _on_stripe() -> dict[Rehearsal.Situation, Step]:
    return {
        Situation.TAB_CLOSED: Step(
            (
                "Pay with this card, and close the tab before it leaves Stripe. If you are not quick enough, "
                "copy Checkout's address into a browser that is not signed in to the shop, and pay there."
            ),
            AUTHENTICATING_CARD,
        ),
        Situation.DECLINED: Step("Pay with this card.", "4000 0000 0000 0002"),
        Situation.DELAYED_SUCCESS: Step(
            "Pay by SEPA Direct Debit from this account. It succeeds after about three minutes.",
            "AT321904300235473204",
        ),
        Situation.DELAYED_FAILURE: Step(
            "Pay by SEPA Direct Debit from this account.", "AT861904300235473202"
        ),
        Situation.REPEATED_EVENT: Step(
            (
                "Send a paid order's checkout.session.completed event again, by the id that stripe listen "
                "printed. For an endpoint in Stripe's dashboard, press Resend on the delivery there."
            ),
            "stripe events resend evt_…",
        ),
        Situation.REFUND: Step(
            "Pay with this card. Then open the order here, and choose Refund.", AUTHENTICATING_CARD
        ),
        Situation.DISPUTE: Step("Pay with this card, which is disputed as fraud.", "4000 0000 0000 0259"),
        Situation.LOST_WEBHOOK: Step(
            (
                "Stop stripe listen, or disable the endpoint in Stripe's dashboard. Pay with this card, and "
                "press Check all payments on the home page. Afterwards, switch webhooks on again."
            ),
            AUTHENTICATING_CARD,
        ),
    }


def _in_the_demo() -> dict[Rehearsal.Situation, Step]:
    return {
        Situation.TAB_CLOSED: Step(
            "Copy the checkout's address into a browser that is not signed in as the buyer, and pay there."
        ),
        Situation.DECLINED: Step("At the checkout, pick “Card declined” and pay."),
        Situation.DELAYED_SUCCESS: Step(
            "Pick “Delayed payment” and pay. On the sandbox's Payments page, press “Finish the payment”."
        ),
        Situation.DELAYED_FAILURE: Step(
            "Pick “Delayed payment” and pay. On the sandbox's Payments page, press “Fail the payment”."
        ),
        Situation.REPEATED_EVENT: Step("At the checkout, pick “Duplicate webhooks” and pay."),
        Situation.REFUND: Step("Pay. Then open the order here, and choose Refund."),
        Situation.DISPUTE: Step("At the checkout, pick “Dispute at once” and pay."),
        Situation.LOST_WEBHOOK: Step(
            "At the checkout, pick “Lost webhooks” and pay. Then press the button Check all payments."
        ),
    }
