"""Staff who take any action that the review queue offers, wise or not, but say only what is true."""

from uuid import uuid4

from catalog.editing import change_domain
from catalog.models import Domain
from core.money import Money
from core.submissions.seen import token_of
from orders.models import Order, ReviewCase
from orders.resolution import Decision
from payments.models import Payment
from payments.refunds import refundable_payments
from payments.wire import entries
from reconciliation.admin.actions import ACTIONS, DECISIONS, Submission
from reconciliation.admin.dossier import Dossier
from tests.faults.gate_watch import releases_in_doubt, stops_at
from tests.faults.outside import Outside
from tests.faults.simulation import banking, rival
from tests.faults.simulation.buyers import account_of
from tests.faults.simulation.run import one_of


def record_of(run, dossier):
    return run.registry[dossier.order.domain_name] if dossier.order else None


def is_honest(run, dossier, key):
    record = record_of(run, dossier)
    with_buyer = record and record.account.startswith("buyer")
    match key:
        case "dismiss" | "resend_export" if dossier.case.reason == "export_unknown":
            counted = [id for *_, id in Outside(run.sandbox).counted("webhook")]
            return (dossier.case.evidence["message"] in counted) == (key == "dismiss")
        case "dismiss" if dossier.case.reason == "sale_unknown":  # They have looked, and taken it off.
            name = dossier.case.evidence["name"]
            return not rival.has_sold(run, name) and not run.rival.is_on_sale(rival.KEY, name)
        case "drop_job":  # What has failed here can succeed again, but old mail is of no use.
            return dossier.case.evidence["kind"].startswith("notifications.")
        case "confirm_complete":
            return record.account == account_of(dossier.order)
        case "confirm_push":
            return with_buyer or record.pending_push
        case "confirm_recall":
            return not with_buyer
        case "no_push" | "supply_code" | "clear_push":
            return record.account == "seller"
    return True


def offered(run, dossier):
    return [each for each in DECISIONS if _who_may(run, dossier, each) and is_honest(run, dossier, each.key)]


def _who_may(run, dossier, action):
    """Only the approval of a wire depends on who asks."""
    people = run.staff if action.key == "approve" else run.staff[:1]
    return [person for person in people if not action.refusal(dossier, person)]


def open_cases():
    return list(ReviewCase.objects.open().order_by("pk"))


def decide(run, dice):
    dossier = Dossier.of(one_of(dice, open_cases()))
    actions = offered(run, dossier)
    # A refund fits nearly every case, and would end most stories early.
    action = one_of(dice, [*actions, *[each for each in actions if each.key != "refund"] * 2])
    if dice.random() < 0.15:
        run.open_pages.append((dossier, action))
    else:
        submit(run, dice, dossier, action)


def take(run, dice, key, order, reason=None):
    """This very decision in full, on the order's page or that of its case."""
    dossier = Dossier.of(order.cases.open().get(reason=reason) if reason else order)
    submit(run, dice, dossier, ACTIONS[key], in_full=True)


def dismiss(run, dice, reason, name):
    case = ReviewCase.objects.open().get(reason=reason, evidence__name=name)
    submit(run, dice, Dossier.of(case), ACTIONS["dismiss"])


def submit_an_old_page(run, dice):
    dossier, action = one_of(dice, run.open_pages)
    if is_honest(run, dossier, action.key):
        submit(run, dice, dossier, action)


def act_on_an_order(run, dice):
    dossier = Dossier.of(one_of(dice, Order.objects.order_by("pk")))
    submit(run, dice, dossier, one_of(dice, [*offered(run, dossier), ACTIONS["check"]]))


def change_a_name(run, dice):
    domain = one_of(dice, Domain.objects.exclude(status_reason="sold_in_test").order_by("name"))
    is_ours = run.registry[domain.name].account == "seller" and not rival.has_sold(run, domain.name)
    status = "listed" if is_ours and domain.status != "listed" else dice.choice(["sold", "withheld"])
    with run.trying("staff:", domain.name, "is now", status):
        change_domain(domain, "staff staff@example.com", status=status, still_mine=True, stop_sale=True)


def follow_the_runbook(run, case):
    """What a recall's page asks for before the name can be called safe."""
    if case.reason != "recall":
        return
    record = run.registry[case.order.domain_name]
    if record.account == "seller":
        record.pending_transfer = None
    elif record.account == "stranger":
        run.shop.set_status("sold", record.name)


def submit(run, dice, dossier, action, *, in_full=False):
    case, stops = dossier.case, stops_at(run.stripe)
    if action.key == "confirm_recall" and record_of(run, dossier).account == "seller":
        run.registry.change_code(dossier.order.domain_name)
    with run.trying(
        "staff:", action.key, "on", f"case {case.pk} {case.reason}" if case else run.label(dossier.order)
    ):
        form = _form(run, dice, dossier, action.key, in_full)
        run.diary[-1] += "".join(f" {form[field]}" for field in ("amount", "registrar") if field in form)
        person = dice.choice(_who_may(run, dossier, action) or run.staff)
        decision = Decision(dossier, token_of(dossier.facts), person, "Checked.")
        action.run(Submission(decision, {"note": "Checked.", "code": "typed-by-hand", **form}, uuid4()))
        run.reached.add(f"decision {action.key}")
        if action.key == "clear_push":
            run.problems += releases_in_doubt(run.stripe, stops, order=dossier.order)
        _do_at_the_registrar(run, dossier, action.key)


def _form(run, dice, dossier, key, in_full):
    def part_of(money):
        return money if in_full or dice.random() < 0.6 else Money(min(money.minor, 5000), money.currency)

    if key == "refund":
        balance = dice.choice(refundable_payments(dossier))
        return {"payment": Payment.objects.get(pk=balance.payment.pk), "amount": part_of(balance.refundable)}
    if key == "record_refund":
        balance = dice.choice(entries.refundable_by_hand(dossier))
        amount = next((each.amount for each in balance.intents if each.is_unsettled), part_of(balance.held))
        return {"payment": balance.payment, "amount": amount, "line": banking.a_line(dice, amount)}
    if key == "record_wire":
        amount = Money(banking.an_amount(dice, dossier.order), dossier.order.currency)
        return {"amount": amount, "line": banking.a_line(dice, amount)}
    if key == "reverse_entry":
        return {"entry": dice.choice(entries.reversible_entries(dossier))}
    if key == "correct_destination":
        record = record_of(run, dossier)
        moved = record.account == account_of(dossier.order)
        registrar = record.registrar if moved else dice.choice(["namesilo", dossier.transfer.holder])
        return {"registrar": registrar, "recipient": account_of(dossier.order)}
    return {}


def _do_at_the_registrar(run, dossier, key):
    record = record_of(run, dossier)
    if record is None or record.account != "seller":
        return
    if key == "supply_code":
        run.registry.set_locked(record.name, False)
    elif key == "clear_push" and not record.pending_push:
        run.registry.push(record.name, dossier.order.transfer.recipient)
    elif key == "nameservers_set":
        record.nameservers = tuple(dossier.case.evidence["nameservers"].split())
    elif key == "nameservers_restored":
        record.nameservers = ()
    elif key == "no_push":
        record.pending_push = None
    elif key == "confirm_recall":
        record.pending_push = record.pending_transfer = None
        run.registry.set_locked(record.name, True)


MOVES = {decide: 10, submit_an_old_page: 1, act_on_an_order: 2, change_a_name: 1}
