"""A whole Django project for dj-stripe and for the floor. It runs in the peer's virtual environment.

It has no middleware, no request log and no connection health check, so only the peer's own work counts.
"""

import json
import os
from uuid import UUID

import stripe
from django.apps import apps
from django.conf import settings
from django.core.management import call_command
from django.core.wsgi import get_wsgi_application
from django.db import connection
from django.http import HttpResponse
from django.urls import include, path

KEY, SECRET = os.environ["STRIPE_SECRET_KEY"], os.environ["STRIPE_WEBHOOK_SECRET"]


def do_nothing(trigger, api_key):
    pass


settings.configure(
    SECRET_KEY="benchmark",
    ALLOWED_HOSTS=["127.0.0.1"],
    ROOT_URLCONF=__name__,
    INSTALLED_APPS=["django.contrib.contenttypes", "django.contrib.auth", "djstripe"],
    DATABASES={
        "default": {
            "ENGINE": "django.db.backends.postgresql",
            "NAME": os.environ["PGDATABASE"],
            "CONN_MAX_AGE": None,
        }
    },
    # Tables made straight from the models: replaying the migrations takes a minute.
    MIGRATION_MODULES=dict.fromkeys(["contenttypes", "auth", "djstripe"]),
    STRIPE_TEST_SECRET_KEY=KEY,
    STRIPE_API_HOST=os.environ["STRIPE_API_BASE"],
    DJSTRIPE_FOREIGN_KEY_TO_FIELD="id",
    DJSTRIPE_WEBHOOK_EVENT_CALLBACK=do_nothing if os.environ.get("STORE_ONLY") else None,
)
application = get_wsgi_application()


def floor(request):
    body = request.body.decode()
    stripe.WebhookSignature.verify_header(body, request.META["HTTP_STRIPE_SIGNATURE"], SECRET, 300)
    with connection.cursor() as cursor:
        cursor.execute(
            "INSERT INTO floor VALUES (%s, %s) ON CONFLICT DO NOTHING", [json.loads(body)["id"], body]
        )
    return HttpResponse("stored")


urlpatterns = [
    path("stripe/", include("djstripe.urls", namespace="djstripe")),
    path("floor/", floor),
    path("healthz", lambda request: HttpResponse()),
]

if __name__ == "__main__":
    call_command("migrate", run_syncdb=True, verbosity=0)
    # The account is fetched here once, as in a shop that has run for a while.
    apps.get_model("djstripe.Account").get_or_retrieve_for_api_key(KEY)
    apps.get_model("djstripe.WebhookEndpoint").objects.create(
        id="we_benchmark", djstripe_uuid=UUID(int=0), secret=SECRET, enabled_events=["*"], livemode=False
    )
    connection.cursor().execute("CREATE TABLE floor (id text PRIMARY KEY, body text NOT NULL)")
