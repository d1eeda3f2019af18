"""A payout that does not add up, or that holds something other than our records say, is a case."""

from datetime import datetime, timedelta
from itertools import islice

from django.db.models import Q

from accounting.payouts.models import CAME_BACK, Payout
from accounting.payouts.statement import Statement, lines_of
from core.outbox import lease
from orders.cases import close_cases, open_case
from orders.reasons import Reason, Resolution

# For this long, the event about a line may still be on its way, or a manual payout's own row be missing.
SETTLING_TIME = timedelta(minutes=15)
# For this long, a late row or payment can still change what a payout that added up is made of.
CHECKED_AGAIN_FOR = timedelta(days=3)
EXAMPLES = 20


def check_payouts(complete_until: datetime) -> None:
    is_recent = Q(created_at__gt=complete_until - CHECKED_AGAIN_FOR) & ~Q(status__in=CAME_BACK)
    unsettled = Payout.objects.filter(~Q(outcome=Payout.Outcome.EXPLAINED) | is_recent)
    for payout in unsettled.filter(created_at__lte=complete_until):
        lease.renew()
        _check(Statement.of(payout), complete_until - SETTLING_TIME)


def _check(statement: Statement, settled_until: datetime) -> None:
    payout = statement.payout
    if not statement.is_ready and not (payout.is_manual and payout.created_at < settled_until):
        return
    odd = list(islice((line.row for line in lines_of(statement.rows.iterator()) if line.disagrees), EXAMPLES))
    adds_up = statement.adds_up
    if odd and adds_up and odd[0].created_at > settled_until:
        return
    with lease.fenced():
        if adds_up and not odd:
            outcome = Payout.Outcome.EXPLAINED
            close_cases(Reason.PAYOUT_UNEXPLAINED, payout.payout_id, Resolution.PAYOUT_EXPLAINED)
        else:
            outcome = Payout.Outcome.UNEXPLAINED
            evidence = {
                "payout": payout.payout_id,
                "difference": None if adds_up else statement.left,
                "lines_that_differ_from_our_records": [row.source_id for row in odd],
            }
            open_case(Reason.PAYOUT_UNEXPLAINED, payout.payout_id, evidence=evidence, amount=payout.amount)
        Payout.objects.filter(pk=payout.pk).update(outcome=outcome)
