import pytest
from django.db import Error, connection
from django.test.utils import CaptureQueriesContext

from seller.settings import settings_for_display, shop_settings
from tests.seller.choices import choose

pytestmark = pytest.mark.django_db


def test_the_environment_gives_the_values_until_the_settings_are_saved(settings):
    settings.SHOP_NAME, settings.SHOP_LEGAL_DETAILS = "Harbor Names", "Harbor Ltd"
    assert shop_settings().name == "Harbor Names"
    choose(headline="Good names")
    settings.SHOP_NAME = "Something else"
    assert (shop_settings().name, shop_settings().legal_details) == ("Harbor Names", "Harbor Ltd")


def test_a_change_that_this_process_did_not_make_shows_in_the_next_request(client):
    choose(accent="#003366")
    assert "#003366" in client.get("/theme.css").text
    with connection.cursor() as cursor:
        cursor.execute("UPDATE seller_shopsettings SET accent = '#660033'")
    assert "#660033" in client.get("/theme.css").text


def test_unchanged_settings_are_not_fetched_again():
    choose(name="Harbor Names")
    first = shop_settings()
    with CaptureQueriesContext(connection) as queries:
        assert shop_settings() is first
    assert len(queries) == 1


def test_a_page_asks_once_however_often_it_reads_them(client):
    choose(name="Harbor Names")
    shop_settings()
    statements = []
    with connection.execute_wrapper(lambda run, sql, *rest: statements.append(sql) or run(sql, *rest)):
        assert "Harbor Names" in client.get("/terms/").text
    assert sum("seller_shopsettings" in statement for statement in statements) == 1


def test_an_error_page_has_the_last_known_settings_but_a_sale_never_rests_on_them():
    choose(name="Harbor Names")
    shop_settings()
    connection.connection.close()
    assert settings_for_display().name == "Harbor Names"
    with pytest.raises(Error):
        shop_settings()
