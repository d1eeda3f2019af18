"""What the buyer can do during a hand-over. The caller has made sure that the order is theirs."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from django.utils import timezone
from django.utils.translation import gettext as _

from core import encryption
from core.languages.dates import day_in_words
from core.outbox.errors import Later, Outage
from fulfillment.hand_over import preparing
from fulfillment.hand_over.plan import canonical, locked_until, way_between
from fulfillment.hand_over.stages import Stage, ask_staff, move, transfer_of
from fulfillment.models import Transfer
from fulfillment.registrars.base import RegistrarError
from fulfillment.release_gate import Gate, at_gate
from fulfillment.tracking import polling
from orders import timeline
from orders.cases import close_all, close_cases
from orders.errors import Refusal
from orders.lifecycle import changing, resume
from orders.models import Order
from orders.reasons import Reason, Resolution
from orders.timeline import Cause
from orders.timeline_kinds import Entry, Why


def in_stage(order: Order, *stages: Transfer.Stage) -> Transfer:
    transfer = transfer_of(order)
    if transfer is None or transfer.stage not in stages:
        raise Refusal(_("The transfer has moved on, so that is not possible now."))
    return transfer


@contextmanager
def refusing_if_unreachable() -> Iterator[None]:
    """A job would wait for Stripe or the registrar. A person is told to come back."""
    try:
        yield
    except encryption.Unreadable as error:
        raise Refusal(str(error)) from None
    except (Outage, Later, RegistrarError):
        text = _("We could not complete a routine check just now. Please try again in a few minutes.")
        raise Refusal(text) from None


def awaiting_destination(order: Order) -> Transfer:
    """The buyer chooses once, and again only if a transfer lock keeps the name from their choice."""
    is_locked = preparing.lock_cases(order).filter(order__transfer__exposed_at=None).exists()
    return in_stage(order, Stage.PREPARING if is_locked else Stage.DESTINATION)


def choose_destination(order: Order, registrar: str, recipient: str = "") -> None:
    """`registrar` is a key of the directory or the buyer's own words; `recipient` their account there."""
    cause = Cause.buyer(Why.CHOSE_DESTINATION)
    with changing(order, cause) as order:
        transfer = awaiting_destination(order)
        refuse_if_locked(transfer, registrar)
        close_all(preparing.lock_cases(order), Resolution.BUYER_CHOSE_AGAIN)
        set_destination(transfer, registrar, recipient, cause)


def refuse_if_locked(transfer: Transfer, registrar: str) -> None:
    until = locked_until(transfer.order.domain)
    if until and transfer.holder and way_between(transfer.holder, canonical(registrar)) == Transfer.Way.CODE:
        text = _(
            "This name cannot leave %(holder)s until %(day)s. Choose %(holder)s, or come back on that day."
        )
        raise Refusal(text % {"holder": transfer.holder_label, "day": day_in_words(until)})


def set_destination(transfer: Transfer, registrar: str, recipient: str, cause: Cause) -> None:
    destination, recipient = canonical(registrar), recipient.strip()
    way = way_between(transfer.holder, destination)
    if not destination:
        raise Refusal(_("Say which registrar the name should go to."))
    if way == Transfer.Way.PUSH and not recipient:
        raise Refusal(
            _("The name is already at that registrar, so we need your account there to send it to.")
        )
    transfer.destination, transfer.recipient, transfer.way = destination, recipient, way
    transfer.encrypted_code = ""
    close_cases(Reason.MANUAL_TRANSFER, transfer.order.number, Resolution.DESTINATION_CHANGED)
    move(transfer, Stage.PREPARING, cause, destination=destination, recipient=recipient)
    resume(transfer.order, key=f"destination:{transfer.pk}:{transfer.revision}")


def reveal_code(order: Order) -> str:
    """The point of no return for a transfer by code. Every showing passes the gate."""
    cause = Cause.buyer(Why.ASKED_FOR_CODE)
    seen = in_stage(order, Stage.READY, Stage.RELEASED)
    if not seen.encrypted_code:
        raise Refusal(_("This transfer has no code."))
    if not encryption.can_read(seen.encrypted_code):
        with changing(order, cause) as order:
            ask_staff(in_stage(order, Stage.READY, Stage.RELEASED), Reason.SECRETS_UNREADABLE)
        raise Refusal(
            _("A fault of ours keeps the code from you. The seller has been told, and your order stands.")
        )
    with refusing_if_unreachable():
        preparing.look_before_release(seen)
        with at_gate(order, cause) as (order, gate):
            if gate is Gate.OPEN:
                return _show(in_stage(order, Stage.READY, Stage.RELEASED), cause)
        if gate is Gate.UNSURE:
            raise Outage
    if gate is Gate.PAUSED:
        raise Refusal(
            _("The seller has paused all transfers for now. Your order stands: please come back later.")
        )
    raise Refusal(_("The code cannot be shown at the moment. This page says what happens next."))


def _show(transfer: Transfer, cause: Cause) -> str:
    timeline.record(transfer.order, cause, Entry.CODE_SHOWN)
    if transfer.stage == Stage.READY:
        transfer.exposed_at = transfer.exposed_at or timezone.now()
        move(transfer, Stage.RELEASED, cause)
        resume(transfer.order)
    _note_action(transfer)
    close_cases(Reason.SECRETS_UNREADABLE, transfer.order.number, Resolution.CODE_READABLE)
    return encryption.decrypt(transfer.encrypted_code)


def _note_action(transfer: Transfer) -> None:
    """A buyer who is back may be moving the name, so the shop looks for proof promptly again."""
    transfer.buyer_acted_at = timezone.now()
    transfer.save()
    polling.start(transfer)


def confirm_received(order: Order) -> None:
    """The buyer's word completes a transfer only where the registry or the registrar cannot tell."""
    cause = Cause.buyer(Why.SAYS_IT_ARRIVED)
    with changing(order, cause) as order:
        transfer = in_stage(order, Stage.RELEASED)
        transfer.claimed_at, transfer.claim_doubted_at = timezone.now(), None
        timeline.record(order, cause, Entry.ARRIVAL_CLAIMED)
        _note_action(transfer)


def report_problem(order: Order, problem: str) -> None:
    cause = Cause.buyer(Why.REPORTED_PROBLEM)
    with changing(order, cause) as order:
        transfer = in_stage(order, Stage.PREPARING, Stage.READY, Stage.PUSHING, Stage.RELEASED)
        problem = _without_code(problem, transfer)
        reported_at = timezone.now().isoformat(timespec="seconds")
        ask_staff(transfer, Reason.TRANSFER_PROBLEM, buyer_says=problem, reported_at=reported_at)
        _note_action(transfer)


def _without_code(text: str, transfer: Transfer) -> str:
    """Buyers paste the code when they say that it was rejected."""
    if not transfer.encrypted_code:
        return text
    try:
        return text.replace(encryption.decrypt(transfer.encrypted_code), "[code]")
    except encryption.Unreadable:
        return re.sub(r"\S{6,}", _unless_a_plain_word, text) if transfer.exposed_at else text


def _unless_a_plain_word(found: re.Match[str]) -> str:
    letters = re.sub(r"['’]|[.,:;!?]$", "", found[0])
    return found[0] if letters.isalpha() and letters[1:].islower() else "[code?]"
