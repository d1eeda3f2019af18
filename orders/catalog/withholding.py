"""Taking a name off sale because of something that the shop has seen."""

from contextlib import suppress

from orders.catalog.models import Domain
from orders.catalog.names import InvalidName, parse_name


def withhold(name: str, why: str) -> None:
    """Until staff list it again. A name that a restored backup lacks is added, so that no import lists it."""
    with suppress(InvalidName):
        name = parse_name(name, allow_reserved=True).ascii
        Domain.objects.get_or_create(name=name, defaults={"status": Domain.Status.WITHHELD})
    unsold = Domain.objects.filter(name=name).exclude(status=Domain.Status.SOLD)
    unsold.update(status=Domain.Status.WITHHELD, status_note=why)
