"""Looking for proof once a name is exposed."""

from datetime import datetime, timedelta

from django.utils import timezone

from fulfillment.hand_over.stages import Stage, transfer_of
from fulfillment.jobs import PollTransfer
from fulfillment.models import Transfer
from fulfillment.release_gate import money_is_in_doubt
from fulfillment.tracking import proof
from orders.models import Order

SHORTEST_POLL, PROMPT_POLL, LONGEST_POLL = timedelta(seconds=15), timedelta(hours=1), timedelta(days=7)
PROMPT_FOR = timedelta(days=14)


def start(transfer: Transfer) -> None:
    """Look now, once for each move and each action of the buyer's. The new job takes over from the old."""
    if _is_polled(transfer):
        key = f"{transfer.pk}:{transfer.revision}:{_quiet_since(transfer).timestamp()}"
        PollTransfer(transfer.order_id).enqueue(key)


def poll_transfer(order_id: int) -> datetime | None:
    transfer = transfer_of(Order.objects.get(pk=order_id))
    if transfer is None or not _is_polled(transfer):
        return None
    # A withdrawal that is about to begin comes first, since it voids the buyer's word.
    if transfer.stage == Stage.WITHDRAWING or not money_is_in_doubt(transfer.order):
        transfer = proof.seek(transfer)
    return timezone.now() + _pause(transfer) if _is_polled(transfer) else None


def _is_polled(transfer: Transfer) -> bool:
    """Also while staff take the name back: the buyer may yet move it, and that is a fact to record."""
    is_left_alone = transfer.stage in (Stage.PUSHING, Stage.WITHDRAWN, Stage.COMPLETE)
    return transfer.exposed_at is not None and not is_left_alone


def _pause(transfer: Transfer) -> timedelta:
    age = timezone.now() - _quiet_since(transfer)
    is_moving = transfer.move_pending and not transfer.unanswered_since
    return min(max(age / 10, SHORTEST_POLL), PROMPT_POLL if age < PROMPT_FOR or is_moving else LONGEST_POLL)


def _quiet_since(transfer: Transfer) -> datetime:
    return max(transfer.stage_since, transfer.buyer_acted_at or transfer.stage_since)
