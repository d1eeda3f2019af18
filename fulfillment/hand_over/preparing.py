"""Getting a name ready: check that we still have it, note the registry's record, then unlock or push."""

from dataclasses import asdict
from datetime import datetime, timedelta

from django.utils import timezone

from core import encryption
from fulfillment.custody.accounts import WrongMode
from fulfillment.hand_over import push, recalled_codes, steps, unlocking
from fulfillment.hand_over.obstacles import stop_if_unavailable
from fulfillment.hand_over.plan import (
    canonical,
    is_automatic,
    is_shared,
    locked_until,
    pushes_only_unlocked,
    way_between,
)
from fulfillment.hand_over.stages import HAND_OVER, Stage, ask_staff, move, updating
from fulfillment.models import Transfer
from fulfillment.registrars.base import AuthCode, Holding, NoCode, Refused
from fulfillment.registrars.directory import by_iana_id
from fulfillment.registrars.failures import Failure
from fulfillment.tracking import rdap
from orders.cases import close_all
from orders.evidence_kinds import Problem
from orders.mail import Milestone, notify
from orders.messages import Message
from orders.models import Order
from orders.models.case import CaseQuerySet
from orders.reasons import Reason, Resolution
from orders.timeline import Cause

LOCK_POLL = timedelta(hours=12)


def prepare(transfer: Transfer) -> datetime | None:
    if not _is_stopped(transfer):
        try:
            if again := _advance(transfer):
                return again
        except NoCode as silence:
            _leave_to_staff(transfer, problem=silence.problem)
        except (Refused, WrongMode) as refusal:
            with updating(transfer) as transfer:
                ask_staff(transfer, Reason.NAME_UNAVAILABLE, blocking=True, problem=refusal.problem)
    if not _awaits_only_the_code(transfer):
        unlocking.undo(transfer)
    return timezone.now() + LOCK_POLL if lock_cases(transfer.order).exists() else None


def _advance(transfer: Transfer) -> datetime | None:
    """Gives None when it is now up to staff."""
    registration = rdap.look_up(transfer.order.domain_name)
    transfer = _keep_snapshot(transfer, registration)
    if transfer.stage != Stage.PREPARING:
        return timezone.now()
    holding = steps.holding_of(transfer) if transfer.account else None
    if stop_if_unavailable(transfer, holding, registration):
        return None
    if holding and is_shared(transfer.account, transfer.way):
        if unlocking.unlock_at_gate(transfer, holding):
            _leave_to_staff(transfer, needs=Failure.ONLY_THE_CODE())
    elif holding is None or not is_automatic(transfer.account, transfer.way):
        _leave_to_staff(transfer)
    elif transfer.way == Transfer.Way.PUSH:
        if not pushes_only_unlocked(transfer.account) or unlocking.unlock_at_gate(transfer, holding):
            return push.send(transfer)
    elif holding.transfer_protected:
        _leave_to_staff(transfer, problem=Problem.TRANSFER_PROTECTED())
    elif not transfer.order.cases.open().filter(reason=Reason.MANUAL_TRANSFER).exists():
        return _fetch_code(transfer, holding)
    return None


def _awaits_only_the_code(transfer: Transfer) -> bool:
    """Staff are fetching it, and a registrar gives it out only while the name is unlocked."""
    cases = transfer.order.cases
    asked = cases.open().filter(reason=Reason.MANUAL_TRANSFER)
    return is_shared(transfer.account, transfer.way) and asked.exists() and not cases.blocking().exists()


def _is_stopped(seen: Transfer) -> bool:
    """A case that only a transfer lock caused ends with the lock."""
    if lock_cases(seen.order).exists() and not locked_until(seen.order.domain):
        with updating(seen) as transfer:
            close_all(lock_cases(transfer.order), Resolution.LOCK_ENDED)
    return seen.order.cases.blocking().exists()


def lock_cases(order: Order) -> CaseQuerySet:
    return order.cases.open().filter(reason=Reason.NAME_UNAVAILABLE, evidence__has_key="locked_until")


def _keep_snapshot(seen: Transfer, registration: rdap.Registration | None) -> Transfer:
    """The registry's record before release. It may also be the first we hear of who holds a manual name."""
    if registration is None or seen.snapshot is not None or seen.exposed_at:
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
        registration = rdap.look_up(seen.order.domain_name)
        _keep_snapshot(seen, registration)
        stop_if_unavailable(seen, steps.holding_of(seen) if seen.account else None, registration)


def _leave_to_staff(seen: Transfer, **why: Message) -> None:
    with updating(seen) as transfer:
        ask_staff(
            transfer,
            Reason.MANUAL_TRANSFER,
            blocking=False,
            way=transfer.way,
            destination=transfer.destination,
            recipient=transfer.recipient,
            **why,
        )


def _fetch_code(transfer: Transfer, holding: Holding) -> datetime:
    recalled = recalled_codes.of_earlier_buyers(transfer)
    if holding.locked is not False:
        # Unlocking would let the earlier buyer take the name.
        if recalled_codes.registrar_still_has(transfer, recalled):
            raise Refused(Problem.CODE_ALREADY_SEEN())
        unlocking.unlock(transfer)
    with steps.registrar_of(transfer, privileged=True) as registrar:
        code = registrar.auth_code(transfer.order.domain_name)
    if recalled_codes.is_among(code.value, recalled):
        unlocking.lock(transfer)
        raise Refused(Problem.CODE_ALREADY_SEEN())
    with updating(transfer) as transfer:
        store_code(transfer, code)
    return timezone.now()


def store_code(transfer: Transfer, code: AuthCode, cause: Cause = HAND_OVER) -> None:
    transfer.encrypted_code, transfer.code_expires_at = encryption.encrypt(code.value), code.expires_at
    transfer.order.in_hand_over = True
    move(transfer, Stage.READY, cause)
    notify(transfer.order, Milestone.CODE_READY, key=str(transfer.revision))
