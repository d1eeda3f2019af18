"""Stripe and the registry as they were. Only this file knows how the sandbox keeps its records."""

import heapq
from collections import Counter
from copy import deepcopy
from datetime import date

from tests.upgrade.recorded import OUTSIDE

DATES = ("registered_on", "expires_on", "transfer_locked_until")


def restore(stripe, registry):
    outside = deepcopy(OUTSIDE)
    for record in outside["stripe"]:
        stripe.ledger(record["object"]).add(record)
    for session in stripe.sessions.values():
        heapq.heappush(stripe.state.expiries, (session["expires_at"], session["id"]))
    stripe.state.session_params.update(outside["session_params"])
    stripe.resend(*(event for event in stripe.events if event.id in outside["undelivered"]))

    for name in outside["registry"]:
        dates = {field: date.fromisoformat(name[field]) for field in DATES if name[field]}
        vars(registry.register(name["name"])).update(name | dates)
    for name, recipients in outside["pushes"].items():
        registry.books(name).pushes.extend(recipients)


def settle(stripe):
    """Banks and Stripe decide all that they have yet to, in the seller's favour."""
    for session in stripe.sessions.values():
        if stripe.payment_intents.get(session["payment_intent"], {}).get("status") == "processing":
            stripe.finish_delayed(session["id"])
    for refund in stripe.refunds.values():
        if refund["status"] == "pending":
            stripe.set_refund_status(refund["id"], "succeeded")
    for dispute in stripe.disputes.values():
        if dispute["status"] == "needs_response":
            stripe.set_dispute_status(dispute["id"], "won")
    for review in stripe.reviews.values():
        if review["open"]:
            stripe.close_review(review["payment_intent"])


def money_held(stripe):
    """What the seller has of each buyer's money, by Stripe's own books."""
    held = Counter()
    for session in stripe.sessions.values():
        if (payment := session["payment_intent"]) and (charge := stripe.charge_of(payment))["paid"]:
            lost = sum(each["amount"] for each in stripe.disputes.of(payment) if each["status"] == "lost")
            buyer = session["customer_email"].partition("@")[0]
            held[buyer] += charge["amount"] - charge["amount_refunded"] - lost
    return held
