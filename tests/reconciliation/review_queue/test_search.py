from datetime import timedelta
from functools import partial

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from orders.models import Order, ReviewCase
from payments.models import Payment
from reconciliation.admin.lists import url_of
from reconciliation.admin.search import search
from tests.reconciliation.review_queue import situations
from tests.reconciliation.review_queue.desk import ORDERS, PAYMENTS, QUEUE, open_case


def queries_of(read):
    with CaptureQueriesContext(connection) as queries:
        read()
    return [query["sql"] for query in queries]


def order_with_everything(shop):
    """Gives the order, and each thing that somebody could quote about it."""
    shop.list("faß.example")
    order = shop.order("xn--fa-hia.example", "someone@example.com")
    paid = shop.pay(order, review=True)
    later = [
        shop.stripe.warn_of_fraud(paid.payment_intent),
        shop.stripe.refund(paid.payment_intent, 100),
        shop.stripe.dispute(paid.payment_intent, 200),
    ]
    shop.catch_up()
    payment = shop.purchase(order)
    return order, [
        order.number,
        f" {order.number.lower().replace('-', '')} ",
        "Faß.example",
        "xn--fa-hia.example",
        "Someone@Example.com",
        payment.payment_id,
        payment.session_id,
        payment.charge_id,
        payment.review_id,
        paid.id,
        *(event.id for event in later),
        *(event.object_id for event in later),
    ]


def test_an_order_its_payment_and_its_cases_are_found_by_anything_that_names_them(shop, desk):
    shop.paid_order(three_d_secure=False)
    order, quotes = order_with_everything(shop)
    for quote in quotes:
        matches = search(quote)
        assert list(Order.objects.filter(matches.orders)) == [order], quote
        assert list(Payment.objects.filter(matches.payments)) == [shop.purchase(order)], quote
        assert set(ReviewCase.objects.filter(matches.cases)) == set(order.cases.all()), quote
    assert desk.listed(ORDERS, q="faß.example") == [order]
    assert desk.listed(PAYMENTS, q="faß.example") == [shop.purchase(order)]
    assert set(desk.listed(QUEUE, q="faß.example")) == set(order.cases.all())


def test_every_search_can_be_answered_from_indexes(shop):
    _, quotes = order_with_everything(shop)

    def search_everything():
        for matches in map(search, quotes):
            list(Order.objects.filter(matches.orders))
            list(Payment.objects.filter(matches.payments))
            list(ReviewCase.objects.filter(matches.cases))

    with transaction.atomic(), connection.cursor() as cursor:
        cursor.execute("SET LOCAL enable_seqscan = off")
        for sql in set(queries_of(search_everything)):
            cursor.execute(f"EXPLAIN {sql}")
            assert "Seq Scan" not in str(cursor.fetchall()), sql


def test_an_unpaid_order_is_found_by_its_session_and_by_the_event_of_its_expiry(shop, stripe, desk):
    order = shop.order()
    expiry = stripe.expire(shop.session(order))
    shop.deliver(expiry)
    assert desk.listed(ORDERS, q=expiry.id) == desk.listed(ORDERS, q=expiry.object_id) == [order]
    assert "No payment is recorded" in desk.read(order)


def test_a_payment_without_an_order_is_found_and_shown(shop, desk, settings):
    situations.arrange(shop, "an_orphan_is_kept", settings)
    payment = Payment.objects.get()
    assert desk.listed(PAYMENTS, show="no_order") == desk.listed(PAYMENTS, q=payment.domain_name) == [payment]
    assert desk.listed(QUEUE, q=payment.session_id) == [open_case("unknown_order")]
    assert desk.offered(payment) == ["refund"]


def test_part_of_an_address_a_name_or_a_registrar_is_enough(shop, desk):
    harbor = shop.paid_order("harbor.example", "olena@acme.example", three_d_secure=False)
    other = shop.paid_order("xn--bcher-kva.example")
    shop.send_to(other, "porkbun")
    for part, found, missed in [
        ("ACME", harbor, other),
        ("olena@", harbor, other),
        ("arbo", harbor, other),
        ("büch", other, harbor),
        ("porkb", other, harbor),
    ]:
        for page in (ORDERS, PAYMENTS):
            text = desk.read(page, q=part)
            assert found.number in text and missed.number not in text, part
    assert "harbor.example" in desk.read(QUEUE, q="acme")


def test_nonsense_finds_nothing_and_breaks_nothing(shop, desk):
    shop.paid_order(three_d_secure=False)
    for nonsense in ("fass.example", "..", "%", "pi_'; --", "@", "x" * 3000):
        assert "Nothing matches" in desk.read(QUEUE, q=nonsense), nonsense
    assert "Nothing matches" in desk.read(QUEUE, urgency="9" * 30, reason="none")
    assert desk.client.get(ORDERS, {"buyer__password__startswith": "a"}).status_code == 400
    assert desk.client.get(f"{QUEUE}{'9' * 30}/").status_code == 404


def test_the_queue_is_ordered_by_urgency_and_filtered(shop, stripe, desk):
    assert "Nothing needs review." in desk.read(QUEUE)
    situations.money.copy_is_paid(shop, shop.paid_order("one.example"))
    shop.paid_order("two.example", three_d_secure=False)
    shop.clock.shift(timedelta(days=4))
    shop.deliver(stripe.dispute(shop.purchase(shop.paid_order("three.example")).payment_id))
    urgent, high, normal = map(open_case, ["dispute", "release_approval", "second_payment"])

    assert desk.listed(QUEUE) == [urgent, high, normal]
    following = [desk.client.get(url_of(case)).context["next_case"] for case in (urgent, high, normal)]
    assert following == [high, normal, urgent]
    assert desk.listed(QUEUE, show="overdue") == [high, normal]
    assert desk.listed(QUEUE, urgency="urgent") == desk.listed(QUEUE, reason="dispute") == [urgent]
    desk.do(high, "approve")
    assert (desk.listed(QUEUE), desk.listed(QUEUE, show="closed")) == ([urgent, normal], [high])
    assert desk.listed(QUEUE, q="two.example") == [high]


def test_pages_take_as_many_queries_with_many_records_as_with_few(shop, desk):
    def add(number):
        order = shop.paid_order(f"name{number}.example", f"buyer{number}@example.com", three_d_secure=False)
        order.cases.update(assignee=desk.user)
        return order

    def add_payment_with_refund_and_note():
        situations.money.copy_is_paid(shop, order)
        shop.catch_up()
        shop.refund(order.payments.latest("pk"), 100)
        shop.catch_up()
        order.cases.update(assignee=desk.user)
        desk.do(case, "note")

    def counts():
        pages = ("/admin/", QUEUE, ORDERS, PAYMENTS, case, order, shop.purchase(order))
        return [len(queries_of(partial(desk.read, page))) for page in pages]

    order = add(0)
    case = open_case("release_approval")
    add_payment_with_refund_and_note()
    counts()  # Fills the caches of content types.
    few = counts()
    for number in range(1, 4):
        add(number)
        add_payment_with_refund_and_note()
    assert counts() == few
