import pytest
from django.template import RequestContext, Template

from orders.people import user_for
from reconciliation.first_steps import steps_left
from tests.seller.choices import choose


@pytest.fixture(autouse=True)
def outside_the_demo(shop, settings):
    settings.STRIPE_API_BASE += "/"


def titles():
    return [step.title for step in steps_left()]


def test_each_step_goes_when_it_is_done(shop, settings):
    doings = {
        "Name your shop": lambda: choose(name="Harbor Names"),
        "Give your contact address": lambda: choose(email="sales@harbor.example"),
        "Say who the seller is": lambda: choose(legal_details="Harbor Ltd"),
        "List a name for sale": shop.list,
        "Let Stripe announce payments": shop.paid_order,
        "Connect a mail server": lambda: setattr(
            settings, "EMAIL_BACKEND", "django.core.mail.backends.smtp.EmailBackend"
        ),
    }
    left = {*doings, "Go live"}
    for title, do in doings.items():
        assert set(titles()) == left
        do()
        left.remove(title)
    assert titles() == ["Go live"]


def test_each_step_leads_to_its_place(shop, client):
    client.force_login(shop.staff())
    for step in steps_left():
        page, _, part = step.url.partition("#")
        assert f'id="{part or "content"}"' in client.get(page).text


def test_only_an_owner_is_shown_them(shop, rf):
    def shown_to(user):
        request = rf.get("/admin/")
        request.user = user
        return Template("{% load first_steps %}{% first_steps %}").render(RequestContext(request))

    assert "7 steps left" in shown_to(shop.staff())
    assert shown_to(user_for("support@example.com")).strip() == ""
