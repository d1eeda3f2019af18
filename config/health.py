"""What a load balancer asks. Neither answer depends on Redis or Stripe, as storing a webhook does not."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse

# Anybody can ask, so this leaves nothing behind, not even a dead row. On a full disk a row may still fit
# into some old page, but the temporary file of the last statement always needs new blocks.
_TRY_WRITING = """
    INSERT INTO payments_event SELECT * FROM payments_event WHERE false;
    SET LOCAL work_mem = '64kB';
    SELECT count(*) FROM generate_series(1, 4000)
"""


def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def ready(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute(_TRY_WRITING)
    except Error:
        return HttpResponse("The database cannot be written.\n", content_type="text/plain", status=503)
    return alive(request)
