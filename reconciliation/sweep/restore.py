"""A backup knows nothing of what happened after it. Stripe can tell us about the money, but only a person
can tell what was done at a registrar, so every order that may have been handed over since is stopped."""

from collections.abc import Sequence

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from catalog.models import Domain, StatusReason
from catalog.status import withhold
from fulfillment.models import Transfer
from orders.cases import close_cases, open_case
from orders.evidence_kinds import Problem
from orders.lifecycle import changing
from orders.models import Order, ReviewCase
from orders.reasons import Reason, Resolution
from payments.models import Attempt, Payment
from payments.recording import facts_and_cases
from payments.recording.recorder import record
from payments.stripe import gateway
from payments.stripe.account import current_shop
from payments.stripe.objects import Json, PaymentIntent, Session
from reconciliation.models import Run
from reconciliation.sweep.differences import Difference
from reconciliation.sweep.repairs import Result, note, origin_of


def open_orders(run: Run) -> QuerySet[Order]:
    """Unpaid ones too: if the sweep finds one paid, it must already be stopped."""
    return Order.objects.filter(holds_name=True, fulfilled_at=None)


def reinstatable_orders(run: Run) -> QuerySet[Order]:
    """Closed orders that have had money since, which staff may have accepted."""
    under_review = Exists(ReviewCase.objects.blocking().filter(order=OuterRef("pk")))
    paid_since = Exists(Payment.objects.filter(order=OuterRef("pk"), recorded_at__gte=run.started_at))
    return Order.objects.filter(Q(under_review) | Q(paid_since), holds_name=False)


def stop(run: Run, order: Order) -> None:
    with changing(order, origin_of(run).cause) as order:
        if order.fulfilled_at:
            return
        # It names no payment, so that a refund does not close it.
        open_case(
            Reason.RESTORED,
            order.number,
            evidence={"problem": Problem.RESTORED()},
            order=order,
            blocking=True,
        )
        # Showing a code leaves no trace at the registrar, so one that was ready counts as seen.
        ready = Transfer.objects.filter(order=order, stage=Transfer.Stage.READY, exposed_at=None)
        ready.update(exposed_at=timezone.now())
        facts_and_cases.update(order)
        if not order.holds_name:
            withhold(order.domain_name, StatusReason.RESTORED, f"restore, for order {order}")


def stopped_orders(run: Run) -> QuerySet[Order]:
    return Order.objects.filter(cases__reason=Reason.RESTORED, cases__resolved_at=None)


def let_go_if_never_paid(run: Run, order: Order) -> None:
    """Call once Stripe's payments are all on record. A withheld name may have gone to a later order."""
    with changing(order, origin_of(run).cause) as order:
        # Only the bank statement can tell whether a wire has come since.
        in_doubt = (
            order.wire_details or order.payments.exists() or order.domain.status == Domain.Status.WITHHELD
        )
        if not in_doubt:
            close_cases(Reason.RESTORED, order.number, Resolution.NEVER_PAID)
            facts_and_cases.update(order)
        elif order.is_lease and order.holds_name and order.payments.exists():
            # It may have the buyer's nameservers by now. If it ends early, staff are then asked to look.
            order.is_lent = True
    if in_doubt:
        note(run, f"{order.number} ({order.domain_name})", Result.FLAGGED, Difference.STOPPED_AFTER_RESTORE())


def expire_forgotten_sessions(run: Run, listed: Sequence[Json]) -> None:
    """A session made after the backup could still be paid, for a name that we now think is free."""
    shop_uuid = str(current_shop().uuid)
    for session in map(Session.from_stripe, listed):
        if (
            session.metadata.shop == shop_uuid
            and not Attempt.objects.filter(pk=session.metadata.attempt).exists()
        ):
            record(gateway.expire_session(session.id).report, origin_of(run))
            note(run, session.id, Result.REPAIRED, Difference.SESSION_FORGOTTEN())


def withhold_if_forgotten(run: Run, intent: PaymentIntent) -> None:
    """The same for a delayed payment, which cannot be called back."""
    if not Attempt.objects.filter(pk=intent.metadata.attempt).exists():
        withhold(intent.metadata.domain, StatusReason.RESTORED, f"restore, for payment {intent.id}")
        note(
            run,
            intent.id,
            Result.REPAIRED,
            Difference.PAYMENT_FORGOTTEN(name=intent.metadata.domain, payment=intent.id),
        )
