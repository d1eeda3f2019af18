from datetime import datetime, timedelta

from django.db.models import Q
from django.utils import timezone

from fulfillment.hand_over.stages import TRANSFER_REASONS, ask_staff, updating
from fulfillment.models import Transfer
from fulfillment.release_gate import is_paused
from orders.mail import Milestone, notify
from orders.reasons import Reason

REMINDER_DAYS = (2, 5, 9)
CASE_DAY = 14


def chase(seen: Transfer) -> datetime:
    """Remind a buyer whose turn it is, and at last tell staff. Gives the time of the next reminder."""
    now = timezone.now()
    waited = (now - seen.stage_since).days
    passed = [day for day in REMINDER_DAYS if day <= waited]
    cases = seen.order.cases.open()
    is_ours_to_move = is_paused() or cases.filter(Q(blocking=True) | Q(reason__in=TRANSFER_REASONS)).exists()
    if passed and not (seen.move_pending or seen.claimed_at or is_ours_to_move):
        with updating(seen) as transfer:
            if waited >= CASE_DAY:
                since = transfer.stage_since.date().isoformat()
                ask_staff(
                    transfer, Reason.BUYER_SILENT, stage=transfer.stage, since=since, weeks=waited // 14 * 2
                )
            else:
                notify(transfer.order, Milestone.REMINDER, key=f"{transfer.revision}:{passed[-1]}")
    next_day = next((day for day in (*REMINDER_DAYS, CASE_DAY) if day > waited), waited + 1)
    return seen.stage_since + timedelta(days=next_day)
