"""Reading the books as a seller does."""

import csv
import io
from datetime import UTC, datetime, time, timedelta
from decimal import Decimal

from django.core.management import call_command
from django.utils import timezone

from accounting.ledger.months import following, this_month
from accounting.payouts.models import Payout


def exported(month=None):
    out = io.StringIO()
    call_command("export_ledger", month=f"{month or this_month():%Y-%m}", stdout=out)
    return out.getvalue()


def ledger(month=None):
    return list(csv.DictReader(io.StringIO(exported(month))))


def cells(rows, *columns):
    return [tuple(row[column] for column in columns) for row in rows]


def total(rows, column):
    return sum(Decimal(row[column] or 0) for row in rows)


def next_month(shop, hour=12):
    """Go to the first day of the next month, and give the month that has ended."""
    ended = this_month()
    shop.clock.shift(datetime.combine(following(ended), time(hour), UTC) - timezone.now())
    return ended


def a_minute_later(shop):
    shop.clock.shift(timedelta(minutes=1))


def sweep():
    call_command("reconcile", verbosity=0, stdout=io.StringIO())


def pay_out(shop, *currency, **how):
    a_minute_later(shop)
    payout_id = shop.stripe.pay_out(*currency, **how).object_id
    shop.catch_up()
    a_minute_later(shop)
    return Payout.objects.get(payout_id=payout_id)
