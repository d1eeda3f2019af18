"""What keeps a paid name from being released, by the listing, the registrar and the registry."""

from typing import Any

from django.utils import timezone

from catalog.models import Domain
from fulfillment.hand_over.stages import Stage, ask_staff, move, updating, withhold_name_of
from fulfillment.models import Transfer
from fulfillment.registrars.base import Holding
from fulfillment.tracking import rdap
from orders import claims
from orders.evidence_kinds import Problem
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.reasons import Reason


def stop_if_unavailable(seen: Transfer, holding: Holding | None, record: rdap.Registration | None) -> bool:
    """Open a case if the name cannot be handed over. `holding` is the registrar's word, if it has an API."""
    domain, barred_by = Domain.objects.get(pk=seen.order.domain_id), record.barred_by if record else ""
    lost = _why_lost(domain, holding, barred_by, has_account=seen.account is not None)
    # Nobody has the name from us yet, so any move is a stranger's, and could later pass for the buyer's.
    unreleased = None if seen.exposed_at else record
    lost = lost or _why_taken(seen, unreleased)
    evidence = lost or _why_not_yet(seen, domain, holding, barred_by)
    if not evidence and unreleased and unreleased.transfer_pending:
        evidence = {"problem": Problem.TRANSFER_PENDING()}
    if not evidence:
        return False
    with updating(seen) as transfer:
        ask_staff(transfer, Reason.NAME_UNAVAILABLE, blocking=True, **evidence)
        if until := evidence.get("locked_until"):
            if transfer.stage == Stage.READY:
                move(transfer, Stage.PREPARING)
                resume(transfer.order, key=f"locked:{transfer.revision}")
            Domain.objects.filter(pk=domain.pk).update(transfer_locked_until=until)
            notify(transfer.order, Milestone.UPDATE, key=f"locked:{transfer.revision}")
        if "registry_status" in evidence:
            notify(transfer.order, Milestone.UPDATE, key=f"barred:{transfer.revision}")
        if lost:
            withhold_name_of(transfer)
    return True


def _why_lost(
    domain: Domain, holding: Holding | None, barred_by: str, *, has_account: bool
) -> dict[str, Any]:
    if domain.status == Domain.Status.SOLD:
        return {"problem": Problem.SOLD_ELSEWHERE()}
    if barred_by in rdap.LAPSED:
        return {"problem": Problem.LAPSED(), "registry_status": barred_by}
    if has_account and holding is None:
        return {"problem": Problem.NOT_IN_ACCOUNT()}
    if holding and holding.movable is None:
        return {}
    expires_on = holding.expires_on if holding else domain.expires_on
    if (holding and not holding.movable) or (expires_on and expires_on < timezone.now().date()):
        return {"problem": Problem.EXPIRED_OR_FROZEN()}
    return {}


def _why_taken(seen: Transfer, now: rdap.Registration | None) -> dict[str, Any]:
    if not (seen.snapshot and now):
        return {}
    before = rdap.Registration(**seen.snapshot)
    if rdap.has_dropped(before, now):
        return {"problem": Problem.DROPPED()}
    return {"problem": Problem.MOVED_BEFORE_RELEASE()} if rdap.is_at_another_company(before, now) else {}


def _why_not_yet(seen: Transfer, domain: Domain, holding: Holding | None, barred_by: str) -> dict[str, Any]:
    if claims.is_paid_without_order(domain.name):
        return {"problem": Problem.PAID_WITHOUT_ORDER()}
    if holding and holding.movable is None:
        return {"problem": Problem.UNKNOWN_NAME_STATUS()}
    if seen.way != Transfer.Way.CODE:
        return {}
    until = (holding and holding.transfer_locked_until) or domain.transfer_locked_until
    if until and until > timezone.now().date():
        return {"problem": Problem.TRANSFER_LOCKED(), "locked_until": until.isoformat()}
    if barred_by:
        return {"problem": Problem.TRANSFER_BARRED(), "registry_status": barred_by}
    # Until there is a code, lifting the protection is part of what staff are asked to do by hand.
    if holding and holding.transfer_protected and seen.stage == Stage.READY:
        return {"problem": Problem.TRANSFER_PROTECTED()}
    return {}
