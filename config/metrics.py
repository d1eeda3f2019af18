"""Prometheus metrics. Each is read from PostgreSQL or Redis when asked, so every process says the same."""

from collections.abc import Iterator
from http import HTTPStatus

from django.conf import settings
from django.contrib import admin
from django.db import Error as DatabaseError
from django.db.models import Count
from django.http import HttpRequest, HttpResponse
from django.utils import timezone
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_safe
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from core.outbox.broker import best_effort
from orders.models import ReviewCase, Shop
from orders.reasons import Reason
from payments.stripe.webhooks import counters
from payments.stripe.webhooks.counters import Trouble
from reconciliation import health

_COUNTERS = {
    Trouble.BAD_SIGNATURE: ("bad_signatures", "Webhooks refused as not signed by Stripe."),
    Trouble.STORAGE_FAILURE: ("storage_failures", "Genuine webhooks that could not be stored."),
    Trouble.MISCONFIGURED: ("misconfigured_events", "Genuine events that were thin or of the other mode."),
}


@require_safe
@never_cache
def metrics(request: HttpRequest) -> HttpResponse:
    if not (_bears_token(request) or admin.site.has_permission(request)):
        refusal = "Send the metrics token as a bearer token, or sign in as staff.\n"
        return HttpResponse(
            refusal, "text/plain", HTTPStatus.UNAUTHORIZED, headers={"WWW-Authenticate": "Bearer"}
        )
    return HttpResponse(generate_latest(ShopCollector()), CONTENT_TYPE_LATEST)


def _bears_token(request: HttpRequest) -> bool:
    given = request.headers.get("Authorization", "")
    return bool(settings.METRICS_TOKEN) and constant_time_compare(given, f"Bearer {settings.METRICS_TOKEN}")


class ShopCollector(Collector):
    """What cannot be read is left out: a zero would be taken for good news, or for a counter's reset."""

    def collect(self) -> Iterator[Metric]:
        # A Redis that is full or read-only answers a ping, and yet carries no wake-up.
        redis_is_up = bool(best_effort(lambda redis: redis.set("probe", 1, ex=1)))
        yield _gauge("redis_up", "Whether Redis takes writes.", redis_is_up)
        if redis_is_up:
            for trouble, (name, meaning) in _COUNTERS.items():
                yield CounterMetricFamily(f"domainseal_webhook_{name}", meaning, counters.total(trouble))
        try:
            stored = list(_from_the_database())
        except DatabaseError:
            stored = []
        yield _gauge("database_up", "Whether PostgreSQL answers.", bool(stored))
        yield from stored


def _from_the_database() -> Iterator[Metric]:
    ages = {queue: age.total_seconds() for queue, age in health.queue_ages().items()}
    yield _gauges("oldest_due_work_seconds", "How long the oldest due job has waited.", "queue", ages)
    cases = ReviewCase.objects.open()
    counts = dict.fromkeys(Reason.values, 0.0) | dict(cases.values_list("reason").annotate(Count("pk")))
    yield _gauges("open_cases", "Cases that wait for staff.", "reason", counts)
    yield _gauge(
        "overdue_cases", "Open cases past their deadline.", cases.filter(due_at__lt=timezone.now()).count()
    )
    sweep = health.last_good_sweep()
    yield _gauge(
        "last_good_sweep_timestamp_seconds",
        "When a sweep of Stripe's objects last finished; 0 if none has.",
        sweep.timestamp() if sweep else 0,
    )
    yield _gauge(
        "unannounced_payments",
        f"Of the week's latest {health.LATEST_PAYMENTS} payments, those that no webhook announced.",
        health.unannounced_payments(),
    )
    paused = Shop.objects.filter(releases_paused=True).exists()
    yield _gauge("releases_paused", "Whether staff have paused releases.", paused)


def _gauge(name: str, meaning: str, value: float) -> Metric:
    return GaugeMetricFamily(f"domainseal_{name}", meaning, value)


def _gauges(name: str, meaning: str, label: str, values: dict[str, float]) -> Metric:
    family = GaugeMetricFamily(f"domainseal_{name}", meaning, labels=[label])
    for labelled, value in values.items():
        family.add_metric([labelled], value)
    return family
