"""The shop's processes. A host is one `domainseal serve`, whose own supervisor restarts what is killed."""

import json
import os
import signal
import subprocess
from contextlib import suppress
from functools import partial

from django.conf import settings
from redis import Redis, RedisError

from config.local.ports import LOOPBACK, require_free
from config.local.processes import end_with_parent, python_module
from config.process_types import answers
from core.outbox.queues import Queue

LEASE_SECONDS = 20
STRIPE_TIMEOUT = 5
SETTINGS = {
    "DJANGO_SETTINGS_MODULE": "config.settings",
    "DOMAINSEAL_JOB_LEASE_SECONDS": str(LEASE_SECONDS),
    "DOMAINSEAL_STRIPE_TIMEOUT": str(STRIPE_TIMEOUT),
    "DOMAINSEAL_DAILY_RELEASE_CAP": "1000000",
    "DOMAINSEAL_LOG_LEVEL": "WARNING",
    "NO_PROXY": LOOPBACK,
}
WEB, BEAT, POSTGRES, REDIS = "granian", "celery beat", "postgres", "redis.sock"


def worker_of(queue):
    return f"celeryd: {queue}@"


def descendants(ancestor, title=""):
    """The living processes below this one whose command line holds the title."""
    listing = subprocess.check_output(["ps", "-eww", "-o", "pid=,ppid=,stat=,args="], text=True)
    rows = [line.split(maxsplit=3) for line in listing.splitlines()]
    family, found = [str(ancestor)], []
    for member in family:
        for pid, parent, status, command in rows:
            if parent == member and not status.startswith("Z"):
                family.append(pid)
                found += [int(pid)] * (title in command)
    return found


def send(signum, pids):
    for pid in pids:
        with suppress(ProcessLookupError):
            os.kill(pid, signum)


class Host:
    def __init__(self, name, *arguments):
        self.name, self.arguments = name, arguments
        self.log = settings.DATA_FOLDER.path / f"{name}.log"
        self.variables = {}
        self.process = None

    def start(self):
        command, environment = python_module("tests.chaos.clock", "serve", *self.arguments)
        with self.log.open("a") as log:
            self.process = subprocess.Popen(
                command,
                env=environment | self.variables,
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
                preexec_fn=partial(end_with_parent, signal.SIGKILL),
            )

    def pids(self, title=""):
        return descendants(self.process.pid, title) if self.process.returncode is None else []

    def log_entries(self):
        lines = self.log.read_text().splitlines()
        return [json.loads(line) for line in lines if line.startswith("{") and line.endswith("}")]


class Cluster:
    def __init__(self, world, workers):
        self.killed, self.frozen = set(), set()
        ports = [require_free(LOOPBACK, 0) for _ in range(2)]
        self.urls = [f"http://{LOOPBACK}:{port}" for port in ports]
        self.web = [
            Host(f"web-{port}", "--port", port, "--web-workers", 1, "--only", "web") for port in ports
        ]
        self.workers = [Host("workers-0", "--only", "workers", "beat")]
        self.workers += [Host(f"workers-{number}", "--only", "workers") for number in range(1, workers)]
        self.hosts = self.web + self.workers
        for host in self.hosts:
            door = world.door_for(host)
            host.variables = SETTINGS | {
                "SITE_URL": self.urls[0],
                "EMAIL_URL": world.mailbox.url,
                "STRIPE_API_BASE": door,
                "DOMAINSEAL_STAND_IN_URL": door,
            }

    def __enter__(self):
        return self

    def __exit__(self, *exception):
        send(signal.SIGCONT, self.frozen)
        for host in self.hosts:
            if host.process:
                send(signal.SIGKILL, host.pids())
                host.process.kill()
                host.process.wait()

    def start_missing_hosts(self):
        """What systemd would do."""
        for host in self.hosts:
            if host.process is None or host.process.poll() is not None:
                host.start()

    def kill(self, pids):
        self.killed.update(pids)
        send(signal.SIGKILL, pids)

    def service(self, title):
        """The processes of PostgreSQL or Redis."""
        watchdogs = descendants(os.getpid(), "config.local.watchdog")
        return [pid for watchdog in watchdogs for pid in descendants(watchdog, title)]

    def is_whole(self):
        """Whether each web server reaches the database, and each worker is waiting on Redis for work."""
        try:
            with Redis.from_url(settings.REDIS_URL, socket_timeout=2) as redis:
                listening = sum(client["cmd"] == "brpop" for client in redis.client_list())
        except RedisError:
            return False
        expected = len(self.workers) * len(Queue)
        return listening >= expected and all(answers(f"{url}/readyz") for url in self.urls)
