"""Reading one account to the end. What was read before a pause is kept, and is not asked for again."""

import json
from collections.abc import Callable
from dataclasses import asdict
from datetime import date, datetime, timedelta
from functools import partial
from typing import Any

from django.db.models import Q
from django.utils import timezone

from catalog.models import Domain, RegistrarAccount, StatusReason
from core.bulkhead import NotCalled
from core.outbox import lease
from fulfillment.custody.accounts import using
from fulfillment.custody.models import KeptPage
from fulfillment.registrars.base import Holding, Page, RateLimited, Refused, Registrar, Unknown, whole_list
from fulfillment.registrars.failures import Failure

SPOT_CHECKS = 3
KEPT_FOR = timedelta(days=1)
_DATES = ("expires_on", "transfer_locked_until", "registered_on")


class _Progress:
    def __init__(self, account: RegistrarAccount) -> None:
        self._account, self._rows = account, KeptPage.objects.filter(account=account)
        kept = list(self._rows.filter(began_at__gt=timezone.now() - KEPT_FOR))
        self.began_at = min((row.began_at for row in kept), default=timezone.now())
        self._pages = {row.place: _revived(row.content) for row in kept}
        self._kept = set(self._pages)

    def page(self, fetch: Callable[[str], Page], place: str) -> Page:
        if place not in self._pages:
            self._pages[place] = fetch(place)
            lease.renew()
        return self._pages[place]

    def keep(self) -> None:
        new = (
            KeptPage(account=self._account, place=place, content=_stored(page), began_at=self.began_at)
            for place, page in self._pages.items()
            if place not in self._kept
        )
        with lease.fenced():
            self._rows.exclude(began_at=self.began_at).delete()
            KeptPage.objects.bulk_create(new, ignore_conflicts=True)

    def forget(self) -> None:
        self._rows.delete()


def read(account: RegistrarAccount) -> tuple[datetime, dict[str, Holding]]:
    """When the reading began, and all that the account holds. Raises as `using` does."""
    progress = _Progress(account)
    with using(account) as registrar:
        try:
            held = whole_list(partial(progress.page, registrar.page))
            held |= _left_out(account, registrar, progress, held)
        except (RateLimited, NotCalled):
            progress.keep()
            raise
        except (Refused, Unknown):
            progress.forget()
            raise
    progress.forget()
    return progress.began_at, held


def _left_out(
    account: RegistrarAccount, registrar: Registrar, progress: _Progress, held: dict[str, Holding]
) -> dict[str, Holding]:
    """Ask about names that the list lacks: each, or a few if the list ought to be whole."""
    thought_held = Q(status__in=Domain.ON_OFFER)
    if not registrar.lists_every_name:
        thought_held |= Q(status_reason__in=[StatusReason.FROZEN, StatusReason.EXPIRING])
    expected = Domain.objects.filter(thought_held, account=account, created_at__lte=progress.began_at)
    missing = sorted(set(expected.values_list("name", flat=True)) - held.keys())
    found = {}
    for name in missing[:SPOT_CHECKS] if registrar.lists_every_name else missing:
        for holding in progress.page(partial(_ask, registrar, name), f"name {name}").holdings:
            if registrar.lists_every_name:
                raise Unknown(Failure.LIST_INCOMPLETE())
            found[name] = holding
    return found


def _ask(registrar: Registrar, name: str, _place: str) -> Page:
    try:
        holding = registrar.holding(name)
    except Refused:
        holding = Holding(name, None, None, None, None, movable=None)
    return Page([name], [holding] if holding else [], None)


def _stored(page: Page) -> Any:
    return json.loads(
        json.dumps(page._asdict() | {"holdings": list(map(asdict, page.holdings))}, default=str)
    )


def _revived(content: dict[str, Any]) -> Page:
    holdings = [
        Holding(**each | {name: each[name] and date.fromisoformat(each[name]) for name in _DATES})
        for each in content["holdings"]
    ]
    return Page(content["names"], holdings, content["next"], content["total"])
