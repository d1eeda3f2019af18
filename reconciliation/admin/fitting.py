"""When an action is worth offering. The use cases check again, under the lock, and have the last word."""

from collections.abc import Callable

from fulfillment.accounts import refuses_our_key
from fulfillment.models import Transfer
from orders.reasons import OBJECTIONS, STOPS, Reason
from orders.resolution import is_droppable
from payments import decisions
from reconciliation.admin.dossier import Dossier

Stage, Way = Transfer.Stage, Transfer.Way
Fit = Callable[[Dossier], bool]


def case_of(*reasons: Reason) -> Fit:
    return lambda dossier: (
        dossier.case is not None and dossier.case.is_open and dossier.case.reason in reasons
    )


def transfer_in(*stages: Transfer.Stage, way: str = "") -> Fit:
    def fits(dossier: Dossier) -> bool:
        transfer = dossier.transfer
        return transfer is not None and transfer.stage in stages and way in ("", transfer.way)

    return fits


def all_of(*conditions: Fit) -> Fit:
    return lambda dossier: all(fits(dossier) for fits in conditions)


def any_of(*conditions: Fit) -> Fit:
    return lambda dossier: any(fits(dossier) for fits in conditions)


def unless(condition: Fit) -> Fit:
    return lambda dossier: not condition(dossier)


open_case = case_of(*Reason)
objection = case_of(*OBJECTIONS)


def has_case(dossier: Dossier) -> bool:
    return dossier.case is not None


def known_to_stripe(dossier: Dossier) -> bool:
    return bool(dossier.order or dossier.payment_id)


def has_mail(dossier: Dossier) -> bool:
    return dossier.order is not None and dossier.order.mails.exists()


def order_is_closed(dossier: Dossier) -> bool:
    return dossier.order is not None and bool(dossier.order.closed_as)


def dismissible(dossier: Dossier) -> bool:
    return dossier.case is not None and dossier.case.is_open and dossier.case.is_dismissible


def droppable(dossier: Dossier) -> bool:
    return dossier.case is not None and is_droppable(dossier.case)


def approvable(dossier: Dossier) -> bool:
    case, books = dossier.case, dossier.books
    if not (case and books and case.is_open):
        return False
    undecided = any(
        stop.subject == case.subject and stop.reason == case.reason and not stop.approvable
        for stop in books.stops()
    )
    return case.reason == Reason.RELEASE_APPROVAL or (
        case.reason in STOPS and case.blocking and not undecided
    )


def acceptable(dossier: Dossier) -> bool:
    books = dossier.books
    if not (objection(dossier) and dossier.order and books):
        return False
    has_another = any(
        other.payment.accepted and not other.is_returned and other is not books for other in dossier.all_books
    )
    return not has_another and books.is_borne_out and not books.on_its_way_back


def money_on_its_way_back(dossier: Dossier) -> bool:
    return dossier.books is not None and dossier.books.on_its_way_back > 0


def may_call_off(dossier: Dossier) -> bool:
    order, books, case = dossier.order, dossier.books, dossier.case
    return bool(order and books and case and decisions.may_call_off(order, books, case.reason))


def refundable(dossier: Dossier) -> bool:
    return bool(dossier.refundable) and (dossier.case is None or dossier.case.is_open)


def cleared_to_push(dossier: Dossier) -> bool:
    return dossier.cleared_until is not None


def push_is_out(dossier: Dossier) -> bool:
    by_push = transfer_in(Stage.PREPARING, Stage.RELEASED, way=Way.PUSH)(dossier)
    return by_push and dossier.transfer is not None and dossier.transfer.exposed_at is not None


def has_account(dossier: Dossier) -> bool:
    return dossier.transfer is not None and dossier.transfer.account_id is not None


def key_is_refused(dossier: Dossier) -> bool:
    account = dossier.transfer.account if dossier.transfer else None
    return account is not None and (dossier.case is None or dossier.case.is_open) and refuses_our_key(account)


def destination_can_change(dossier: Dossier) -> bool:
    transfer = dossier.transfer
    in_stage = transfer_in(Stage.DESTINATION, Stage.PREPARING, Stage.READY, Stage.RELEASED)(dossier)
    return in_stage and transfer is not None and (transfer.exposed_at is None or transfer.way == Way.CODE)


def may_have_arrived(dossier: Dossier) -> bool:
    order, transfer = dossier.order, dossier.transfer
    if order is None or order.fulfilled_at or (dossier.case and not dossier.case.is_open):
        return False
    restored = order.holds_name and any(case.reason == Reason.RESTORED for case in order.cases.all())
    return (restored and bool(dossier.all_books)) or bool(
        transfer and transfer.exposed_at and order.in_hand_over
    )
