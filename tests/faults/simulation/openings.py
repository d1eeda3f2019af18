"""Dice alone seldom find a rare situation. An opening leads one name into it, and the dice go on from there.

Each makes only moves that the world's people can make, and names the reasons for a case that it must reach.
"""

from collections.abc import Callable
from dataclasses import dataclass
from datetime import timedelta

from django.utils import timezone

from fulfillment.registrars import ADAPTERS
from orders.reasons import Reason
from reconciliation.staff_mail import send_case_digest
from tests.faults.simulation import (
    banking,
    bargaining,
    bookkeeping,
    buyers,
    hosting,
    leasing,
    mishaps,
    registrars,
    rival,
    staff,
)

UNREACHABLE = {
    Reason.AUDIT: "It says that the shop has broken a rule of its own, or that Stripe has rewritten its "
    "past. The simulation runs the audit after every step, and fails if that finds anything.",
}

REGISTRARS = sorted(ADAPTERS)
GIVING_CODES = [key for key in REGISTRARS if ADAPTERS[key].gives_code]
MINUTES, HOUR, DAY = timedelta(minutes=20), timedelta(hours=1), timedelta(days=1)


@dataclass(frozen=True)
class Opening:
    play: Callable
    reasons: tuple[Reason, ...]
    # Moves that the run then draws from too.
    theme: dict | None


OPENINGS = []


def opening(*reasons, theme=None):
    def register(play):
        OPENINGS.append(Opening(play, reasons, theme))
        return play

    return register


def any_sale(run, dice):
    """Some way into a sale that is left wholly to the dice. Gives its theme."""
    currency = dice.choice(["EUR", "EUR", "USD"])
    name = listed(run, dice, REGISTRARS, currency=currency, manual=dice.random() < 0.15)
    if is_at_the_rival := dice.random() < 0.4:
        rival.list_there(run, name)
        if dice.random() < 0.5:  # So that it stays on sale there when it is paid.
            rival.trouble(run, dice, "deaf")
    order = ordered(run, dice, name, **dice.choice(buyers.CHOICES))
    for _ in range(dice.choice([1, 2, 2, 3, 3])):
        if dice.random() < 0.2:
            mishaps.spoil_calls(run, dice)
        buyers.follow_the_page(run, dice, order)
        run.catch_up()
    if order.payment_method != "card":
        return banking.MOVES
    return leasing.MOVES if order.is_lease else rival.MOVES if is_at_the_rival else None


def listed(run, dice, among=GIVING_CODES, **fields):
    return run.list(dice.choice(among), max_lease_months=12, **fields)


def ordered(run, dice, name=None, **choices):
    name = name or listed(run, dice)
    return buyers.place(run, dice, name, f"buyer@{name}", **choices)


def paid(run, dice, name=None, months=1, **how):
    order = ordered(run, dice, name, months=months)
    buyers.pay_by_card(run, order, **how)
    run.catch_up()
    return run.shop.fresh(order)


def sent(run, dice, name=None, **way):
    buyers.send(run, order := paid(run, dice, name), **way)
    run.catch_up()
    return order


def released(run, dice, name=None):
    buyers.see_code(run, dice, order := sent(run, dice, name))
    return order


def after(run, pause):
    run.wait(pause)
    run.catch_up()


def purchase(run, order):
    return run.shop.purchase(order).payment_id


# Payments that differ from the order


@opening(Reason.AMOUNT_MISMATCH, Reason.EXCESS_PAYMENT)
def too_much_is_paid(run, dice):
    staff.take(run, dice, "accept", paid(run, dice, amount=195_000), "amount_mismatch")


@opening(Reason.CURRENCY_MISMATCH, Reason.SESSION_MISMATCH)
def two_odd_payments_come(run, dice):
    mishaps.pay_behind_the_shop(run, dice, paid(run, dice, currency="gbp"))


@opening(Reason.UNEXPECTED_STATUS, Reason.METADATA_MISMATCH)
def checkout_misbehaves(run, dice):
    staff.take(
        run,
        dice,
        "dismiss",
        order := paid(run, dice, payment_status="no_payment_required"),
        "unexpected_status",
    )
    buyers.pay_by_card(run, order, metadata={"domainseal_domain": "other.example"})


@opening(Reason.LATE_PAYMENT)
def an_expired_order_is_paid(run, dice):
    order = ordered(run, dice)
    after(run, HOUR)
    mishaps.pay_behind_the_shop(run, dice, order)


# Doubts and refunds


@opening(Reason.SECOND_PAYMENT, Reason.REFUND_UNKNOWN)
def stripe_fails_to_refund_a_second_payment(run, dice):
    mishaps.pay_behind_the_shop(run, dice, order := paid(run, dice))
    run.catch_up()
    run.sandbox.faults.answer("POST", "^/v1/refunds", 500)
    staff.take(run, dice, "refund", order, "second_payment")
    run.catch_up()
    after(run, MINUTES)


@opening(Reason.RADAR_REVIEW, Reason.FRAUD_WARNING, Reason.DISPUTE)
def a_card_was_stolen(run, dice):
    id = purchase(run, paid(run, dice, review=True))
    run.stripe.warn_of_fraud(id)
    run.stripe.dispute(id, dice.choice([None, 5000]))


@opening(Reason.PARTIAL_REFUND, Reason.REFUND_FAILED, Reason.PAYOUT_UNEXPLAINED, theme=bookkeeping.MOVES)
def a_payout_holds_refunds_that_nobody_announced(run, dice):
    order = paid(run, dice)
    for status in ("succeeded", "failed"):
        run.stripe.refund(purchase(run, order), 5000, status)
    mishaps.lose_events(run, dice)
    run.stripe.pay_out("eur")
    after(run, MINUTES)
    staff.take(run, dice, "check", order)


@opening(Reason.STRIPE_DISAGREES)
def a_payment_is_edited_at_stripe(run, dice):
    mishaps.edit(run, purchase(run, order := sent(run, dice)))
    buyers.see_code(run, dice, order)


@opening(Reason.RECALL, Reason.REFUND_OVERTAKEN)
def the_name_outruns_its_refund(run, dice):
    buyers.use_code(run, order := released(run, dice), "namesilo", pending=True)
    staff.take(run, dice, "refund", order)
    run.catch_up()
    run.registry.finish_transfer(order.domain_name)
    after(run, HOUR)


@opening(Reason.NAME_UNPAID)
def the_name_moves_despite_a_chargeback(run, dice):
    buyers.use_code(run, order := released(run, dice), "namesilo", pending=True)
    run.stripe.dispute(purchase(run, order), status="lost")
    run.catch_up()
    run.registry.finish_transfer(order.domain_name)
    after(run, HOUR)


# Banks


@opening(Reason.BANK_TRANSFER, theme=banking.MOVES)
def stripe_takes_no_transfers(run, dice):
    run.stripe.transfer_currencies.clear()
    order = ordered(run, dice, payment_method="bank_transfer")
    banking.mend(run, dice)
    banking.pay(run, dice, order)


@opening(Reason.DISPUTE, theme=banking.MOVES)
def a_bank_takes_back_part_of_the_price(run, dice):
    order = ordered(run, dice, listed(run, dice, currency="USD"), payment_method="bank_transfer")
    banking.transfer(run, dice, order, 50_000, "ach")
    banking.transfer(run, dice, order, order.amount_minor - 50_000)
    run.catch_up()
    run.stripe.reverse_funding(run.stripe.fundings_of(run.shop.fresh(order).customer.id)[0]["id"])
    run.reached.add("transfer reversed")


@opening(Reason.REFUND_RETURNED, theme=banking.MOVES)
def a_buyer_gives_no_account_for_a_refund(run, dice):
    order = ordered(run, dice, payment_method="bank_transfer")
    banking.transfer(run, dice, order, order.amount_minor)
    run.catch_up()
    staff.take(run, dice, "refund", order)
    run.catch_up()
    run.wait(46 * DAY)


@opening(Reason.RELEASE_APPROVAL, Reason.REFUND_TO_SEND, theme=banking.MOVES)
def a_wire_is_to_go_back(run, dice):
    order = ordered(run, dice, payment_method="wire")
    banking.wire(run, dice, order, order.amount_minor)
    run.catch_up()
    staff.take(run, dice, "refund", order)


# Hand-overs


@opening(Reason.MANUAL_TRANSFER, Reason.TRANSFER_PROBLEM, theme=registrars.MOVES)
def a_buyer_tires_of_waiting_for_staff(run, dice):
    name = listed(run, dice, ["namecheap", "porkbun"], manual=dice.random() < 0.3)
    buyers.complain(run, dice, sent(run, dice, name, by_push=dice.random() < 0.5))


@opening(Reason.BUYER_SILENT, Reason.EXPORT_UNKNOWN)
def two_weeks_pass_in_silence(run, dice):
    dice.choice([run.sandbox.faults.drop, run.sandbox.faults.act_then_drop])(
        "POST", "^/analytics/", times=None
    )
    paid(run, dice)
    run.sandbox.faults.clear()
    run.wait(15 * DAY)


@opening(Reason.NAME_UNAVAILABLE, Reason.NAME_GONE, theme=registrars.MOVES)
def a_paid_name_has_gone(run, dice):
    order = paid(run, dice)
    registrars.lose(run, order.domain_name)
    buyers.send(run, order)
    run.catch_up()
    run.shop.set_status("sold", order.domain_name)


@opening(Reason.PUSH_UNKNOWN, theme=registrars.MOVES)
def a_push_gets_no_answer(run, dice):
    dice.choice([run.sandbox.faults.drop, run.sandbox.faults.act_then_drop])("POST", "/push(es)?$")
    sent(run, dice, listed(run, dice, buyers.PUSHING), by_push=True)
    run.wait(MINUTES)


@opening(Reason.WRONG_DESTINATION)
def the_buyer_uses_another_registrar(run, dice):
    buyers.use_code(run, released(run, dice), "gandi")


@opening(Reason.REGISTRAR_ACCOUNT, Reason.NAMESERVERS_FAILED, theme=registrars.MOVES)
def a_registrar_refuses_the_key(run, dice):
    run.registry.revoke(run.names[name := listed(run, dice, REGISTRARS)])
    registrars.point_names_here(run, dice)
    run.catch_up()
    for _ in run.names:  # Each account changes one name at a time.
        after(run, timedelta(minutes=1))
    sent(run, dice, name)


@opening(Reason.NAMES_WITHHELD, theme=registrars.MOVES)
def the_sync_finds_a_name_gone(run, dice):
    registrars.lose(run, ordered(run, dice, listed(run, dice, REGISTRARS)).domain_name)
    registrars.sync(run, dice)


# Leases


@opening(Reason.LEASE_OVERDUE, Reason.LEASED_NAME, theme=leasing.MOVES)
def a_lease_falls_behind_as_its_name_nears_expiry(run, dice):
    expires_on = timezone.localdate() + 90 * DAY
    run.registry[name := listed(run, dice, REGISTRARS, expires_on=expires_on)].expires_on = expires_on
    leasing.spoil_the_card(run, dice, paid(run, dice, name, months=4))
    after(run, 32 * DAY)
    run.wait(11 * DAY)


@opening(Reason.NAMESERVERS_ASKED, Reason.NAMESERVERS_TO_SET, Reason.NAMESERVERS_TO_RESTORE)
def a_name_that_was_lent_by_hand_comes_back(run, dice):
    order = lent(run, dice, manual=True)
    staff.take(run, dice, "nameservers_set", order, "nameservers_to_set")
    leasing.end(run, dice, order)


@opening(theme=leasing.MOVES)
def a_lent_name_is_charged_for(run, dice):
    lent(run, dice)
    run.wait(31 * DAY)


def lent(run, dice, **fields):
    leasing.give_nameservers(
        run, dice, order := paid(run, dice, listed(run, dice, REGISTRARS, **fields), months=6)
    )
    run.catch_up()
    staff.take(run, dice, "approve_nameservers", order, "nameservers_asked")
    run.catch_up()
    return order


# Offers and other marketplaces


@opening(theme=bargaining.MOVES)
def three_buyers_bargain(run, dice):
    bargaining.begin(run, dice)


@opening(Reason.NAME_OFF_SALE, Reason.SALE_CANCELLED, theme=rival.MOVES)
def the_rival_is_quicker_and_then_backs_out(run, dice):
    rival.list_there(run, name := listed(run, dice))
    buyers.pay_by_card(run, ordered(run, dice, name))
    rival.sell(run, name)
    rival.watch(run, dice)
    run.catch_up()
    rival.cancel_a_sale(run, dice)
    rival.watch(run, dice)


@opening(Reason.SALE_UNKNOWN, Reason.MARKETPLACE_FAILS, theme=rival.MOVES)
def the_rival_refuses_the_key(run, dice):
    rival.list_there(run, name := listed(run, dice))
    rival.trouble(run, dice, "revoked")
    released(run, dice, name)
    rival.watch(run, dice)


@opening(Reason.SOLD_TWICE, theme=rival.MOVES)
def the_rival_sells_a_name_that_has_left(run, dice):
    rival.list_there(run, name := listed(run, dice))
    rival.trouble(run, dice, "deaf")
    buyers.use_code(run, released(run, dice, name), "namesilo")
    after(run, MINUTES)
    rival.sell(run, name)
    rival.watch(run, dice)


@opening(Reason.DELIST, Reason.RELIST)
def a_name_that_staff_took_off_elsewhere_is_refunded(run, dice):
    rival.list_by_file(run, name := listed(run, dice))
    order = paid(run, dice, name)
    staff.dismiss(run, dice, "delist", name)
    staff.take(run, dice, "refund", order)


# The shop's host


@opening(Reason.JOB_FAILED, Reason.MAIL_REFUSED, theme=hosting.MOVES)
def the_mail_server_refuses(run, dice):
    hosting.refuse_mail(run, dice)
    paid(run, dice)
    send_case_digest()


@opening(Reason.SECRETS_UNREADABLE, theme=hosting.MOVES)
def the_key_is_lost(run, dice):
    order = sent(run, dice)
    hosting.lose_the_key(run, dice)
    buyers.see_code(run, dice, order)


@opening(Reason.RESTORED, Reason.UNKNOWN_ORDER, theme=hosting.MOVES)
def a_backup_is_restored(run, dice):
    dice.choice([paid, sent, released])(run, dice)
    hosting.restore_a_backup(run, dice)
