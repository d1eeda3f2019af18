"""Whether the sandbox's books bear out the reason of an open case. A reason not listed is never true.

For a wire, the statement that staff recorded takes the place of those books.
"""

from datetime import timedelta

from django.conf import settings
from django.utils import timezone

from catalog.models import Domain
from config import stored_secrets
from core.money import Money
from core.outbox.models import Job
from fulfillment.dns.models import NameserverChange
from fulfillment.hand_over.plan import is_automatic
from fulfillment.marketplaces.models import Marketplace
from orders.models import Order, TimelineEntry
from orders.offers.models import Offer
from orders.reasons import Reason
from payments.models import Payment, RefundIntent, WireEntry
from reconciliation.models import Run
from tests.faults.outside import order_marked_on

# None is a dropped connection.
FAILURES = (None, 400, 401, 403, 429, 500, 503)


def is_true(case, outside):
    if case.payment_id:
        topics = [_about_a_payment, _about_its_return]
    elif case.order:
        topics = [_about_an_order, _about_a_hand_over, _about_a_lease, _about_the_shop]
    else:
        topics = [_about_names, _about_a_marketplace, _about_the_shop]
    return any(topic(case, outside) for topic in topics)


def _about_a_payment(case, outside):
    id, order, intent = case.payment_id, case.order, outside.paid.get(case.payment_id, {})
    paid, payment = _amount_paid(id, outside), Payment.objects.get(payment_id=id)
    if paid is None:
        return case.reason == Reason.STRIPE_DISAGREES
    if order is None:
        is_unknown = not Order.objects.filter(number=order_marked_on(intent)).exists()
        return case.reason == Reason.UNKNOWN_ORDER and is_unknown
    (brought_by,) = outside.stripe.sessions.of(id) or [intent]
    attempt = order.attempts.filter(session_id=brought_by["id"]).first() if intent else None
    others = [
        each for each in order.payments.exclude(pk=payment.pk) if _amount_paid(each.payment_id, outside)
    ]
    price = order.price_of(payment.covers)
    match case.reason:
        case Reason.AMOUNT_MISMATCH:
            return paid.minor != price.minor
        case Reason.CURRENCY_MISMATCH:
            return paid.currency != order.currency
        case Reason.SESSION_MISMATCH:
            return attempt is None if intent else order.payment_method != "wire"
        case Reason.METADATA_MISMATCH:
            return brought_by["metadata"] != attempt.params["metadata"]
        case Reason.SECOND_PAYMENT:
            was_asked_again = order.is_lease and outside.doubts(id)
            return any(each.overlaps(payment.covers) for each in others) or was_asked_again
        case Reason.REFUND_RETURNED:
            movements = outside.stripe.cash_transactions.values()
            kinds = [each["type"] for each in movements if each["customer"] == intent.get("customer")]
            return attempt is None and "refunded_from_payment" in kinds
        case Reason.LATE_PAYMENT if not intent:
            return order.closed_as or others
        case Reason.LATE_PAYMENT:
            ended = order.number in outside.orders_with_an_ended_session
            return ended or others or attempt is None or outside.doubts(id)
        case Reason.NAME_OFF_SALE:
            return _was_off_sale(order.domain)
        case Reason.NAME_GONE:
            return order.domain.status in ("sold", "withheld")
        case Reason.EXCESS_PAYMENT:
            return 0 <= held_of(id, outside) - price.minor - case.amount.minor <= outside.taken_back(id)
        case Reason.STRIPE_DISAGREES:
            return intent and (paid, order_marked_on(intent)) != (payment.amount, order.number)
        case Reason.RELEASE_APPROVAL:
            purchases = [each.payment_id for each in order.payments.filter(accepted=True)]
            total = sum(_amount_paid(each, outside).minor for each in purchases)
            return (
                any(_is_risky(each, outside) for each in purchases)
                or total > settings.AUTO_RELEASE_LIMITS.get(paid.currency, 0)
                or len(outside.paid) > settings.DAILY_RELEASE_CAP
            )
    return False


def _about_its_return(case, outside):
    stripe, id = outside.stripe, case.payment_id
    by_hand = WireEntry.objects.filter(kind="refunded", payment_id=id)
    asked = RefundIntent.objects.filter(payment__payment_id=id).values_list("pk", flat=True)
    is_unmade = case.subject in map(str, asked) and not outside.refunds_for[case.subject]
    match case.reason:
        case Reason.PARTIAL_REFUND:
            was_refunded = stripe.refunds.of(id) or by_hand.exists()
            return was_refunded and (held_of(id, outside) or case.order.is_lease)
        case Reason.REFUND_FAILED if case.subject in stripe.refunds:
            return stripe.refunds[case.subject]["status"] in ("failed", "canceled")
        case Reason.REFUND_FAILED:
            return is_unmade or by_hand.count() > by_hand.standing().count()
        case Reason.REFUND_OVERTAKEN:
            return is_unmade and outside.is_with_a_buyer(case.order.domain_name)
        case Reason.REFUND_UNKNOWN:
            return is_unmade and outside.answered("/v1/refunds", 500)
        case Reason.REFUND_TO_SEND:
            return is_unmade and id not in stripe.payment_intents
        case Reason.DISPUTE if case.subject == f"{id}:reversed":
            return outside.taken_back(id)
        case Reason.DISPUTE | Reason.FRAUD_WARNING | Reason.RADAR_REVIEW:
            return case.subject in [doubt["id"] for doubt in outside.doubts(id)]
    return False


def _amount_paid(payment_id, outside):
    if intent := outside.paid.get(payment_id):
        return Money.from_stripe(intent["amount_received"], intent["currency"])
    line = WireEntry.objects.filter(kind="received", payment_id=payment_id).first()
    return line and line.amount


def held_of(payment_id, outside):
    """At Stripe and at the seller's bank together, since staff can refund a transfer from there."""
    lines = WireEntry.objects.standing().filter(payment_id=payment_id)
    by_hand = sum(line.amount_minor * (1 if line.kind == "received" else -1) for line in lines)
    return by_hand + (outside.money_held(payment_id) if payment_id in outside.paid else 0)


def _is_risky(payment_id, outside):
    if payment_id not in outside.paid:
        return True
    method = outside.stripe.charge_of(payment_id)["payment_method_details"]
    check = (method.get("card") or {}).get("three_d_secure") or {}
    return method["type"] != "customer_balance" and check.get("result") != "authenticated"


def _was_off_sale(domain):
    return domain.changes.filter(status__in=["sold", "withheld"]).exists()


def _about_an_order(case, outside):
    match case.reason:
        case Reason.UNEXPECTED_STATUS:
            session = outside.stripe.sessions.get(case.subject)
            return session and session["status"] == "complete" and session["payment_status"] != "paid"
        case Reason.BANK_TRANSFER:
            was_refused = outside.answered("/v1/payment_intents", 400, 403)
            return case.order.payment_method == "bank_transfer" and was_refused
        case Reason.EXPORT_UNKNOWN:
            return outside.answered("/analytics/", None, 500)
        case Reason.RESTORED:
            return Run.objects.filter(kind=Run.Kind.RESTORE).exists()
    return False


def _about_a_hand_over(case, outside):
    order, name = case.order, case.order.domain_name
    transfer, record = getattr(order, "transfer", None), outside.registry.state.names.get(name)
    if transfer is None:
        return False
    match case.reason:
        case Reason.MANUAL_TRANSFER:
            return transfer.way and not is_automatic(transfer.account, transfer.way)
        case Reason.NAME_UNAVAILABLE:
            is_barred = outside.owner(name) != "seller" or record.expired or record.transfer_locked_until
            is_anothers = _was_off_sale(order.domain) and (
                order.domain.changes.filter(status="sold").exists()
                or Payment.objects.filter(order=None, domain_name=name).exists()
            )
            return is_barred or is_anothers or outside.answered(f"/{name}", 400, 404, 409, 422)
        case Reason.PUSH_UNKNOWN:
            unanswered = transfer.steps.filter(action="push", outcome__in=["pending", "unknown"]).exists()
            return unanswered and outside.owner(name) == "seller"
        case Reason.TRANSFER_PROBLEM:
            return "buyer_says" in case.evidence
        case Reason.NAME_UNPAID:
            return outside.is_with_a_buyer(name)
        case Reason.WRONG_DESTINATION:
            expected = transfer.holder, transfer.destination
            return outside.owner(name) == "stranger" or record.registrar not in expected
        case Reason.BUYER_SILENT:
            return (timezone.now() - transfer.stage_since).days >= 14
        case Reason.RECALL:
            payments = order.payments.all()
            return _was_off_sale(order.domain) or any(_was_doubted(each, outside) for each in payments)
    return False


def _was_doubted(payment, outside):
    id = payment.payment_id
    return (
        outside.doubts(id)
        or payment.refund_intents.exists()
        or outside.taken_back(id)
        or WireEntry.objects.filter(payment_id=id).exclude(kind="received").exists()
        or (id in outside.paid and order_marked_on(outside.paid[id]) != payment.order.number)
    )


def _about_a_lease(case, outside):
    order, name = case.order, case.order.domain_name
    if not order.is_lease:
        return False
    was_lent = order.cases.filter(reason=Reason.NAMESERVERS_ASKED, resolution="approved").exists()
    match case.reason:
        case Reason.LEASE_OVERDUE:
            due = order.instalments.get(number=case.evidence["instalment"])
            is_paid = any(due.number in each.covers for each in order.payments.filter(accepted=True))
            return not is_paid and (timezone.now() - due.due_at).days >= 10
        case Reason.LEASED_NAME:
            is_lost = _is_at_risk(name, outside, days=settings.EXPIRY_MARGIN_DAYS + 35)
            return is_lost or _was_off_sale(order.domain) or _registrar_failed(outside)
        case Reason.NAMESERVERS_ASKED:
            return "nameservers" in case.evidence
        case Reason.NAMESERVERS_TO_SET:
            are_set = outside.registry[name].hosts == case.evidence["nameservers"].split()
            return was_lent and (not are_set or order.domain.account is None or _registrar_failed(outside))
        case Reason.NAMESERVERS_TO_RESTORE:
            may_be_forgotten = order.cases.filter(reason=Reason.RESTORED).exists()
            return (was_lent or may_be_forgotten) and (order.closed_as or order.money_returned)
    return False


def _about_names(case, outside):
    examples = case.evidence.get("examples", [])
    match case.reason:
        case Reason.REGISTRAR_ACCOUNT:
            is_revoked = (case.evidence.get("registrar"), "seller") in outside.registry.state.revoked
            return is_revoked or outside.answered("/registrars/", 401, 403) or _keys_were_changed()
        case Reason.NAMES_WITHHELD:
            margin = settings.EXPIRY_MARGIN_DAYS
            return examples and all(_is_at_risk(name, outside, days=margin) for name in examples)
        case Reason.NAMESERVERS_FAILED:
            changes = NameserverChange.objects.filter(domain__name__in=[each["name"] for each in examples])
            are_set = all(outside.registry[each.domain.name].hosts == list(each.hosts) for each in changes)
            return examples and (not are_set or _registrar_failed(outside))
    return False


def _is_at_risk(name, outside, days):
    soon = timezone.now().date() + timedelta(days=days)
    return outside.owner(name) != "seller" or outside.registry[name].expires_on <= soon


def _registrar_failed(outside):
    """Some refuse with the status 200, which leaves no trace once they have recovered."""
    state = outside.registry.state
    is_refusing = state.revoked or state.throttled or _keys_were_changed()
    return is_refusing or outside.answered("/registrars/", *FAILURES)


def _about_a_marketplace(case, outside):
    name, world = case.evidence.get("name"), outside.marketplaces
    deals = [deal for each in world.state.deals.values() for deal in each if deal.name == name]
    marketplace = Marketplace.objects.filter(name=case.evidence.get("marketplace")).first()
    key = marketplace and marketplace.adapter_key
    has_failed = key and (outside.answered(f"/marketplaces/{key}", *FAILURES) or _keys_were_changed())
    match case.reason:
        case Reason.DELIST | Reason.RELIST if marketplace:
            is_amiss = not key or has_failed or world.is_on_sale(key, name) == (case.reason == Reason.DELIST)
            return is_amiss and _was_promised(name, outside)
        case Reason.SALE_UNKNOWN | Reason.MARKETPLACE_FAILS:
            return has_failed
        case Reason.SOLD_TWICE:
            return deals and (len(deals) > 1 or outside.is_with_a_buyer(name))
        case Reason.SALE_CANCELLED:
            return any(deal.cancelled for deal in deals)
    return False


def _was_promised(name, outside):
    orders = Order.objects.filter(domain_name=name)
    sessions = [session for order in orders for session in outside.sessions_for[order.number]]
    return (
        any(session["status"] == "complete" for session in sessions)
        or orders.exclude(payment_method="card", payments=None).exists()
        or Offer.objects.filter(domain__name=name).exclude(agreed_price=None).exists()
        or _was_off_sale(Domain.objects.get(name=name))
    )


def _about_the_shop(case, outside):
    match case.reason:
        case Reason.JOB_FAILED if job := Job.objects.filter(key=case.subject, given_up=True).first():
            has_lasted = job.failing_since and (job.finished_at - job.failing_since).days >= 3
            was_down = outside.answered("/", *FAILURES) or _registrar_failed(outside)
            return outside.refused_mail if job.queue == "notifications" else has_lasted and was_down
        case Reason.MAIL_REFUSED:
            return outside.refused_mail
        case Reason.SECRETS_UNREADABLE:
            return _keys_were_changed()
        case Reason.PAYOUT_UNEXPLAINED if case.subject in outside.stripe.payouts:
            return _has_unheard_lines(case, outside.stripe)
    return False


def _keys_were_changed():
    """The cure is to add the old key to the new one."""
    return len(settings.ENCRYPTION_KEYS) > 1 or stored_secrets.unreadable()


def _has_unheard_lines(case, stripe):
    """The sandbox's payouts add up, but one can hold a reversal of which the shop had not heard."""
    lines = case.evidence["lines_that_differ_from_our_records"]
    sources = {row["source"] for row in stripe.balance_transactions.values()}
    heard = TimelineEntry.objects.filter(subject__in=lines, at__lt=case.opened_at)
    return lines and set(lines) <= sources and not case.evidence["difference"] and not heard.exists()
