"""Judging a run from the sandbox's books, and by the audit.

`harm(sandbox)` holds at any moment of rest. `judge(sandbox)` is for the end: call it once the faults have
stopped, the buyers have done their part and the workers have caught up. Whoever plays the buyers keeps
the registry's accounts apart: "seller" is the shop's, "stranger" nobody's, and any other a buyer's.
"""

from collections import Counter, defaultdict
from dataclasses import dataclass
from math import inf

from accounting.analytics import destinations
from accounting.invoices.models import Invoice
from accounting.models import Export
from accounting.payouts.models import Payout
from orders.models import Mail, Order, ReviewCase
from orders.offers.models import Offer
from orders.reasons import Resolution
from payments.models import Dispute, Event, Payment, Refund, RefundIntent, WireEntry
from payments.stripe.webhooks.events import CHANNEL_KEY
from reconciliation.audit import violations
from sandbox.stripe.objects import DAY, is_bank_transfer
from sandbox.stripe.transfers import network_of
from tests.faults.outside import Outside
from tests.faults.truths import held_of, is_true

CLOSED = ("cancelled", "expired", "refunded")
# With these resolutions staff say that they have made sure at the registrar that nothing is pending.
TAKEN_BACK = (Resolution.NO_PUSH_PENDING, Resolution.NAME_SAFE)
# Five banking days are never less.
ACH_REVERSIBLE_FOR = 5 * DAY


@dataclass(frozen=True)
class Problem:
    kind: str
    subject: str

    def __str__(self):
        return f"{self.kind}: {self.subject}"


@dataclass(frozen=True)
class Verdict:
    problems: list[Problem]
    states: Counter
    payments: int
    refunds: int
    # How many orders have an open case, and the open cases by reason.
    in_review: int
    reasons: Counter

    @property
    def kinds(self):
        return {problem.kind for problem in self.problems}

    def __str__(self):
        lines = [
            f"{self.states.total()} orders ({listed(self.states)})",
            f"{self.payments} payments and {self.refunds} refunds at Stripe",
            f"{self.in_review} in review ({listed(self.reasons)})",
            f"{len(self.problems)} problems",
        ]
        return "\n".join([*lines, *(f"  {problem}" for problem in self.problems[:50])])


def listed(counter):
    return ", ".join(f"{count} {what}" for what, count in counter.most_common()) or "none"


def harm(sandbox):
    """What must never be so, however much work is still to do."""
    with sandbox.lock:
        return list(_harm(Outside(sandbox), _orders()))


def judge(sandbox, receivers=None):
    """`receivers` names the analytics receivers in use, if this process's settings do not."""
    with sandbox.lock:
        outside, orders = Outside(sandbox), _orders()
        cases = list(ReviewCase.objects.open().select_related("order"))
        in_review = {case.order_id for case in cases if case.order_id}
        problems = [
            *_harm(outside, orders),
            *_unrecorded(outside),
            *_uninvoiced(),
            *_unexplained_payouts(outside, {case.subject for case in cases}),
            *_unsettled_offers(orders),
            *_uncounted(outside, destinations.configured() if receivers is None else receivers, in_review),
            *(p for order in orders if order.pk not in in_review for p in _bad_ending(order, outside)),
            *(Problem("untrue reason", f"{c.reason} {c.subject}") for c in cases if not is_true(c, outside)),
        ]
        return Verdict(
            problems,
            Counter(order.state for order in orders),
            len(outside.paid),
            len(outside.stripe.refunds),
            len(in_review),
            Counter(case.reason for case in cases),
        )


def _orders():
    return list(Order.objects.select_related("transfer").prefetch_related("payments", "instalments"))


def _repeated(things):
    return [thing for thing, count in Counter(things).items() if count > 1]


def _harm(outside, orders):
    yield from _harm_to_payments(outside, orders)
    yield from _harm_to_leases(outside)
    yield from _harm_to_names(outside, orders)
    yield from _released_after_a_sale_elsewhere(outside, orders)
    yield from _harm_to_refunds(outside)
    yield from _harm_to_offers(orders)
    yield from _harm_to_invoice_numbers()
    yield from _harm_to_analytics(outside)
    for violation in violations():
        yield Problem("audit", f"{violation.key} {violation.subject}")


def _harm_to_payments(outside, orders):
    for payment_id in _repeated(Payment.objects.values_list("payment_id", flat=True)):
        yield Problem("payment counted twice", payment_id)
    told = Counter(Mail.objects.filter(milestone="payment_confirmed").values_list("order_id", flat=True))
    for order in orders:
        purchases = [payment for payment in order.payments.all() if payment.accepted]
        if _repeated(number for each in purchases for number in each.covers) or told[order.pk] > len(
            order.payments.all()
        ):
            yield Problem("payment counted twice", order.number)
        if order.payment_status == "confirmed" and not any(_is_real(each, outside) for each in purchases):
            yield Problem("confirmed unpaid", order.number)


def _harm_to_leases(outside):
    """By Stripe's books alone: no charge of the shop's own is for an instalment that was paid before it."""
    paid = set()
    for intent in outside.stripe.payment_intents.values():
        marks = intent["metadata"]
        if intent["id"] in outside.paid and (label := marks.get("domainseal_instalments")):
            first, last = map(int, label.split("-"))
            these = {(marks["domainseal_order"], number) for number in range(first, last + 1)}
            if these & paid and marks.get(CHANNEL_KEY) == "saved_card":
                yield Problem("instalment charged twice", intent["id"])
            paid |= these


def _is_real(payment, outside):
    if payment.provider == "wire":  # The recorded statement is all the word that there is.
        lines = WireEntry.objects.standing().filter(kind="received", payment_id=payment.payment_id)
        return [line.amount for line in lines] == [payment.amount]
    intent = outside.paid.get(payment.payment_id, {})
    paid = intent.get("amount_received"), intent.get("currency")
    return paid == (payment.amount.stripe_amount, payment.currency.lower())


def _harm_to_names(outside, orders):
    by_name = defaultdict(list)
    for order in orders:
        by_name[order.domain_name].append(order)
    taken_back = Counter(
        ReviewCase.objects.filter(resolution__in=TAKEN_BACK).values_list("order__domain_name", flat=True)
    )
    for name in {*by_name, *outside.registry.state.books}:
        books, record = outside.registry.books(name), outside.registry.state.names.get(name)
        holders = [order for order in by_name[name] if order.holds_name]
        if len(holders) > 1:
            yield Problem("name sold twice", name)
        if len(books.pushes) > 1 + taken_back[name] or sum(to != "stranger" for _, to in books.moves) > 1:
            yield Problem("name released twice", name)
        # A name that is unlocked, on its way or gone belongs to an order that was paid and still holds it.
        is_loose = record and record.account == "seller" and (record.pending_push or not record.locked)
        if (is_loose or outside.is_with_a_buyer(name)) and not any(
            _is_real(payment, outside) for order in holders for payment in order.payments.all()
        ):
            yield Problem("name released unpaid", name)
        if books.opened_at and _was_early(books.opened_at[0].timestamp(), by_name[name], outside):
            yield Problem("name released early", name)


def _was_early(opened_at, orders, outside):
    """By the registry's clock and Stripe's: money had been paid for the name, but not all of it for good."""
    paid = [(order, times) for order in orders if (times := _paid_for_good_at(order, outside))]
    return paid and not any(
        all(times.get(instalment.number, inf) <= opened_at for instalment in order.instalments.all())
        for order, times in paid
    )


def _paid_for_good_at(order, outside):
    """The earliest time for each instalment. A wire has only its entry's."""
    times = {}
    for payment in order.payments.all():
        if payment.provider == "wire":
            at = payment.recorded_at.timestamp()
        elif payment.payment_id in outside.paid:
            at = _final_at(outside.stripe.charge_of(payment.payment_id), outside.stripe)
        else:
            continue
        times |= {number: min(at, times.get(number, inf)) for number in payment.covers}
    return times


def _final_at(charge, stripe):
    fundings = stripe.fundings_of(charge["customer"]) if is_bank_transfer(charge) else []
    by_ach = [each["created"] for each in fundings if network_of(each) == "ach"]
    before = [at for at in by_ach if at <= charge["created"]]
    return max(charge["created"], min(before, default=0) + ACH_REVERSIBLE_FOR)


def _released_after_a_sale_elsewhere(outside, orders):
    for order in orders:
        released_at = order.transfer.exposed_at if hasattr(order, "transfer") else None
        if released_at and any(at < released_at for at in outside.sold_elsewhere(order.domain_name)):
            yield Problem("released although sold elsewhere", order.number)


def _harm_to_refunds(outside):
    intents = {str(intent.id): intent for intent in RefundIntent.objects.select_related("payment")}
    for decision, refunds in outside.refunds_for.items():
        if len(refunds) > 1:
            yield Problem("refund doubled", decision)
        if decision not in intents or refunds[0]["amount"] != intents[decision].amount.stripe_amount:
            yield Problem("refund that nobody asked for", refunds[0]["id"])


def _harm_to_offers(orders):
    by_name = defaultdict(list)
    for order in orders:
        by_name[order.domain_id].append(order)
    for offer in Offer.objects.exclude(agreed_price=None).select_related("agreed_price"):
        link = offer.agreed_price
        end = min(filter(None, [link.expires_at, link.revoked_at]))
        for order in by_name[offer.domain_id]:
            if order.private_link_id == link.pk and order.created_at > end:
                yield Problem("ordered at a price that had ended", order.number)
            is_rival = order.buyer_id != offer.buyer_id
            if offer.holds_name and is_rival and order.created_at > link.created_at:
                yield Problem("ordered while reserved", order.number)


def _harm_to_invoice_numbers():
    """From the numbers as they are printed. The audit counts the stored positions."""
    by_series = defaultdict(list)
    for number in Invoice.objects.values_list("number", flat=True):
        series, _, position = number.rpartition("-")
        by_series[series].append(int(position))
    for series, positions in by_series.items():
        for position in _repeated(positions):
            yield Problem("invoice number repeated", f"{series}-{position}")
        for position in set(range(1, max(positions))) - set(positions):
            yield Problem("invoice number missing", f"{series}-{position}")


def _uninvoiced():
    """The audit takes a waiting job in the invoice's place."""
    purchases = Payment.objects.filter(accepted=True, order__sealed_billing__is_invoiced=True)
    for payment_id in purchases.filter(invoices=None).values_list("payment_id", flat=True):
        yield Problem("invoice never issued", payment_id)


def _unexplained_payouts(outside, in_review):
    """The shop must have each as Stripe does, and made of the very rows that Stripe paid out in it."""
    ours, lines = Payout.objects.in_bulk(field_name="payout_id"), defaultdict(set)
    for row, payout_id in outside.stripe.state.paid_out_in.items():
        lines[payout_id].add(row)
    for id, theirs in outside.stripe.payouts.items():
        payout = ours.get(id)
        if payout is None or (payout.amount.stripe_amount, payout.status) != (
            theirs["amount"],
            theirs["status"],
        ):
            yield Problem("payout lost", id)
        elif id not in in_review and theirs["reconciliation_status"] == "completed" and not payout.came_back:
            rows = set(payout.lines.values_list("id", flat=True))
            if payout.outcome != Payout.Outcome.EXPLAINED or rows != lines[id]:
                yield Problem("payout unexplained", id)


def _unsettled_offers(orders):
    holders = {order.domain_id: order for order in orders if order.holds_name}
    for offer in Offer.objects.live():
        holder = holders.get(offer.domain_id)
        if holder.first_paid_at if holder else offer.is_overdue:
            yield Problem("offer never ended", str(offer))


def _harm_to_analytics(outside):
    resent = set(Export.objects.filter(resent=True).values_list("payment__payment_id", flat=True))
    wires = set(WireEntry.objects.filter(kind="received").values_list("payment_id", flat=True))
    for receiver in outside.receivers:
        counted = [event for event in outside.counted(receiver) if event[1] not in resent]
        purchases = [payment_id for kind, payment_id, _ in counted if kind == "purchase"]
        for subject in {*_repeated(purchases), *(event[1] for event in _repeated(counted))}:
            yield Problem("analytics counted twice", f"{subject} at {receiver}")
        for payment_id in set(purchases) - {*outside.paid, *wires}:
            yield Problem("analytics counted no payment", f"{payment_id} at {receiver}")


def _unrecorded(outside):
    recorded = set(Payment.objects.values_list("payment_id", flat=True))
    for payment_id in set(outside.paid) - recorded:
        yield Problem("payment lost", payment_id)
    for model, ledger in ((Refund, outside.stripe.refunds), (Dispute, outside.stripe.disputes)):
        ours = dict(model.objects.values_list("id", "status"))
        for id, record in ledger.items():
            if record["payment_intent"] in outside.paid and ours.get(id) != outside.status_of(record):
                yield Problem(f"{record['object']} lost", id)
    for event_id in Event.objects.filter(outcome="waiting").values_list("id", flat=True):
        yield Problem("event lost", event_id)


def _uncounted(outside, receivers, in_review):
    purchases = Payment.objects.filter(accepted=True).exclude(order__in=in_review)
    expected = set(purchases.values_list("payment_id", flat=True))
    by_hand = defaultdict(list)
    for entry in WireEntry.objects.standing().filter(kind="refunded"):
        by_hand[entry.payment_id].append(entry)
    for receiver in receivers:
        counted = list(outside.counted(receiver))
        balance = Counter(payment_id for kind, payment_id, _ in counted if kind == "refund")
        balance.subtract(payment_id for kind, payment_id, _ in counted if kind == "refund_failed")
        bought = {payment_id for kind, payment_id, _ in counted if kind == "purchase"}
        for payment_id in expected:
            refunds = len(outside.refunds_made(payment_id)) + len(by_hand[payment_id])
            if payment_id not in bought or balance[payment_id] != refunds:
                yield Problem("analytics is wrong", f"{payment_id} at {receiver}")


def _bad_ending(order, outside):
    """For an order with no open case."""
    name, payments = order.domain_name, order.payments.all()
    for payment in payments:
        is_the_price = payment.accepted and (order.state == "fulfilled" or order.has_ended_early)
        is_owed = not (is_the_price or payment.kept) and order.state in ("fulfilled", *CLOSED)
        if is_owed and held_of(payment.payment_id, outside) > outside.taken_back(payment.payment_id):
            yield Problem("money kept for nothing", payment.payment_id)
    if RefundIntent.objects.filter(payment__order=order, status__in=["waiting", "unknown"]).exists():
        yield Problem("refund never made", order.number)
    if order.state == "fulfilled":
        if not outside.is_with_a_buyer(name):
            yield Problem("fulfilled undelivered", order.number)
    elif order.state not in CLOSED or order.holds_name:
        stage = order.transfer.stage if hasattr(order, "transfer") else "no transfer"
        yield Problem("unfinished", f"{order.number} is {order.state}, {stage}")
        return
    still_open = [
        session["id"] for session in outside.sessions_for[order.number] if session["status"] == "open"
    ]
    if still_open and order.attempts.filter(session_id__in=still_open).exclude(checkout_url="").exists():
        yield Problem("ended but payable", order.number)
