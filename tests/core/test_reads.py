"""The prepared reads give what the ORM gives."""

from django.forms import model_to_dict

from core import reads
from fulfillment.buyer_status.progress import order_with_progress, progress_of, with_progress
from orders.models import Order
from payments.balance import PaymentBalance


def loaded(order):
    balances = [PaymentBalance.of(payment) for payment in order.payments.all()]
    rows = order.domain, getattr(order, "transfer", None), list(order.attempts.all()), list(order.cases.all())
    return model_to_dict(order), rows, balances, order.releases_paused


def test_one_order_is_loaded_with_all_that_a_list_of_them_has(shop, stripe, django_assert_num_queries):
    unpaid, troubled = shop.order("unpaid.example"), shop.paid_order(three_d_secure=False)
    shop.refund(shop.purchase(troubled), 10_00)
    shop.catch_up()
    stripe.dispute(shop.purchase(troubled).payment_id, 20_00)
    sold = shop.finish_by_code(shop.paid_order("sold.example"))
    for order in (unpaid, troubled, sold):
        ours, theirs = order_with_progress(order.pk), with_progress(Order.objects.all()).get(pk=order.pk)
        with django_assert_num_queries(0):
            assert loaded(ours) == loaded(theirs)
        assert progress_of(ours) == progress_of(theirs)


def test_related_rows_come_in_their_models_order_and_know_their_owner(shop, django_assert_num_queries):
    shop.list(max_lease_months=3)
    order = shop.seal(months=3)
    instalments = reads.related(order, "instalments")
    with django_assert_num_queries(0):
        assert [(each.number, each.order) for each in instalments] == [(1, order), (2, order), (3, order)]
