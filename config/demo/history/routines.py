"""What goes on beside the sales, until the history ends."""

from collections import Counter
from datetime import date, timedelta
from random import Random

from django.utils import timezone

from accounting.ledger import months
from catalog.models import Domain
from catalog.visits import add_visits
from config.demo.history.stories import DAY, Waits
from config.demo.samples import OWNER
from reconciliation.sweep.runs import sweep_now
from sandbox.stripe import Stripe


def visitors() -> Waits:
    """Short names draw more of them."""
    chance = Random(0)  # noqa: S311
    while True:
        names = dict(Domain.objects.filter(status=Domain.Status.LISTED).values_list("pk", "name"))
        weights = [len(name.partition(".")[0]) ** -2 for name in names.values()]
        visited = chance.choices(list(names), weights, k=chance.randint(60, 160))
        add_visits(timezone.localdate(), Counter(visited))
        yield DAY


def payouts(stripe: Stripe) -> Waits:
    while True:
        yield 21 * DAY
        for currency, minor in stripe.balance.items():
            if minor > 0:
                stripe.pay_out(currency)


def bookkeeping(until: date) -> Waits:
    """Close each month as the manual says, but leave the last one that has ended for the visitor."""
    while months.following(following := months.following(month := months.this_month())) <= until:
        yield following - timezone.localdate() + timedelta(days=2)
        sweep_now(OWNER)
        list(months.rows_of(month))
