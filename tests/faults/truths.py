"""Whether the sandbox's books bear out the reason of an open case. A reason not listed is never true."""

from django.conf import settings
from django.utils import timezone

from fulfillment.hand_over.plan import is_automatic
from orders.models import Order
from orders.reasons import Reason
from payments.models import RefundIntent
from tests.faults.outside import order_marked_on


def is_true(case, outside):
    return bool(_about_money(case, outside) if case.payment_id else _about_the_rest(case, outside))


def _was_off_sale(order):
    return order.domain.changes.filter(status__in=["sold", "withheld"]).exists()


def _about_money(case, outside):
    stripe, order, intent = outside.stripe, case.order, outside.paid.get(case.payment_id)
    if intent is None:
        return case.reason == Reason.STRIPE_DISAGREES
    (session,) = stripe.sessions.of(case.payment_id)
    attempt = order and order.attempts.filter(session_id=session["id"]).first()
    paid_again = order and len(outside.paid_for[order.number]) > 1
    match case.reason:
        case Reason.AMOUNT_MISMATCH:
            return intent["amount"] != order.amount.stripe_amount
        case Reason.CURRENCY_MISMATCH:
            return intent["currency"] != order.currency.lower()
        case Reason.SESSION_MISMATCH:
            return attempt is None
        case Reason.METADATA_MISMATCH:
            return session["metadata"] != attempt.params["metadata"]
        case Reason.SECOND_PAYMENT:
            return paid_again
        case Reason.LATE_PAYMENT:
            ended = order.number in outside.orders_with_an_ended_session
            return ended or paid_again or attempt is None or outside.doubts(case.payment_id)
        case Reason.NAME_OFF_SALE:
            return _was_off_sale(order)
        case Reason.NAME_GONE:
            return order.domain.status in ("sold", "withheld")
        case Reason.EXCESS_PAYMENT:
            return (
                outside.money_held(case.payment_id) - order.amount.stripe_amount == case.amount.stripe_amount
            )
        case Reason.UNKNOWN_ORDER:
            return not Order.objects.filter(number=order_marked_on(intent)).exists()
        case Reason.STRIPE_DISAGREES:
            payment = order.payments.get(payment_id=case.payment_id)
            announced = payment.amount.stripe_amount, payment.currency.lower(), order.number
            return (intent["amount_received"], intent["currency"], order_marked_on(intent)) != announced
        case Reason.PARTIAL_REFUND:
            return stripe.refunds.of(case.payment_id) and outside.money_held(case.payment_id)
        case Reason.REFUND_FAILED if case.subject in stripe.refunds:
            return stripe.refunds[case.subject]["status"] in ("failed", "canceled")
        case Reason.REFUND_FAILED:
            asked = RefundIntent.objects.filter(payment__payment_id=case.payment_id).exists()
            return asked and not outside.refunds_for[case.subject]
        case Reason.REFUND_OVERTAKEN:
            return outside.is_with_a_buyer(order.domain_name) and not outside.refunds_for[case.subject]
        case Reason.REFUND_UNKNOWN:
            return not outside.refunds_for[case.subject] and outside.answered("/v1/refunds", 500)
        case Reason.DISPUTE | Reason.FRAUD_WARNING | Reason.RADAR_REVIEW:
            return case.subject in [doubt["id"] for doubt in outside.doubts(case.payment_id)]
        case Reason.RELEASE_APPROVAL:
            card = stripe.charge_of(case.payment_id)["payment_method_details"].get("card") or {}
            return (
                (card.get("three_d_secure") or {}).get("result") != "authenticated"
                or intent["amount"] > settings.AUTO_RELEASE_LIMITS.get(intent["currency"].upper(), 0)
                or len(outside.paid) > settings.DAILY_RELEASE_CAP
            )
    return False


def _about_the_rest(case, outside):
    if case.reason == Reason.REGISTRAR_ACCOUNT:
        return outside.answered("/registrars/", 401, 403)
    if case.reason == Reason.SOLD_TWICE:
        return outside.sold_elsewhere(case.subject)
    if case.order is None:
        return False
    order, name = case.order, case.order.domain_name
    transfer, record = getattr(order, "transfer", None), outside.registry.state.names.get(name)
    match case.reason:
        case Reason.UNEXPECTED_STATUS:
            session = outside.stripe.sessions[case.subject]
            return session["status"] == "complete" and session["payment_status"] != "paid"
        case Reason.MANUAL_TRANSFER:
            return not is_automatic(transfer.account, transfer.way)
        case Reason.NAME_UNAVAILABLE:
            refused = outside.answered(f"/{name}", 400, 404, 409, 422)
            return (
                outside.owner(name) != "seller" or record.expired or record.transfer_locked_until or refused
            )
        case Reason.PUSH_UNKNOWN:
            unanswered = transfer.steps.filter(action="push", outcome__in=["pending", "unknown"]).exists()
            return unanswered and outside.owner(name) == "seller"
        case Reason.TRANSFER_PROBLEM:
            return "buyer_says" in case.evidence
        case Reason.NAME_UNPAID:
            return outside.is_with_a_buyer(name)
        case Reason.WRONG_DESTINATION:
            return outside.owner(name) == "stranger" or record.registrar not in (
                transfer.holder,
                transfer.destination,
            )
        case Reason.BUYER_SILENT:
            return (timezone.now() - transfer.stage_since).days >= 14
        case Reason.RECALL:
            return _was_off_sale(order) or any(
                outside.doubts(payment.payment_id) or payment.refund_intents.exists()
                for payment in order.payments.all()
            )
        case Reason.EXPORT_UNKNOWN:
            return outside.answered("/analytics/", None, 500)
    return False
