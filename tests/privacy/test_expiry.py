from datetime import timedelta

from django.contrib.auth.models import User

from config.housekeeping import tidy_up
from orders.people import user_for
from storefront.models import ApiToken, Enquiry
from tests.privacy.stories import EMAIL, TRACES, abandon, enquire, her_browser
from tests.privacy.traces import tables_with
from tests.seller.choices import choose


def test_nothing_expires_until_the_seller_chooses_a_period(shop):
    order = abandon(shop, her_browser())
    enquire(shop)
    shop.clock.shift(timedelta(days=4000))
    tidy_up()
    assert (shop.fresh(order).buyer_email, Enquiry.objects.count()) == (EMAIL, 1)


def test_unpaid_orders_enquiries_and_their_idle_account_expire_after_the_period(shop):
    choose(forget_after_days=60)
    order = abandon(shop, her_browser())
    enquire(shop)
    shop.clock.shift(timedelta(days=59))
    tidy_up()
    assert (shop.fresh(order).buyer_email, Enquiry.objects.count()) == (EMAIL, 1)
    shop.clock.shift(timedelta(days=2))
    tidy_up()
    assert tables_with(*TRACES) == set()


def test_buyers_who_paid_and_accounts_in_use_do_not_expire(shop):
    choose(forget_after_days=30)
    sale = shop.finish_by_code(shop.paid_order())
    mismatch = shop.paid_order("short.example", "short@example.com", amount=100)
    ApiToken.issue(user_for("program@example.com"))
    User.objects.filter(pk=user_for("banned@example.com").pk).update(is_active=False)
    shop.staff()
    shop.clock.shift(timedelta(days=400))
    her_browser()
    tidy_up()
    assert shop.fresh(sale).buyer_email and shop.fresh(mismatch).buyer_email
    kept = {f"{name}@example.com" for name in ("buyer", "short", "program", "banned", "staff")} | {EMAIL}
    assert kept <= set(User.objects.values_list("email", flat=True))
