"""The two jobs that carry a paid order to its end. Each looks at the stored facts and takes the next step,
so it does not matter how often they run, or where the last one died."""

from datetime import datetime

from django.utils import timezone

from fulfillment.hand_over import preparing, push, withdrawal
from fulfillment.hand_over.plan import holder_of
from fulfillment.hand_over.stages import Stage, transfer_of
from fulfillment.jobs import FulfilOrder, TransferDomain
from fulfillment.models import Transfer
from fulfillment.release_gate import Gate, at_gate, money_is_in_doubt
from fulfillment.tracking import polling, proof, reminders
from orders import timeline
from orders.mail import Milestone, notify
from orders.models import Order
from orders.reasons import Reason
from orders.states import State, TransferStatus
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why

_GATE = Cause.shop(Why.RELEASE_GATE)


def carry_on_if_paid(order: Order, key: str, **_signal: object) -> None:
    if order.cleared_at:
        TransferDomain(order.pk).enqueue(key)
    elif order.paid_at:
        FulfilOrder(order.pk).enqueue(key)


def fulfil_order(order_id: int) -> datetime | None:
    order = Order.objects.get(pk=order_id)
    if order.state != State.PAYMENT_CONFIRMED:
        return None
    with at_gate(order, _GATE) as (order, gate):
        if gate is not Gate.OPEN or order.cleared_at:
            return gate.try_again_at()
        approved = order.cases.filter(reason=Reason.RELEASE_APPROVAL, waived=True).exists()
        start_transfer(order, automatic=not approved)
        timeline.record(order, _GATE, Entry.GATE_PASSED, approved_by_staff=approved)
        notify(order, Milestone.CHOOSE_DESTINATION, key="gate")
    return None


def start_transfer(order: Order, *, automatic: bool) -> Transfer:
    order.cleared_at, order.transfer_status = timezone.now(), TransferStatus.IN_PROGRESS
    domain = order.domain
    return Transfer.objects.create(
        order=order, automatic=automatic, account=domain.account, holder=holder_of(domain)
    )


def transfer_domain(order_id: int) -> datetime | None:
    transfer = transfer_of(Order.objects.get(pk=order_id))
    if transfer is None or transfer.stage == Stage.COMPLETE:
        return None
    if transfer.stage == Stage.WITHDRAWN:
        return withdrawal.restart(transfer)
    if transfer.stage != Stage.WITHDRAWING and money_is_in_doubt(transfer.order):
        transfer = withdrawal.begin(transfer)
    polling.start(transfer)
    if transfer.stage == Stage.WITHDRAWING:
        return withdrawal.secure(transfer) or _restart_if_safe(transfer)
    if transfer.stage == Stage.PUSHING:
        return push.follow(transfer)
    if transfer.stage != Stage.PREPARING:
        return reminders.chase(transfer)
    # The earlier code may have worked after all, and the name would then pass for lost.
    if transfer.exposed_at and (transfer := proof.seek(transfer)).stage == Stage.COMPLETE:
        return None
    return preparing.prepare(transfer)


def _restart_if_safe(seen: Transfer) -> datetime | None:
    transfer = transfer_of(seen.order)
    return None if transfer and transfer.stage == Stage.WITHDRAWING else timezone.now()
