from django.db import connection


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
