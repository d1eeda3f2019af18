"""Getting a name ready: check that we still have it, note the registry's record, then unlock or push."""

from dataclasses import asdict
from datetime import date, datetime, timedelta

from django.utils import timezone

from fulfillment import push, rdap, recalled_codes, steps
from fulfillment.accounts import WrongMode
from fulfillment.models import Step, Transfer
from fulfillment.plan import canonical, is_automatic, locked_until, way_between
from fulfillment.registrars.base import AuthCode, Holding, Refused
from fulfillment.registrars.directory import by_iana_id
from fulfillment.release_gate import money_is_in_doubt
from fulfillment.stages import HAND_OVER, Stage, ask_staff, move, updating, withhold_name_of
from orders import vault
from orders.cases import close_all
from orders.catalog.models import Domain
from orders.lifecycle import resume
from orders.mail import Milestone, notify
from orders.models import Order, ReviewCase
from orders.models.case import CaseQuerySet
from orders.outbox.errors import Later
from orders.reasons import Reason
from orders.timeline import Cause

# Registrars' reads lag, and one of them allows five calls for a name in five minutes.
READ_BACK_PAUSE = timedelta(minutes=2)
MAX_UNLOCKS = 10
LOCK_POLL = timedelta(hours=12)
SAME_CODE = (
    "An earlier buyer has seen this name's code. Change it at the registrar, and keep the name locked."
)


def prepare(transfer: Transfer) -> datetime | None:
    if _is_stopped(transfer):
        return _look_again_at(transfer)
    if transfer.snapshot is None and transfer.exposed_at is None:
        transfer = take_snapshot(transfer)
        if transfer.stage != Stage.PREPARING:
            return timezone.now()
    try:
        holding = steps.holding_of(transfer) if transfer.account else None
        if stop_if_unavailable(transfer, holding):
            return _look_again_at(transfer)
        if holding is None or not is_automatic(transfer.account, transfer.way):
            _leave_to_staff(transfer)
            return None
        return push.send(transfer) if transfer.way == Transfer.Way.PUSH else _fetch_code(transfer, holding)
    except (Refused, WrongMode) as refusal:
        with updating(transfer) as transfer:
            ask_staff(transfer, Reason.NAME_UNAVAILABLE, blocking=True, problem=str(refusal))
        return None


def _is_stopped(seen: Transfer) -> bool:
    """A case that only a transfer lock caused ends with the lock."""
    if lock_cases(seen.order).exists() and not locked_until(seen.order.domain):
        with updating(seen) as transfer:
            close_all(lock_cases(transfer.order), "the transfer lock has ended")
    return seen.order.cases.blocking().exists()


def lock_cases(order: Order) -> CaseQuerySet:
    return order.cases.open().filter(reason=Reason.NAME_UNAVAILABLE, evidence__has_key="locked_until")


def _look_again_at(transfer: Transfer) -> datetime | None:
    return timezone.now() + LOCK_POLL if lock_cases(transfer.order).exists() else None


def take_snapshot(seen: Transfer) -> Transfer:
    """The registry's record before release. It may also be the first we hear of who holds a manual name."""
    registration = rdap.look_up(seen.order.domain_name)
    if registration is None:
        return seen
    with updating(seen) as transfer:
        transfer.snapshot = asdict(registration)
        if not transfer.holder and transfer.stage == Stage.PREPARING:
            known = by_iana_id(registration.registrar_id)
            transfer.holder = known.key if known else canonical(registration.registrar_name)
            transfer.way = way_between(transfer.holder, transfer.destination)
            if transfer.way == Transfer.Way.PUSH and not transfer.recipient:
                ask_for_destination(transfer)
    return transfer


def ask_for_destination(transfer: Transfer, cause: Cause = HAND_OVER) -> None:
    transfer.destination = transfer.recipient = transfer.way = ""
    move(transfer, Stage.DESTINATION, cause)
    notify(transfer.order, Milestone.CHOOSE_DESTINATION, key=str(transfer.revision))


def look_before_release(seen: Transfer) -> None:
    """A prepared name may have waited for days, and other marketplaces can move it meanwhile."""
    if seen.exposed_at is None:
        if seen.snapshot is None:
            take_snapshot(seen)
        stop_if_unavailable(seen, steps.holding_of(seen) if seen.account else None)


def stop_if_unavailable(seen: Transfer, holding: Holding | None) -> bool:
    """Open a case if the name cannot be handed over. `holding` is the registrar's word, if it has an API."""
    domain, today = Domain.objects.get(pk=seen.order.domain_id), timezone.localdate()
    lost = _why_lost(domain, holding, today, has_account=seen.account is not None)
    until = (holding and holding.transfer_locked_until) or domain.transfer_locked_until
    lock = {}
    if lost:
        problem = lost
    elif ReviewCase.objects.open().filter(reason=Reason.UNKNOWN_ORDER, evidence__name=domain.name).exists():
        problem = "A payment without an order is for this name too. Settle its case first."
    elif seen.way == Transfer.Way.CODE and until and until > today:
        problem, lock = "The name cannot leave its registrar yet.", {"locked_until": until.isoformat()}
    else:
        return False
    with updating(seen) as transfer:
        ask_staff(transfer, Reason.NAME_UNAVAILABLE, blocking=True, problem=problem, **lock)
        if lock:
            if transfer.stage == Stage.READY:
                move(transfer, Stage.PREPARING)
                resume(transfer.order, key=f"locked:{transfer.revision}")
            Domain.objects.filter(pk=domain.pk).update(transfer_locked_until=until)
            notify(transfer.order, Milestone.UPDATE, key=f"locked:{transfer.revision}")
        if lost:
            withhold_name_of(transfer)
    return True


def _why_lost(domain: Domain, holding: Holding | None, today: date, *, has_account: bool) -> str:
    if domain.status == Domain.Status.SOLD:
        return "The name is marked as sold elsewhere."
    if has_account and holding is None:
        return "The name is no longer in the registrar account."
    expires_on = holding.expires_on if holding else domain.expires_on
    if (holding and not holding.movable) or (expires_on and expires_on < today):
        return "The name has expired, or the registrar has frozen it."
    return ""


def _leave_to_staff(seen: Transfer) -> None:
    with updating(seen) as transfer:
        ask_staff(
            transfer,
            Reason.MANUAL_TRANSFER,
            way=transfer.way,
            destination=transfer.destination_label,
            recipient=transfer.recipient,
        )


def _fetch_code(transfer: Transfer, holding: Holding) -> datetime:
    recalled = recalled_codes.of_earlier_buyers(transfer)
    if holding.locked is not False:
        # Unlocking would let the earlier buyer take the name.
        if recalled_codes.registrar_still_has(transfer, recalled):
            raise Refused(SAME_CODE)
        _unlock(transfer)
        read_back = steps.holding_of(transfer)
        if read_back is None or read_back.locked:
            return timezone.now() + READ_BACK_PAUSE
    with steps.registrar_of(transfer, privileged=True) as registrar:
        code = registrar.auth_code(transfer.order.domain_name)
    if recalled_codes.is_among(code.value, recalled):
        with updating(transfer) as transfer:
            lock = steps.intend(transfer, Step.Action.LOCK)
        steps.carry_out(lock)
        raise Refused(SAME_CODE)
    with updating(transfer) as transfer:
        store_code(transfer, code)
    return timezone.now()


def _unlock(seen: Transfer) -> None:
    with updating(seen) as transfer:
        if money_is_in_doubt(transfer.order):
            raise Later(timezone.now())
        unlocks = transfer.steps.filter(revision=transfer.revision, outcome=Step.Outcome.DONE)
        if unlocks.count() >= MAX_UNLOCKS:
            raise Refused("The registrar accepts the unlock, but keeps showing the name as locked.")
        step = steps.intend(transfer, Step.Action.UNLOCK)
    if steps.carry_out(step) == Step.Outcome.REFUSED:
        raise Refused(step.detail)


def store_code(transfer: Transfer, code: AuthCode, cause: Cause = HAND_OVER) -> None:
    transfer.encrypted_code, transfer.code_expires_at = vault.encrypt(code.value), code.expires_at
    transfer.order.in_hand_over = True
    move(transfer, Stage.READY, cause)
    notify(transfer.order, Milestone.CODE_READY, key=str(transfer.revision))
