"""What a load balancer asks. Neither answer depends on Redis or Stripe, as storing a webhook does not."""

from django.db import Error, connection, transaction
from django.http import HttpRequest, HttpResponse

from payments.models import Event


def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def ready(request: HttpRequest) -> HttpResponse:
    try:
        _try_writing()
    except Error:
        return HttpResponse("The database cannot be written.\n", content_type="text/plain", status=503)
    return alive(request)


@transaction.atomic
def _try_writing() -> None:
    """Anybody can ask, so this leaves nothing behind, not even a dead row."""
    events = Event._meta.db_table
    with connection.cursor() as cursor:
        cursor.execute(f"INSERT INTO {events} SELECT * FROM {events} WHERE false")  # noqa: S608
        # On a full disk a row may still fit into some old page. A temporary file always needs new blocks.
        cursor.execute("SET LOCAL work_mem = '64kB'; SELECT count(*) FROM generate_series(1, 4000)")
