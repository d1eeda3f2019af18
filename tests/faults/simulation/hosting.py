"""What goes wrong where the shop runs: its mail server, its keys and its database."""

from contextlib import suppress
from dataclasses import replace
from io import StringIO

from cryptography.fernet import Fernet
from django.conf import settings
from django.core.management import CommandError, call_command

from config import stored_secrets
from tests.faults.remains import recorder_of
from tests.faults.simulation import buyers, mishaps
from tests.faults.simulation.run import make


def refuse_mail(run, dice):
    run.note("the mail server refuses everything")
    run.sandbox.mailbox.refuse(dice.choice(["MAIL", "DATA"]))


def lose_the_key(run, dice):
    run.note("the shop is started with a new encryption key, and without the old one")
    run.lost_keys += settings.ENCRYPTION_KEYS
    settings.ENCRYPTION_KEYS[:] = [Fernet.generate_key()]
    stored_secrets.report_unreadable()


def restore_a_backup(run, dice):
    """It lacks an order, and the events that came after it. No worker ran meanwhile."""
    run.sandbox.faults.clear()
    name = run.list("namecom")
    with recorder_of(run.sandbox) as recorder:
        run.note("a backup is made")
        backup = recorder.copy()
        make(mishaps.STRIPE, run, dice)
        buyers.pay_by_card(run, buyers.place(run, dice, name, f"forgotten@{name}"))
        run.deliver(*run.stripe.undelivered())
        run.note("the backup is restored")
        recorder.restore(replace(recorder.copy(), rows=backup.rows))
    with suppress(CommandError):
        call_command("reconcile", after_restore=True, verbosity=0, stdout=StringIO())


def mend(run, dice):
    if run.sandbox.mailbox.refusals:
        run.note("the mail server recovers")
        run.sandbox.mailbox.refusals.clear()
    if run.lost_keys:
        run.note("the old keys are found")
        settings.ENCRYPTION_KEYS += run.lost_keys
        run.lost_keys = []
        stored_secrets.report_unreadable()


MOVES = {refuse_mail: 2, lose_the_key: 2, restore_a_backup: 1, mend: 5}
