"""All that a buyer is told of an order, for page, list, receipt, mail and API. It names no fraud signal."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime

from django.db.models import Exists, Prefetch, QuerySet
from django.utils import timezone
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _
from django_stubs_ext import StrOrPromise

from core.languages.dates import day_in_words, moment_in_words
from core.money import Money
from fulfillment.buyer_status.next_steps import WORDS, Turn
from fulfillment.buyer_status.situations import Situation, situation_of
from fulfillment.models import Transfer
from orders.models import Order, PaymentMethod, ReviewCase, Shop
from orders.reasons import Reason
from orders.states import PaymentStatus, TransferStatus
from payments.balance import PaymentBalance
from payments.bank.instructions import Instructions, instructions_for
from payments.leases.position import Position
from payments.models import Attempt
from payments.schedule import reversible_until
from payments.statement import Line, statement_of
from payments.status import shown_status

# Beside a bank transfer, "transfer" alone could be read as the money's.
_OF_THE_NAME: dict[TransferStatus, StrOrPromise] = {
    TransferStatus.NOT_STARTED: _("Domain transfer not started"),
    TransferStatus.IN_PROGRESS: _("Domain transfer in progress"),
    TransferStatus.COMPLETE: _("Domain transfer complete"),
    TransferStatus.WITHDRAWN: _("Domain transfer withdrawn"),
}


@dataclass(frozen=True)
class Progress:
    payment: PaymentStatus
    payment_shown: PaymentStatus
    transfer: TransferStatus
    situation: Situation
    turn: Turn
    next_step: str
    # Those that `next_step` may name.
    moments: list[datetime]
    lines: list[Line]
    # When money first arrived. From then on there is a receipt, whatever became of the order.
    received_at: datetime | None
    # While the buyer is to pay by bank.
    instructions: Instructions | None
    by_bank: bool

    @property
    def transfer_label(self) -> str:
        return str(_OF_THE_NAME[self.transfer] if self.by_bank else self.transfer.label)


def with_progress(orders: QuerySet[Order]) -> QuerySet[Order]:
    """Load what `progress_of` reads, in the same few queries for any number of orders."""
    loaded = orders.select_related("domain", "transfer", "arrears").prefetch_related(
        Prefetch("attempts", Attempt.objects.defer("params")),
        Prefetch("cases", ReviewCase.objects.open()),
        "instalments",
        "mandates",
        "payments__refunds",
        "payments__disputes",
        "payments__refund_intents",
    )
    return loaded.annotate(releases_paused=Exists(Shop.objects.filter(releases_paused=True)))


def progress_of(order: Order) -> Progress:
    if not hasattr(order, "releases_paused"):
        order = with_progress(Order.objects.all()).get(pk=order.pk)
    balances, cases = (
        [PaymentBalance.of(payment) for payment in order.payments.all()],
        list(order.cases.all()),
    )
    situation = situation_of(order, balances, cases, paused=vars(order)["releases_paused"])
    turn, words = WORDS[situation]
    transfer: Transfer | None = getattr(order, "transfer", None)
    due = _news_due(cases) if "%(news)s" in str(words) else None
    until = (
        order.reserved_until if turn == Turn.PAY else reversible_until(order.payments.all(), timezone.now())
    )
    step = str(words) % {
        "until": moment_in_words(until) if until else "",
        "there": transfer and transfer.destination_label,
        "news": _news_by(due),
        **(_about_instalment(Position(order)) if turn == Turn.LEASE else {}),
    }
    notes = (note for balance in balances for note in _about_money(balance, order, cases))
    instructions = instructions_for(order)
    return Progress(
        PaymentStatus(order.payment_status),
        shown_status(order),
        _transfer_status(order),
        situation,
        turn,
        " ".join([step, *_about_the_bank(order, instructions), *notes]),
        [moment for moment in (until, due) if moment],
        statement_of(order, balances),
        min((balance.payment.recorded_at for balance in balances if balance.received), default=None),
        instructions,
        order.payment_method != PaymentMethod.CARD,
    )


def _about_instalment(position: Position) -> dict[str, object]:
    due, mandate = position.owed[0], position.mandate
    day = max(position.charge_at, timezone.now()) if position.charge_at else due.due_at
    return {"instalment": due.amount, "day": day_in_words(day), "card": mandate and mandate.last4}


def _transfer_status(order: Order) -> TransferStatus:
    """The gate is shut from the moment that the sale is off, although a job has yet to take the name back."""
    status, is_off = TransferStatus(order.transfer_status), order.money_returned or order.closed_as
    return TransferStatus.WITHDRAWN if is_off and status == TransferStatus.IN_PROGRESS else status


def _about_the_bank(order: Order, instructions: Instructions | None) -> Iterator[str]:
    if instructions and instructions.received.minor:
        text = gettext("So far %(received)s has arrived, and %(remaining)s remains to pay.")
        yield text % {"received": instructions.received, "remaining": instructions.amount}
    if order.payment_method != PaymentMethod.CARD and order.closed_as and not order.payments.all():
        yield gettext(
            "Send no money for this order. If you already have, a person will settle that with you."
        )


def _about_money(balance: PaymentBalance, order: Order, cases: list[ReviewCase]) -> Iterator[str]:
    """What the situation leaves unsaid about one payment."""
    payment, subjects = balance.payment, {case.subject for case in cases}
    for dispute in balance.disputes:
        if dispute.is_open:
            yield gettext("Your bank has disputed a payment of %s, and has yet to decide.") % dispute.amount
    for waiting in (each for each in balance.refunds if each.needs_bank_details):
        text = gettext("Stripe has e-mailed you for your bank details, which it needs to send you %s.")
        yield text % waiting.amount
    for refund, owed in balance.refunds_owed.items():
        if str(refund.id) in subjects and not (balance.on_its_way_back or balance.is_returned):
            yield gettext("A refund of %s did not go through. A person will get in touch about it.") % owed
    if balance.is_undecided and order.first_paid_at and not balance.on_its_way_back:
        yield gettext("We hold another %s of yours, which a person will settle with you.") % balance.held
    if balance.owes_excess and not order.closed_as:
        yield (
            gettext("You paid %s more than the price, which a person will settle with you.") % balance.excess
        )
    if payment.kept and balance.held.minor:
        text = gettext(
            "The seller says that your %s was settled with you in another way. If not, get in touch."
        )
        yield text % balance.held
    if payment.accepted and balance.charged_back and (order.fulfilled_at or not balance.is_returned):
        yield gettext("Your bank has taken %s back for you.") % Money(balance.charged_back, payment.currency)


def _news_due(cases: list[ReviewCase]) -> datetime | None:
    awaited = (Reason.RELEASE_APPROVAL, Reason.MANUAL_TRANSFER)
    return max((case.due_at for case in cases if case.blocking or case.reason in awaited), default=None)


def _news_by(due: datetime | None) -> str:
    if due and due > timezone.now():
        return gettext("Expect news by %s.") % moment_in_words(due)
    return gettext("We will e-mail you with news.")
