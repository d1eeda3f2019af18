from datetime import UTC, date, datetime, timedelta

from django.utils import timezone
from hypothesis import given
from hypothesis import strategies as st

from accounting.reports import charts
from accounting.reports.selection import Selection
from accounting.reports.takings import Ledger, Takings, ledgers
from payments import decisions
from payments.models import Payment
from tests.payments.leases import lease
from tests.support.shop import PRICE

FEE, DISPUTE_FEE = 4380, 1500


def totals(**choice):
    return {ledger.total.currency: ledger.total for ledger in ledgers(Selection.of(**choice))}


def test_each_currency_stands_by_itself(shop):
    shop.list("yen.example", price=10_000, currency="JPY")
    for name in ("yen.example", "one.example", "two.example"):
        shop.paid_order(name)
    assert totals() == {
        "EUR": Takings("EUR", purchases=2, sales_minor=2 * PRICE, fees_minor=2 * FEE),
        "JPY": Takings("JPY", purchases=1, sales_minor=10_000, fees_minor=320),
    }


def test_a_fee_stands_under_the_currency_in_which_it_was_charged(shop, stripe):
    paid = shop.pay(shop.order())
    stripe.rewrite(stripe.charge_of(paid.payment_intent)["balance_transaction"], currency="usd", fee=4800)
    shop.catch_up()
    assert {code: total.net_minor for code, total in totals().items()} == {"EUR": PRICE, "USD": -4800}


def test_a_fee_that_is_not_known_yet_is_not_taken_for_zero(shop, stripe):
    stripe.deliver(shop.pay(shop.order()))
    shop.drain("payments")
    assert totals() == {"EUR": Takings("EUR", purchases=1, sales_minor=PRICE, fees_unknown=1)}
    shop.drain()
    assert (totals()["EUR"].fees_unknown, totals()["EUR"].fees_minor) == (0, FEE)


def test_only_a_refund_that_succeeded_comes_off_the_net(shop, stripe):
    payment_id = shop.purchase(shop.paid_order()).payment_id
    stripe.refund(payment_id, 100)
    stripe.set_refund_status(stripe.refund(payment_id, 20).object_id, "failed")
    stripe.refund(payment_id, 3, status="pending")
    shop.catch_up()
    euros = totals()["EUR"]
    assert (euros.refunds_minor, euros.pending_refunds_minor) == (100, 3)
    assert (euros.sales_minor, euros.net_minor) == (PRICE, PRICE - FEE - 100)


def test_a_refunded_second_payment_is_no_sale_and_costs_only_its_fee(shop, stripe):
    order = shop.paid_order()
    second = stripe.pay(stripe.copy_session(shop.session(order)))
    shop.catch_up()
    stripe.refund(second.payment_intent)
    shop.catch_up()
    euros = totals()["EUR"]
    assert (euros.purchases, euros.sales_minor, euros.other_payments_minor) == (1, PRICE, PRICE)
    assert euros.net_minor == PRICE - 2 * FEE


def test_a_dispute_counts_while_its_money_is_withdrawn_and_its_fee_stays(shop, stripe):
    dispute = stripe.dispute(shop.purchase(shop.paid_order()).payment_id)
    shop.catch_up()
    assert (totals()["EUR"].disputes_minor, totals()["EUR"].net_minor) == (PRICE, -FEE - DISPUTE_FEE)
    stripe.set_dispute_status(dispute.object_id, "won")
    shop.catch_up()
    assert (totals()["EUR"].disputes_minor, totals()["EUR"].net_minor) == (0, PRICE - FEE - DISPUTE_FEE)


def test_a_refund_belongs_to_its_own_day_and_to_its_own_payment(shop, stripe):
    order, other = shop.paid_order(), shop.paid_order("other.example")
    shop.clock.shift(timedelta(days=2))
    stripe.refund(shop.purchase(order).payment_id, 100)
    shop.catch_up()
    today = timezone.localdate()
    assert totals(start=today) == {"EUR": Takings("EUR", refunds_minor=100)}
    assert totals(end=today - timedelta(days=1))["EUR"].refunds_minor == 0
    assert [totals(payments=one.number)["EUR"].refunds_minor for one in (order, other)] == [100, 0]


def test_a_sale_belongs_to_the_utc_day_of_its_charge_to_the_last_microsecond(shop):
    shop.paid_order()
    Payment.objects.update(charged_at=datetime(2026, 3, 1, 23, 59, 59, 999_999, UTC))
    assert totals(start=date(2026, 3, 1), end=date(2026, 3, 1))["EUR"].purchases == 1
    assert totals(start=date(2026, 3, 2), end=date.max) == totals(start=date.min, end=date(2026, 2, 28)) == {}


amounts = st.integers(0, 10**12)
day_takings = st.builds(Takings, st.just("EUR"), sales_minor=amounts, refunds_minor=amounts)


@given(st.dictionaries(st.dates(date(2024, 1, 1), date(2030, 1, 1)), day_takings, min_size=1, max_size=6))
def test_every_column_of_the_chart_stays_inside_it(days):
    chart = charts.timeline(Ledger(Takings("EUR"), days), Selection())
    assert 0 < len(chart.columns) <= len(days)
    for column in chart.columns:
        assert 0 <= float(column.x[:-1]) <= 100 - float(chart.column_width[:-1])
        assert column.in_y >= charts.TOP - 1
        assert chart.zero_y + column.out_height <= charts.TOP + charts.HEIGHT + 1


def test_money_that_stripe_does_not_show_is_not_counted(shop, stripe):
    order = shop.order()
    stripe.forget((paid := shop.pay(order)).payment_intent)
    shop.deliver(paid)
    assert totals()["EUR"].in_minor == 0
    decisions.call_off(shop.decision(order, "stripe_disagrees"))
    assert totals() == {"EUR": Takings("EUR")}


def test_a_lease_is_one_purchase_whose_instalments_count_as_they_are_paid(shop):
    lease(shop, paid=2)
    assert (totals()["EUR"].purchases, totals()["EUR"].sales_minor) == (1, 2 * PRICE // 3)
