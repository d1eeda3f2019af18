import pytest
from django.db import OperationalError, connection
from django.test import Client


def test_the_shop_is_ready_while_the_database_takes_writes(db, client):
    assert client.get("/healthz").status_code == 200
    assert client.get("/readyz").status_code == 200


def test_a_read_only_database_is_alive_but_not_ready(db, client):
    with connection.cursor() as cursor:
        cursor.execute("SET default_transaction_read_only = on")
    try:
        assert client.get("/healthz").status_code == 200
        assert client.get("/readyz").status_code == 503
    finally:
        connection.close()


def test_a_database_that_cannot_get_new_disk_blocks_is_not_ready(db, client):
    with connection.cursor() as cursor:
        cursor.execute("SET temp_file_limit = 0")
    try:
        assert client.get("/readyz").status_code == 503
    finally:
        connection.close()


@pytest.fixture
def no_connection_left(db, settings):
    """The shop's role is a superuser here, whom no limit binds. So it connects as one that is bound."""
    with connection.cursor() as cursor:
        cursor.execute("CREATE ROLE crowded_out LOGIN CONNECTION LIMIT 0")
    usual, connection.settings_dict["USER"] = connection.settings_dict["USER"], "crowded_out"
    connection.close()
    yield
    connection.settings_dict["USER"] = usual
    with connection.cursor() as cursor:
        cursor.execute("DROP ROLE crowded_out")


@pytest.mark.parametrize(
    "path", ["/", "/names/harbor.example/", "/orders/", "/admin/", "/sitemap.xml", "/api/v1/domains/"]
)
def test_with_no_connection_left_every_page_says_that_it_will_pass(no_connection_left, settings, path):
    with pytest.raises(OperationalError, match="too many connections"):
        connection.ensure_connection()
    visitor = Client(raise_request_exception=False)
    visitor.cookies[settings.SESSION_COOKIE_NAME] = "a" * 32
    page = visitor.get(path)
    assert (page.status_code, "briefly unavailable" in page.text) == (503, True)
    assert visitor.get("/readyz").status_code == 503
