"""The release gate's rule, restated over Stripe's books: what stood in the way when a release began."""

from contextlib import contextmanager

from core.money import Money
from orders.models import ReviewCase
from payments.models import Payment, WireEntry
from tests.faults.judge import Problem


def stops_at(stripe):
    """Each is a payment, the subject of the case that it needs, and what that case must have shown."""
    stops = set()
    for id, intent in stripe.payment_intents.items():
        refunds = stripe.refunds.of(id)
        if refunded := sum(refund["amount"] for refund in refunds if refund["status"] == "succeeded"):
            stops.add((id, id, Money.from_stripe(refunded, intent["currency"])))
        stops |= {(id, each["id"], each["status"]) for each in refunds if each["status"] != "succeeded"}
        stops |= {(id, each["id"], each["status"]) for each in stripe.disputes.of(id)}
        stops |= {(id, each["id"], each["id"]) for each in stripe.fraud_warnings.of(id)}
        stops |= {(id, each["id"], "open") for each in stripe.reviews.of(id) if each["open"]}
    return stops


def releases_in_doubt(stripe, stops_before, **which):
    """For a release that has just happened: the stops that stood throughout, and that nobody approved."""
    wires = WireEntry.objects.standing().filter(kind="received").values_list("payment_id", flat=True)
    accepted = Payment.objects.filter(accepted=True, **which).select_related("order")
    real = [
        each for each in accepted if each.payment_id in stripe.payment_intents or each.payment_id in wires
    ]
    if not real or sum(len(each.covers) for each in real) != real[0].order.instalment_count:
        return [Problem("name released unpaid", str(which))]
    purchases = [each.payment_id for each in real]
    approvals = ReviewCase.objects.filter(payment_id__in=purchases, resolution="approved")
    return [
        Problem("released in doubt", f"{subject} was {shown}")
        for purchase, subject, shown in stops_before & stops_at(stripe)
        if purchase in purchases
        and not _leaves_the_price_paid(stripe, purchase, subject)
        and not _was_made_again(stripe, purchase, subject)
        and not any(
            case.subject == subject and _stored(shown) in case.evidence.values() for case in approvals
        )
    ]


def _stored(shown):
    return {"minor": shown.minor, "currency": shown.currency} if isinstance(shown, Money) else shown


def _leaves_the_price_paid(stripe, purchase, subject):
    """Returning what was paid above the price needs no approval."""
    price, intent = Payment.objects.get(payment_id=purchase).price, stripe.payment_intents[purchase]
    refunds = [each for each in stripe.refunds.of(purchase) if each["status"] != "failed"]
    left = intent["amount"] - sum(each["amount"] for each in refunds)
    failed = {each["id"]: each["amount"] for each in stripe.refunds.of(purchase) if each not in refunds}
    is_enough = left - failed.get(subject, 0) >= price.stripe_amount
    is_a_refund = subject == purchase or subject in stripe.refunds
    return is_a_refund and is_enough and intent["currency"] == price.currency.lower()


def _was_made_again(stripe, purchase, subject):
    """Later refunds, and chargebacks, take a failed one's place, and are judged in their turn."""
    lost = sum(each["amount"] for each in stripe.disputes.of(purchase) if each["status"] == "lost")
    refunds = list(stripe.refunds.of(purchase))
    return any(
        each["id"] == subject
        and each["status"] == "failed"
        and lost + sum(later["amount"] for later in refunds[place + 1 :]) >= each["amount"]
        for place, each in enumerate(refunds)
    )


@contextmanager
def watching_pushes(sandbox, problems):
    """Judge each push that is sent inside the block."""
    books = sandbox.registry.state.books
    stops, before = stops_at(sandbox.stripe), {name: len(each.pushes) for name, each in books.items()}
    yield
    for name, each in books.items():
        if len(each.pushes) > before.get(name, 0):
            problems += releases_in_doubt(
                sandbox.stripe, stops, order__domain_name=name, order__holds_name=True
            )
