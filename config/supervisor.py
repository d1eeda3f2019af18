"""Run several processes as one: restart any that ends, and leave none behind."""

import gc
import multiprocessing
import os
import signal
import time
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from typing import Self

import structlog
from django.db import connections

from config.local.processes import die_with_supervisor
from config.local.services import LocalServices
from core.outbox import broker

STOP_SIGNALS = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
GRACE_SECONDS = 15  # longer than a call to Stripe; work cut off after that is picked up when its lease ends

log = structlog.get_logger(__name__)


class Supervisor:
    """Children are forked from the loaded application, so they start at once and share most of its memory."""

    def __init__(self) -> None:
        self._children: dict[str, tuple[Callable[[], None], BaseProcess]] = {}
        self._stopping = False

    def __enter__(self) -> Self:
        for signum in STOP_SIGNALS:
            if signum != signal.SIGHUP or signal.getsignal(signum) != signal.SIG_IGN:  # respect nohup
                signal.signal(signum, self._ask_to_stop)
        return self

    def __exit__(self, *exception: object) -> None:
        processes = [process for _, process in self._children.values()]
        for process in processes:
            process.terminate()
        deadline = time.monotonic() + GRACE_SECONDS
        for process in processes:
            process.join(max(0, deadline - time.monotonic()))
            process.kill()
            process.join()

    def start(self, name: str, run: Callable[[], None]) -> None:
        broker.finish_wake_ups()
        connections.close_all()  # a child must not inherit one
        gc.freeze()  # or the collector's bookkeeping would copy the shared pages
        process = multiprocessing.get_context("fork").Process(name=name, target=_as_child, args=[run])
        process.start()
        self._children[name] = run, process

    def run(self, until: Callable[[], bool] = lambda: False) -> bool:
        """Keep the children running. Returns False if a signal asked to stop, True once `until` holds."""
        restart_after = time.monotonic()
        while not self._stopping:
            if until():
                return True
            time.sleep(0.1)
            if time.monotonic() >= restart_after:
                self._restart_ended()
                restart_after = time.monotonic() + 1
        return False

    def _restart_ended(self) -> None:
        LocalServices.from_settings().ensure_watchdog()
        for name, (run, process) in list(self._children.items()):
            if not process.is_alive():
                log.error("process_ended", process=name, pid=process.pid, exit_code=process.exitcode)
                self.start(name, run)

    def _ask_to_stop(self, *_: object) -> None:
        self._stopping = True


def _as_child(run: Callable[[], None]) -> None:
    os.setpgrp()  # Ctrl-C reaches the supervisor alone, which then stops each child once
    die_with_supervisor()
    for signum in STOP_SIGNALS:
        signal.signal(signum, signal.SIG_DFL)
    run()
