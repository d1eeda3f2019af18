"""What a load balancer asks. Neither answer depends on Redis or Stripe, as storing a webhook does not."""

from django.db import Error, connection
from django.http import HttpRequest, HttpResponse


def alive(request: HttpRequest) -> HttpResponse:
    return HttpResponse("ok\n", content_type="text/plain")


def ready(request: HttpRequest) -> HttpResponse:
    try:
        with connection.cursor() as cursor:
            cursor.execute("SHOW transaction_read_only")
            writable = cursor.fetchone() == ("off",)
    except Error:
        writable = False
    if writable:
        return alive(request)
    return HttpResponse("The database cannot be written.\n", content_type="text/plain", status=503)
