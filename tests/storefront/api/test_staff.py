from django.utils import timezone

from orders.cases import close_cases, open_case
from orders.reasons import Reason, Resolution
from tests.support.shop import PRICE


def test_a_payment_shows_its_deliveries_events_and_refunds(shop, stripe, staff):
    shop.paid_order("other.example")
    order = shop.order()
    paid = shop.pay(order)
    shop.deliver(paid, paid, paid)
    [row] = staff.results("payments/", order=order.number)
    assert row == row | {
        "payment_id": paid.payment_intent,
        "order": order.number,
        "amount_minor": PRICE,
        "currency": "EUR",
        "accepted": True,
        "refunded_minor": 0,
        "deliveries": 3,
        "events": 1,
        "anomalies": [],
    }

    shop.deliver(paid.with_new_id(), stripe.refund(paid.payment_intent, 500))
    [row] = staff.results("payments/", order=order.number.lower())
    assert (row["deliveries"], row["events"], row["refunded_minor"]) == (5, 3, 500)


def test_a_wrong_amount_is_a_payment_that_is_not_accepted_and_an_open_case(shop, staff):
    order = shop.paid_order(amount=100)
    shop.paid_order("other.example", amount=100)
    [payment] = staff.results("payments/", order=order.number)
    assert (payment["amount_minor"], payment["accepted"], payment["anomalies"]) == (
        100,
        False,
        ["not_accepted"],
    )
    [case] = staff.results("review-cases/", order=order.number)
    assert case == case | {
        "id": order.cases.get().pk,
        "order": order.number,
        "reason": "amount_mismatch",
        "open": True,
    }


def test_an_unknown_order_has_no_payments_or_cases(shop, staff):
    shop.paid_order(amount=100)
    assert staff.results("payments/", order="DS-0") == staff.results("review-cases/", order="DS-0") == []


def test_cases_are_paged_newest_first_and_filtered(staff):
    for subject in "abc":
        open_case(Reason.AUDIT, subject, evidence={})
    close_cases(Reason.AUDIT, "b", Resolution.RULE_HOLDS)

    def subjects(**query):
        return "".join(case["subject"] for case in staff.results("review-cases/", limit=1, **query))

    assert (subjects(), subjects(open="true"), subjects(open="false")) == ("cba", "ca", "b")
    assert (subjects(reason="audit"), subjects(reason="dispute")) == ("cba", "")


def test_payments_are_paged_newest_first_in_three_queries_a_page(shop, staff, django_assert_num_queries):
    numbers = [shop.paid_order(f"name{n}.example").number for n in range(3)]
    with django_assert_num_queries(2 * (3 + 1)):  # Each request also checks the settings.
        assert [row["order"] for row in staff.results("payments/", limit=2)] == numbers[::-1]


def test_the_reports_are_in_the_api(shop, staff):
    order = shop.paid_order()
    wrong = shop.paid_order("wrong.example", amount=1000)
    today = str(timezone.localdate())

    counts = staff.get("reports/counts/", end=today).json()
    assert counts["totals"] == {"deliveries": 2, "events": 2, "payments": 2, "purchases": 1, "exported": 0}
    assert (counts["abnormal_count"], [line["order"] for line in counts["abnormal"]]) == (1, [wrong.number])

    money = staff.get("reports/money/", payments=f"{order},pi_typo").json()
    assert money["unmatched"] == ["pi_typo"]
    [euros] = money["results"]
    assert (euros["sales_minor"], euros["fees_minor"], euros["net_minor"]) == (PRICE, 4380, PRICE - 4380)
    assert staff.get("reports/money/", end="2020-01-01").json()["results"] == []
