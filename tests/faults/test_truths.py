import pytest

from orders.models import ReviewCase
from orders.reasons import Reason
from tests.faults.outside import Outside
from tests.faults.truths import is_true


@pytest.mark.parametrize("is_on_the_order", [True, False])
def test_where_nothing_is_wrong_no_reason_is_true(shop, is_on_the_order):
    """`test_judge.py` does the same for cases about a payment."""
    order, outside = shop.paid_order(), Outside(shop.sandbox)
    about = {"subject": order.number, "order": order if is_on_the_order else None}
    cases = [ReviewCase(reason=reason, evidence={"name": order.domain_name}, **about) for reason in Reason]
    assert [case.reason for case in cases if is_true(case, outside)] == []
