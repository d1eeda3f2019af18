"""The shop and the sandbox, side by side on loopback."""

import os
import secrets
import shlex
import signal
import sys
from collections.abc import Callable
from functools import partial
from pathlib import Path
from urllib.parse import urlsplit

from django.conf import settings
from django.contrib.auth.models import User

from config import database, process_types
from config.demo import samples
from config.demo.history import making, playing
from config.local.ports import LOOPBACK
from config.local.processes import end_with_parent, python_module
from config.supervisor import Supervisor
from sandbox.server import Sandbox
from storefront.landers.hosts import address_of

WELCOME = """
DomainSeal is running, with a stand-in for Stripe, the registrars and e-mail. No real money or name moves.

  Shop      {site}/
            Sign in with any address, such as buyer@example.com. Discount code: {discount}
  Sale page {lander}
            What a visitor gets at a name's own address. Any name in the shop works.
  Mailbox   {sandbox}/mailbox/
            Sign-in codes and all other mail arrive here.
  Admin     {site}/admin/
            E-mail {owner}, password {password}
            A browser holds one sign-in, so open this in a private window.
  Sandbox   {sandbox}/
            Refund, dispute, play the registrar, move the clock, make things go wrong.

To point other commands at this demo:  export DOMAINSEAL_DATA_DIR={folder}
Then, for example:                     {program} export_domains
Its data is kept there, and its log is demo.log. Ctrl-C stops everything.
"""


def run(port: int, *, with_history: bool) -> None:
    password = settings.DATA_FOLDER.secret("owner-password", lambda: secrets.token_hex(8))
    if not settings.DATA_FOLDER.sandbox_state.exists():
        print("Setting up the demo's database.", flush=True)
    making.discard_if_unfinished()
    database.migrate()
    if with_history and not User.objects.exists():
        print("Playing through four months of sales, so that there is something to see.", flush=True)
        making.make(partial(_logged, partial(playing.play, password)))
    with Supervisor() as supervisor:
        supervisor.start("sandbox", partial(_logged, _sandbox))
        if not supervisor.run(until=partial(process_types.answers, f"{settings.STRIPE_API_BASE}/mailbox/")):
            return
        if not User.objects.filter(username=samples.OWNER).exists():
            samples.open_shop(password, samples.read())
        for name, process in process_types.load(LOOPBACK, port, web_workers=1).items():
            supervisor.start(name, partial(_logged, process))
        if supervisor.run(until=partial(process_types.answers, f"{settings.SITE_URL}/readyz")):
            print(_welcome(password), flush=True)
            supervisor.run()
            print("\nStopping. The data is kept.", flush=True)


def _welcome(password: str) -> str:
    return WELCOME.format(
        site=settings.SITE_URL,
        lander=address_of("harbor.example"),
        sandbox=settings.STRIPE_API_BASE,
        discount=samples.DISCOUNT_CODE,
        owner=samples.OWNER,
        password=password,
        program=shlex.quote(str(Path(sys.executable).with_name("domainseal"))),
        folder=shlex.quote(str(settings.DATA_FOLDER.path)),
    )


def _logged(process: Callable[[], None]) -> None:
    """Keep the terminal for the addresses and logins."""
    with settings.DATA_FOLDER.demo_log.open("a") as log:
        for stream in (sys.stdout, sys.stderr):
            os.dup2(log.fileno(), stream.fileno())
    process()


def _sandbox() -> None:
    state = settings.DATA_FOLDER.sandbox_state
    if not state.exists():
        with Sandbox() as sandbox:
            samples.fill_sandbox(sandbox, samples.read())
            sandbox.save(state)
    command, environment = python_module(
        "sandbox",
        *("--port", urlsplit(settings.STRIPE_API_BASE).port),
        *("--smtp-port", settings.EMAIL_PORT),
        *("--state", state),
        *("--clock", settings.DATA_FOLDER.clock),
        *("--webhook-url", f"{settings.SITE_URL}/webhooks/stripe/"),
        *("--webhook-secret", settings.STRIPE_WEBHOOK_SECRETS[0]),
    )
    end_with_parent(signal.SIGTERM)  # rather than SIGKILL, so that it saves its state
    os.execve(command[0], command, environment)  # noqa: S606
