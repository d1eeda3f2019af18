"""Each payout is explained, or is a case."""

from datetime import timedelta

import pytest
from django.contrib.auth.models import Permission
from django.utils import timezone

from accounting.payouts import mirror
from accounting.payouts.models import BalanceTransaction, MirrorStatus, Payout
from accounting.payouts.statement import Statement
from config.doctor import account
from core.money import Money
from orders.models import ReviewCase
from payments.models import Refund
from payments.stripe import gateway
from reconciliation import health
from reconciliation.models import Run
from tests.accounting.books import a_minute_later, pay_out, sweep


@pytest.fixture(autouse=True)
def _euro_account(stripe):
    stripe.settle_in("eur")


def page_of(client, payout):
    return client.get(f"/admin/accounting/payout/{payout.pk}/").text


def parts_of(payout):
    return {part.kind: part.net.minor for part in Statement.of(payout).subtotals()}


def busy_week(shop):
    stripe = shop.stripe
    stripe.settle_in("eur", usd=0.9)
    shop.list("dollars.example", price=1000_00, currency="USD")
    converted, refunded, disputed = (shop.paid_order(f"{n}.example") for n in ("dollars", "back", "fought"))
    stripe.refund(shop.purchase(refunded).payment_id, 100_00)
    stripe.dispute(shop.purchase(disputed).payment_id, 200_00)
    stripe.bill_fee(7_00)
    stripe.foreign_charge(100_00, "eur")
    shop.catch_up()
    return converted, refunded, disputed


def test_every_line_of_a_mixed_payout_is_assigned_and_they_add_up(shop, admin_client):
    orders = busy_week(shop)
    payout = pay_out(shop)
    assert parts_of(payout) == {
        "charge": 900_00 - 26_37 + 2 * (1500_00 - 43_80),
        "refund": -100_00,
        "dispute": -215_00,
        "fee": -7_00,
        "foreign": 96_80,
    }
    assert (sum(parts_of(payout).values()), payout.outcome) == (payout.amount_minor, "explained")
    page = page_of(admin_client, payout)
    assert all(order.number in page for order in orders) and "converted from $1,000.00" in page
    assert str(payout.amount) in admin_client.get("/admin/accounting/payout/", {"q": payout.payout_id}).text


def test_a_payout_that_is_not_the_sum_of_its_lines_is_a_case(shop, stripe, admin_client):
    shop.paid_order()
    stripe.payouts[stripe.pay_out().object_id]["amount"] += 5_00
    shop.catch_up()
    case = ReviewCase.objects.get(reason="payout_unexplained")
    assert case.evidence["difference"] == {"minor": -5_00, "currency": "EUR"}
    assert "differ from that by" in page_of(admin_client, Payout.objects.get())


def test_the_sweep_finds_a_payout_that_no_event_announced(shop, stripe):
    stripe.settle_in("eur")
    shop.paid_order()
    stripe.makes_events = False
    stripe.pay_out()
    sweep()
    assert list(Payout.objects.values_list("status", "outcome")) == [("paid", "explained")]
    stripe.set_payout_status(Payout.objects.get().payout_id, "failed")
    sweep()
    assert Payout.objects.get().status == "failed"


def test_a_line_that_our_records_lack_is_a_case_once_its_event_is_overdue_and_until_the_sweep(shop, stripe):
    payment = shop.purchase(shop.paid_order())
    stripe.makes_events = False
    refund_id = stripe.refund(payment.payment_id, 100_00).object_id
    stripe.makes_events = True
    payout = pay_out(shop, status="pending")
    assert (payout.outcome, shop.reasons()) == ("waiting", [])
    shop.clock.shift(timedelta(hours=1))
    stripe.set_payout_status(payout.payout_id, "paid")
    shop.catch_up()
    assert refund_id in str(ReviewCase.objects.open().get(reason="payout_unexplained").evidence)
    sweep()
    assert Refund.objects.get().pk == refund_id and "payout_unexplained" not in shop.reasons()


def test_a_payout_that_added_up_is_checked_again_when_a_row_from_before_it_appears_late(shop, stripe):
    stripe.foreign_charge(100_00, "eur")
    assert pay_out(shop, amount=90_00).outcome == "explained"
    shop.clock.shift(timedelta(minutes=-1.5))
    stripe.bill_fee(20_00)
    shop.clock.shift(timedelta(hours=1))
    sweep()
    assert (Payout.objects.get().outcome, shop.reasons()) == (
        "unexplained",
        ["payout_unexplained"],
    )


def test_a_paid_payout_fails_and_the_next_one_takes_its_money(shop, stripe, admin_client):
    shop.paid_order()
    first = pay_out(shop)
    stripe.set_payout_status(first.payout_id, "failed")
    second = pay_out(shop)
    assert "did not reach your bank (account closed)" in page_of(admin_client, first)
    assert (parts_of(second), second.outcome) == ({"payout_reversal": first.amount_minor}, "explained")


def test_manual_payouts_are_explained_by_a_running_balance(shop, admin_client):
    shop.paid_order()
    first = pay_out(shop, amount=1000_00)
    order = shop.paid_order("second.example")
    second = pay_out(shop, amount=1500_00)
    balances = [(s.opening.minor, s.left.minor) for s in map(Statement.of, (first, second))]
    assert balances == [(0, 456_20), (456_20, 412_40)] and shop.stripe.balance == {"eur": 412_40}
    assert (second.outcome, parts_of(second)) == ("explained", {"charge": 1456_20})
    assert order.number in page_of(admin_client, second) and order.number not in page_of(admin_client, first)


def test_a_manual_payout_of_more_than_the_balance_is_a_case(shop, stripe):
    stripe.foreign_charge(100_00, "eur")
    stripe.pay_out(amount=90_00)
    next(iter(stripe.balance_transactions.values()))["amount"] = 50_00
    shop.catch_up()
    assert Statement.of(Payout.objects.get()).left == Money(-43_20, "EUR")
    assert shop.reasons() == ["payout_unexplained"]


def test_a_payout_waits_without_a_case_until_stripe_has_reconciled_it(shop, stripe, admin_client):
    shop.paid_order()
    payout = pay_out(shop, reconciled=False)
    assert (payout.outcome, shop.reasons()) == ("waiting", [])
    assert "Stripe has not said yet" in page_of(admin_client, payout)
    stripe.reconcile_payout(payout.payout_id)
    shop.catch_up()
    assert Payout.objects.get().outcome == "explained"


def test_an_earlier_answer_does_not_bring_a_failed_payout_back(shop, stripe):
    shop.paid_order()
    payout = pay_out(shop)
    stale = gateway.read_payout(payout.payout_id)
    stripe.set_payout_status(payout.payout_id, "failed")
    shop.catch_up()
    mirror.store_payouts([stale], payout.read_at)
    assert Payout.objects.get().status == "failed"


def test_a_long_history_is_read_once_and_goes_on_where_it_was_stopped(shop, stripe, monkeypatch):
    monkeypatch.setattr(gateway, "PAGE_SIZE", 1)
    for _ in range(11):
        stripe.foreign_charge(10_00, "eur")
    stripe.makes_events = False
    stripe.pay_out()
    shop.clock.shift(timedelta(days=3))
    assert mirror.advance(timezone.now()) and BalanceTransaction.objects.count() == 10
    stripe.key_revoked = True
    assert not mirror.advance(timezone.now())
    stripe.key_revoked, stripe.reads = False, 0
    while mirror.advance(MirrorStatus.current().began_at or MirrorStatus.current().complete_until):
        pass
    assert (stripe.reads, BalanceTransaction.objects.count()) == (2, 12)
    sweep()
    assert (Payout.objects.get().outcome, Payout.objects.get().lines.count()) == ("explained", 12)
    a_minute_later(shop)
    stripe.reads, now = 0, timezone.now()
    while mirror.advance(now):
        pass
    assert stripe.reads == 1


@pytest.mark.parametrize("permission", ["payout:read", "balance_transaction:read"])
def test_a_key_that_may_not_read_them_stops_nothing_else_and_staff_are_told(shop, stripe, permission):
    stripe.withheld = {permission}
    order = shop.paid_order()
    stripe.pay_out()
    shop.catch_up()
    sweep()
    assert (shop.state(order), Run.objects.get().outcome) == ("awaiting_fulfillment", "clean")
    (alert,) = (alert for alert in health.alerts() if alert.key == "payouts_denied")
    *_, finding = account.permissions()
    assert all(f"{permission.partition(':')[0]} objects" in text for text in (alert.advice, finding.found))
    stripe.withheld = set()
    sweep()
    assert (Payout.objects.get().outcome, MirrorStatus.current().denial) == ("explained", "")


def test_payouts_and_the_ledger_are_for_those_who_may_see_reports(shop, client, django_user_model):
    shop.paid_order()
    payouts, ledger = f"/admin/accounting/payout/{pay_out(shop).pk}/", "/admin/accounting/closedmonth/"
    pages = (payouts, ledger, f"{ledger}ledger-2020-01.csv")
    clerk = django_user_model.objects.create_user("clerk", is_staff=True)
    client.force_login(clerk)
    for right, answers in {
        "view_domain": [403] * 3,
        "view_report": [200, 403, 403],
        "view_order": [200] * 3,
    }.items():
        clerk.user_permissions.add(Permission.objects.get(codename=right))
        assert [client.get(page).status_code for page in pages] == answers
