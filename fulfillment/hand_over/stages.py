"""The transfer's state machine. A transfer changes only under its order's lock."""

from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone

from catalog.models import StatusReason
from catalog.status import withhold
from core.outbox.errors import Later
from fulfillment.models import Transfer
from orders import timeline
from orders.cases import close_all, close_cases, open_case
from orders.lifecycle import changing
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.states import TransferStatus
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why

Stage = Transfer.Stage

HAND_OVER = Cause.shop(Why.HAND_OVER)

_ENDINGS = {Stage.WITHDRAWING, Stage.COMPLETE}
NEXT: dict[str, set[Transfer.Stage]] = {
    Stage.DESTINATION: {Stage.PREPARING, *_ENDINGS},
    Stage.PREPARING: {
        Stage.DESTINATION,
        Stage.PREPARING,
        Stage.READY,
        Stage.PUSHING,
        Stage.RELEASED,
        *_ENDINGS,
    },
    Stage.READY: {Stage.PREPARING, Stage.RELEASED, *_ENDINGS},
    Stage.PUSHING: {Stage.PREPARING, Stage.RELEASED, *_ENDINGS},
    Stage.RELEASED: {Stage.DESTINATION, Stage.PREPARING, *_ENDINGS},
    Stage.WITHDRAWING: {Stage.WITHDRAWN, Stage.COMPLETE},
    Stage.WITHDRAWN: {Stage.DESTINATION, Stage.PREPARING, Stage.COMPLETE},
    Stage.COMPLETE: set(),
}
_STATUS = {
    Stage.COMPLETE: TransferStatus.COMPLETE,
    Stage.WITHDRAWING: TransferStatus.WITHDRAWN,
    Stage.WITHDRAWN: TransferStatus.WITHDRAWN,
}
TRANSFER_REASONS = (
    Reason.MANUAL_TRANSFER,
    Reason.NAME_UNAVAILABLE,
    Reason.PUSH_UNKNOWN,
    Reason.TRANSFER_PROBLEM,
    Reason.WRONG_DESTINATION,
    Reason.BUYER_SILENT,
    Reason.SECRETS_UNREADABLE,
)


def transfer_of(order: Order) -> Transfer | None:
    """The order's transfer as it is now, sharing this very order object."""
    transfer = Transfer.objects.select_related("account").filter(order=order).first()
    if transfer:
        transfer.order = order
    return transfer


def unchanged(seen: Transfer, order: Order) -> Transfer:
    """The transfer under the order's lock. If it has moved on since it was seen, the job starts again."""
    transfer = transfer_of(order)
    if transfer is None or transfer.revision != seen.revision:
        raise Later(timezone.now())
    return transfer


@contextmanager
def updating(seen: Transfer) -> Iterator[Transfer]:
    with changing(seen.order, HAND_OVER) as order:
        transfer = unchanged(seen, order)
        yield transfer
        if transfer.stage != Stage.COMPLETE:
            transfer.save()


def move(transfer: Transfer, stage: Transfer.Stage, cause: Cause = HAND_OVER, **evidence: object) -> None:
    if stage not in NEXT[transfer.stage]:
        raise ValueError(f"A transfer cannot go from {transfer.stage} to {stage}.")
    order = transfer.order
    transfer.stage, transfer.stage_since, transfer.busy_since = stage, timezone.now(), None
    transfer.revision += 1
    transfer.save()
    order.transfer_status = _STATUS.get(stage, TransferStatus.IN_PROGRESS)
    timeline.record(order, cause, Entry.STAGE_CHANGED, stage=stage, **evidence)
    close_cases(Reason.BUYER_SILENT, order.number, Resolution.TRANSFER_MOVED_ON)


def ask_staff(transfer: Transfer, reason: Reason, *, blocking: bool = False, **evidence: object) -> None:
    open_case(reason, transfer.order.number, evidence=evidence, order=transfer.order, blocking=blocking)


def withhold_name_of(transfer: Transfer) -> None:
    withhold(transfer.order.domain_name, StatusReason.HAND_OVER_FAILED, f"hand-over of {transfer.order}")


def close_transfer_cases(order: Order, resolution: Resolution) -> None:
    close_all(order.cases.filter(reason__in=TRANSFER_REASONS), resolution)
