"""The shop's processes: the web server, a Celery worker for each queue, and beat."""

import os
import socket
import warnings
from collections.abc import Callable
from functools import partial
from importlib import import_module
from typing import Any
from wsgiref.types import WSGIApplication

import httpx
from celery.concurrency.thread import TaskPool
from celery.exceptions import SecurityWarning
from django.conf import settings
from django.urls import get_resolver
from granian import Granian
from granian.constants import HTTPModes, Interfaces
from granian.log import LogLevels
from granian.server.mp import WorkerProcess

from config import request_lanes, wsgi
from config.celery import app
from config.demo.clock import follow_in_the_demo
from config.local.processes import die_with_supervisor
from core import bulkhead
from core.outbox.queues import Queue
from storefront.landers.application import Landers
from storefront.landers.upkeep import keep_up

WORKER_THREADS = 4
NAMES = ("web", *map(str, Queue), "beat")
# What Celery would import only after the fork, and so once for each process.
_CELERY_PARTS = (
    "billiard.connection",
    "billiard.dummy",
    "billiard.pool",
    "celery.app.amqp",
    "celery.app.control",
    "celery.app.events",
    "celery.app.log",
    "celery.apps.beat",
    "celery.apps.worker",
    "celery.backends.base",
    "celery.events",
    "celery.worker.autoscale",
    "celery.worker.components",
    "celery.worker.consumer",
    "celery.worker.consumer.delayed_delivery",
    "celery.worker.strategy",
    "kombu.transport.redis",
)


def load(host: str, port: int, web_workers: int = 2) -> dict[str, Callable[[], None]]:
    """Import all that the processes need, once, and return the function that runs each."""
    get_resolver().check()
    # `serve` has run Django's checks. To repeat them, each worker would copy much of the shared memory.
    os.environ["CELERY_SKIP_CHECKS"] = "1"
    app.loader.import_default_modules()
    app.finalize()
    for part in _CELERY_PARTS:
        import_module(part)
    return {
        "web": partial(_web, host, port, web_workers),
        **{queue: partial(_worker, queue) for queue in Queue},
        "beat": _beat,
    }


def answers(url: str) -> bool:
    try:
        return httpx.get(url, timeout=1, trust_env=False).is_success
    except httpx.TransportError:
        return False


def _web(host: str, port: int, workers: int) -> None:
    # Granian has no option for this. A spawned worker would load the shop again, and share none of it.
    WorkerProcess._spawn_method = "fork"
    server = Granian(
        "config.wsgi:application",
        address=host,
        port=port,
        interface=Interfaces.WSGI,
        http=HTTPModes.http1,
        websockets=False,
        workers=workers,
        blocking_threads=request_lanes.THREADS,  # started only when needed
        respawn_failed_workers=True,
        workers_kill_timeout=12,
        log_level=LogLevels.error,
        log_dictconfig=settings.LOGGING,
    )
    server.serve(target_loader=_application, wrap_loader=False)


def _application() -> WSGIApplication:
    die_with_supervisor()
    follow_in_the_demo()
    bulkhead.share_out(request_lanes.WIDTH)
    site = request_lanes.Lanes(wsgi.application, wsgi.turn_away, urgent_paths=wsgi.BARE_VIEWS)
    lane = request_lanes.Lane(request_lanes.LANDER_WIDTH, request_lanes.MOST_WAITING)
    landers = Landers(site, lane.place, urgent_paths=wsgi.BARE_VIEWS, urgent_place=site.urgent.place)
    keep_up(landers.memory, landers.tally)
    request_lanes.keep_closing_spares(site.urgent, site.ordinary, lane)
    return landers


class _Threads(TaskPool):
    """They borrow their database connections, so that a quiet worker holds only one."""

    def on_start(self) -> None:
        self._lane = request_lanes.Lane(WORKER_THREADS, most_waiting=0)
        request_lanes.keep_closing_spares(self._lane)

    def on_apply(self, target: Callable[..., Any], *args: Any, **options: Any) -> Any:
        return super().on_apply(self._lane.place()(target), *args, **options)


def _worker(queue: Queue) -> None:
    # Its warning about root concerns pickled messages, and only JSON is accepted.
    warnings.simplefilter("ignore", SecurityWarning)
    bulkhead.share_out(WORKER_THREADS)
    app.Worker(
        hostname=f"{queue}@{socket.gethostname()}",
        queues=[queue.value],
        pool_cls=_Threads,  # the work is waiting for other servers
        concurrency=WORKER_THREADS,
        without_gossip=True,
        without_heartbeat=True,
        without_mingle=True,
        quiet=True,
    ).start()


def _beat() -> None:
    # The schedule holds only short intervals, so nothing needs remembering between starts.
    app.Beat(scheduler="celery.beat:Scheduler", quiet=True).run()
