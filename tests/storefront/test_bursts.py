"""Public answers that are given more than once. These tests commit, since nothing is shared otherwise."""

import pytest
from django.db import connection, transaction
from django.http import HttpResponse
from django.middleware.csrf import get_token
from django.test import Client
from django.utils import timezone

from catalog.models import Domain
from storefront.bursts import shared_page
from tests.support.shop import NAME

pytestmark = pytest.mark.django_db(transaction=True)

PAGE, API = f"/names/{NAME}/", "/api/v1/domains/"
PUBLIC = ["/", "/?page=1", "/categories/Sea/", PAGE, API]


@pytest.fixture(autouse=True)
def one_second(shop, time_machine):
    shop.list(price=123_400, categories=["Sea"])
    time_machine.move_to(timezone.now(), tick=False)


def is_drawn(path):
    statements = []

    def note(execute, statement, *rest):
        statements.append(statement)
        return execute(statement, *rest)

    with connection.execute_wrapper(note):
        assert Client().get(path).status_code == 200
    return any("catalog_domain" in statement for statement in statements)


def until_shared(path):
    # Any commit in the whole server, such as autovacuum's, has the page drawn again.
    assert not all(is_drawn(path) for _ in range(200))


def test_a_shared_answer_shows_a_new_price_at_once():
    for price, path in enumerate(PUBLIC, start=771):
        until_shared(path)
        Domain.objects.update(price_minor=price * 100)
        assert str(price) in Client().get(path).text


def test_a_transaction_sees_its_own_change_and_nobody_sees_it_once_undone():
    until_shared(PAGE)
    with transaction.atomic():
        Domain.objects.update(description="Never committed")
        assert "Never committed" in Client().get(PAGE).text
        transaction.set_rollback(True)
    assert "Never committed" not in Client().get(PAGE).text


def test_an_answer_is_shared_within_one_second_only(time_machine):
    until_shared(PAGE)
    time_machine.shift(1)
    assert is_drawn(PAGE)


def test_each_language_and_each_signed_in_person_gets_their_own_page(shop, client):
    client.force_login(shop.staff())
    assert "Sign out" in client.get(PAGE).text
    assert "Sign out" not in Client().get(PAGE).text
    until_shared(PAGE)
    assert "Sign out" in client.get(PAGE).text
    assert '<html lang="de">' in Client().get(PAGE, headers={"Accept-Language": "de"}).text


def test_a_page_with_a_form_is_never_shared(rf):
    view = shared_page(lambda request: HttpResponse(get_token(request)))
    assert len({view(rf.get("/")).content for _ in range(20)}) == 20


def test_a_shared_list_counts_against_the_rate_limit(settings):
    settings.API_RATE = "3/min"
    client = Client(REMOTE_ADDR="192.0.2.77")
    assert [client.get(API).status_code for _ in range(4)] == [200, 200, 200, 429]
