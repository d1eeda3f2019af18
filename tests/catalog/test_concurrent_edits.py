"""An edit form saves only over the values that it showed."""

import pytest
from django.contrib.auth.models import Group

from catalog.models import DiscountCode, Domain
from tests.catalog.files import listed
from tests.catalog.test_admin import DISCOUNTS, DOMAINS, act, confirmation
from tests.support.forms import form_on
from tests.support.threads import at_once


def edit_form(client, row, address=DOMAINS):
    return form_on(client.get(f"{address}{row.pk}/change/"), "seen")


def stored(*fields):
    return Domain.objects.values_list(*fields).get()


def test_an_old_form_does_not_put_a_name_on_sale_at_its_old_price_and_loses_no_text(admin_client):
    old = edit_form(admin_client, listed())
    act(admin_client, "reprice", price="9000", currency="USD")
    act(admin_client, "unlist")

    refused = old.send(description="A new description.")
    assert "Nothing was saved" in refused.text and "Your form had: 2400.00" in refused.text
    assert stored("price_minor", "currency", "status", "description") == (900_000, "USD", "unlisted", "")

    form_on(refused, "seen").send()
    assert stored("price_minor", "currency", "status", "description") == (
        900_000,
        "USD",
        "unlisted",
        "A new description.",
    )


@pytest.mark.parametrize("change", [{"expires_on": "2031-05-06"}, {"price_minor": None, "currency": ""}])
def test_an_old_form_does_not_wipe_what_was_written_meanwhile(admin_client, change):
    old = edit_form(admin_client, listed())
    Domain.objects.update(**change)
    before = stored(*change)
    form_on(old.send(description="New."), "seen").send()
    assert stored(*change, "description") == (*before, "New.")


def test_an_old_form_does_not_revive_an_ended_code(admin_client):
    old = edit_form(admin_client, DiscountCode.objects.create(code="TEN", percent_off=10), DISCOUNTS)
    DiscountCode.objects.update(active=False)
    form_on(old.send(max_uses="5"), "seen").send()
    assert DiscountCode.objects.values_list("active", "max_uses").get() == (False, 5)


def test_an_old_form_does_not_give_a_group_back_its_rights(admin_client):
    group = Group.objects.create(name="Trainees")
    group.permissions.set(Group.objects.get(name="Finance").permissions.all())
    try:
        old = edit_form(admin_client, group, "/admin/auth/group/")
        group.permissions.clear()
        assert "Nothing was saved" in old.send().text
        assert not group.permissions.exists()
    finally:
        group.delete()


def test_of_two_forms_saved_at_once_one_is_saved(admin_client):
    domain = listed()
    one, other = edit_form(admin_client, domain), edit_form(admin_client, domain)
    answers = at_once(lambda: one.send(False, price="1"), lambda: other.send(False, price="2"))
    assert sorted(answer.status_code for answer in answers) == [200, 302]
    assert domain.changes.count() == 1


def test_a_double_click_on_save_is_answered_as_saved(admin_client):
    form = edit_form(admin_client, listed())
    assert ["was changed successfully" in form.send(price="99").text for _ in range(2)] == [True, True]


@pytest.mark.parametrize("meanwhile", [lambda shop: shop.set_status("unlisted"), lambda shop: shop.order()])
def test_a_bulk_action_is_refused_if_a_status_or_an_order_came_meanwhile(admin_client, shop, meanwhile):
    shop.list()
    confirmed = confirmation(admin_client, "mark_sold")
    meanwhile(shop)
    assert "changed after you saw them" in admin_client.post(DOMAINS, confirmed, follow=True).text
    assert stored("status") != ("sold",)


def test_a_form_from_before_the_payment_stops_the_sale_only_once_that_is_confirmed(admin_client, shop):
    old = edit_form(admin_client, shop.list())
    shop.paid_order()
    refused = old.send(status="sold")
    assert "A buyer has paid for this name here" in refused.text and stored("status") == ("listed",)

    form = form_on(refused, "seen")
    at_once(*[lambda: form.send(False, stop_sale="on")] * 2)
    shop.catch_up()
    assert (Domain.objects.get().changes.count(), shop.reasons()) == (1, ["name_gone"])
