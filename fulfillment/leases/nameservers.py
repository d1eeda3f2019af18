"""Lending a leased name: the buyer asks for nameservers, staff approve, and an early end takes them back.

From the approval until the seller's own are back, the order keeps the name, so nobody else can buy it.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from enum import StrEnum, auto

from django.db.models import QuerySet
from django.utils.translation import gettext as _

from catalog.models import Domain
from fulfillment.dns import nameservers as dns
from fulfillment.dns.models import NameserverChange
from orders.cases import close_all, close_cases, open_case
from orders.lifecycle import changing
from orders.mail import Milestone, notify
from orders.models import Order, ReviewCase
from orders.reasons import Reason, Resolution
from orders.resolution import Decision, Matter, case_for, order_of, require, resolving_for_order
from orders.states import State
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.collecting.attempts import is_over

Change = NameserverChange.State


class Stage(StrEnum):
    ASKED = auto()
    DECLINED = auto()
    APPROVED = auto()
    SET = auto()


@dataclass(frozen=True)
class Request:
    hosts: list[str]
    stage: Stage


def last_request(order: Order) -> Request | None:
    case = _requests(order).last()
    if case is None:
        return None
    stage = Stage.ASKED if case.is_open else Stage.DECLINED
    if case.resolution == Resolution.APPROVED:
        change, tasks = dns.change_for(order), _cases(order, Reason.NAMESERVERS_TO_SET)
        by_hand = tasks.filter(resolution=Resolution.DONE, evidence__request=case.pk).exists()
        by_shop = change and change.state == Change.DONE and list(change.hosts) == _hosts(case)
        stage = Stage.SET if by_hand or by_shop else Stage.APPROVED
    return Request(_hosts(case), stage)


def may_ask(order: Order) -> bool:
    return order.state == State.LEASING and not is_over(order)


def ask(order: Order, hosts: Sequence[str]) -> None:
    """`hosts` come from `parse_nameservers`. A request that staff have not answered is replaced."""
    with changing(order, Cause.buyer(Why.GAVE_NAMESERVERS)) as order:
        require(may_ask(order), _("The nameservers cannot be changed at the moment."))
        open_case(
            Reason.NAMESERVERS_ASKED, order.number, evidence={"nameservers": " ".join(hosts)}, order=order
        )


def may_decline(about: Matter) -> None:
    case_for(about, Reason.NAMESERVERS_ASKED)


def may_approve(about: Matter) -> None:
    may_decline(about)
    require(may_ask(order_of(about)), "The lease is on hold or over, so the name cannot be lent now.")


def approve(decision: Decision) -> None:
    with resolving_for_order(decision, may_approve, Resolution.APPROVED) as order:
        order.is_lent = True
        close_cases(Reason.NAMESERVERS_TO_SET, order.number, Resolution.NO_LONGER_NEEDED)
        if not dns.change(_name(order), _hosts(decision.case), order):
            _ask_staff_to_set(order, decision.case)


def decline(decision: Decision) -> None:
    with resolving_for_order(decision, may_decline, Resolution.DECLINED) as order:
        _tell_buyer(order, decision.case, Stage.DECLINED)


def may_confirm_set(about: Matter) -> None:
    case_for(about, Reason.NAMESERVERS_TO_SET)


def confirm_set(decision: Decision) -> None:
    with resolving_for_order(decision, may_confirm_set, Resolution.DONE, waive=True) as order:
        _tell_buyer(order, order.cases.get(pk=decision.case.evidence["request"]), Stage.SET)


def may_confirm_restored(about: Matter) -> None:
    case_for(about, Reason.NAMESERVERS_TO_RESTORE)


def confirm_restored(decision: Decision) -> None:
    with resolving_for_order(decision, may_confirm_restored, Resolution.DONE) as order:
        order.is_lent = False


def follow(order: Order) -> bool:
    """Call under the order's lock. Says whether a change is still waiting for the registrar."""
    is_off = order.closed_as or order.money_returned
    if is_off or order.paid_at:
        unneeded = [Reason.NAMESERVERS_ASKED, Reason.NAMESERVERS_TO_SET]
        close_all(order.cases.filter(reason__in=unneeded), Resolution.NO_LONGER_NEEDED)
    if order.is_lent and is_off and not order.fulfilled_at:
        return _take_back(order)
    close_cases(Reason.NAMESERVERS_TO_RESTORE, order.number, Resolution.NO_LONGER_NEEDED)
    change = dns.change_for(order) if order.is_lent and not order.paid_at else None
    request = _requests(order).filter(resolution=Resolution.APPROVED).last() if change else None
    if not (change and request and list(change.hosts) == _hosts(request)):
        return False
    if change.state == Change.DONE:
        _tell_buyer(order, request, Stage.SET)
    elif change.state != Change.WAITING:
        _ask_staff_to_set(order, request, registrar_says=change.why)
    return change.state == Change.WAITING


def _take_back(order: Order) -> bool:
    change = dns.change_for(order)
    if change and not change.puts_back and order.domain.status != Domain.Status.SOLD:
        dns.put_back(_name(order), order)
        change = dns.change_for(order)
    if change and change.puts_back and change.state == Change.WAITING:
        return True
    is_undone = change and (
        change.state == Change.CALLED_OFF or (change.puts_back and change.state == Change.DONE)
    )
    # The shop cannot know to be undone what staff set by hand, or what a restore has made it forget.
    unknown = order.cases.filter(reason__in=[Reason.NAMESERVERS_TO_SET, Reason.RESTORED])
    if is_undone and not unknown.exists():
        order.is_lent = False
    else:
        evidence = {"registrar_says": change.why} if change and change.why else {}
        if change and change.puts_back:
            evidence["old_nameservers"] = " ".join(change.hosts)
        open_case(Reason.NAMESERVERS_TO_RESTORE, order.number, evidence=evidence, order=order)
    return False


def _ask_staff_to_set(order: Order, request: ReviewCase, **evidence: str) -> None:
    facts = {**request.evidence, "request": request.pk, **evidence}
    open_case(Reason.NAMESERVERS_TO_SET, order.number, evidence=facts, order=order)


def _tell_buyer(order: Order, request: ReviewCase, stage: Stage) -> None:
    notify(order, Milestone.NAMESERVERS, key=f"{request.pk}:{stage}", are_set=stage == Stage.SET)


def _requests(order: Order) -> QuerySet[ReviewCase]:
    return _cases(order, Reason.NAMESERVERS_ASKED)


def _cases(order: Order, reason: Reason) -> QuerySet[ReviewCase]:
    """Not `order.cases`, which holds only the open ones if the order was loaded for the buyer's page."""
    return ReviewCase.objects.filter(order=order, reason=reason).order_by("pk")


def _hosts(request: ReviewCase) -> list[str]:
    return str(request.evidence["nameservers"]).split()


def _name(order: Order) -> QuerySet[Domain]:
    return Domain.objects.filter(pk=order.domain_id)
