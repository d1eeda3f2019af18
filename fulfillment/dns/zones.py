"""What the shop's nameservers say of one name, as a zone file."""

from typing import NamedTuple

from django.conf import settings

from catalog.models import Domain, Hold
from core.money import Money

MARK = "; Written by DomainSeal. Remove this line, and the file is left as you edit it.\n"
USUAL_TTL = 3600
BUYERS_TTL = 300  # So that nothing of ours lingers once the buyer has moved the name.


class Parked(NamedTuple):
    name: str
    status: str
    price_minor: int | None
    currency: str
    hold: str | None


def zone_of(parked: Parked, addresses: list[tuple[str, str]], serial: int) -> str:
    """A name that is paid for or sold keeps its zone: with none, it would stop resolving until it moves."""
    is_the_buyers = parked.status == Domain.Status.SOLD or parked.hold == Hold.PAID
    primary = settings.NAMESERVERS[0]
    records = [
        ("@", "SOA", f"{primary}. hostmaster.{primary}. {serial} 7200 3600 1209600 {BUYERS_TTL}"),
        *(("@", "NS", f"{host}.") for host in settings.NAMESERVERS),
        *((owner, kind, address) for owner in ("@", "www") for kind, address in addresses),
        *((owner, "MX", "0 .") for owner in ("@", "www")),
        *((owner, "TXT", '"v=spf1 -all"') for owner in ("@", "www")),
        ("_dmarc", "TXT", '"v=DMARC1; p=reject"'),
    ]
    if parked.status == Domain.Status.LISTED and not is_the_buyers:
        records += [("_for-sale", "TXT", f'"v=FORSALE1;{tag}"') for tag in _sale_tags(parked)]
    head = f"{MARK}$ORIGIN {parked.name}.\n$TTL {BUYERS_TTL if is_the_buyers else USUAL_TTL}\n"
    return head + "".join(f"{owner} IN {kind} {value}\n" for owner, kind, value in records)


def _sale_tags(parked: Parked) -> list[str]:
    """One to a record, as RFC 10023 asks. The price is given only while the sale page shows it."""
    tags = [f"furi=http://{parked.name}/"]
    if parked.price_minor and not parked.hold:
        tags.append(f"fval={parked.currency}{Money(parked.price_minor, parked.currency).decimal:f}")
    return tags
