"""What the stand-in registry knows. All of it is in `State`, which the sandbox saves."""

import secrets
from collections import Counter
from dataclasses import dataclass, field
from datetime import UTC, date, datetime

# IANA id and name, as RDAP shows them. DNSimple's names show under another company's id.
REGISTRARS = {
    "cdmon": ("1403", "10dencehispahard, S.L."),
    "cloudflare": ("1910", "Cloudflare, Inc."),
    "dinahosting": ("1262", "Dinahosting s.l."),
    "dnsimple": ("269", "Key-Systems GmbH"),
    "dondominio": ("1383", "Soluciones Corporativas IP, SL"),
    "dynadot": ("472", "Dynadot Inc"),
    "gandi": ("81", "Gandi SAS"),
    "godaddy": ("146", "GoDaddy.com, LLC"),
    "hetzner": ("828", "Hetzner Online GmbH"),
    "hostingukraine": ("2374", "Hosting Ukraine LLC"),
    "imenaua": ("1112", "Internet Invest, Ltd. dba Imena.ua"),
    "inwx": ("1420", "INWX GmbH"),
    "ionos": ("83", "IONOS SE"),
    "namecheap": ("1068", "NameCheap, Inc."),
    "namecom": ("625", "Name.com, Inc."),
    "namesilo": ("1479", "NameSilo, LLC"),
    "networksolutions": ("2", "Network Solutions, LLC"),
    "ovh": ("433", "OVH sas"),
    "porkbun": ("1861", "Porkbun LLC"),
    "regru": ("1606", "Registrar of Domain Names REG.RU LLC"),
    "rucenter": ("463", "Regional Network Information Center, JSC dba RU-CENTER"),
    "spaceship": ("3862", "Spaceship, Inc."),
    "squarespace": ("3827", "Squarespace Domains LLC"),
    "uniteddomains": ("1408", "united-domains AG"),
    "world4you": ("1476", "World4You Internet Services GmbH"),
}


def today() -> date:
    return datetime.now(UTC).date()


def stamp(day: date) -> str:
    return f"{day.isoformat()}T00:00:00Z"


def new_code() -> str:
    return f"EPP-{secrets.token_hex(6)}"


@dataclass
class Name:
    name: str
    registrar: str  # A key of REGISTRARS, or any other company's name.
    account: str
    registered_on: date
    expires_on: date
    transfer_locked_until: date | None = None
    locked: bool = True
    code: str = field(default_factory=new_code, repr=False)
    pending_transfer: tuple[str, str] | None = None  # The gaining registrar and account.
    pending_push: str | None = None  # The recipient.
    status: str = ""  # The registrar's own word for it, in place of the usual one.
    registry_status: str = ""  # As RDAP spells it. Any one bars a transfer.
    back_end: str = ""  # The registrar that RDAP shows, where the name is at a reseller.
    transfer_protected: bool = False  # Only GoDaddy has this.
    shows_code: bool = True
    nameservers: tuple[str, ...] = ()  # None of the seller's choosing: the registrar's own.
    api_access: bool = True  # Only Porkbun has this.
    busy_for: int = 0  # So many changes of its lock are refused with 422. Only GoDaddy does this.

    @property
    def expired(self) -> bool:
        return self.expires_on <= today()

    @property
    def hosts(self) -> list[str]:
        return list(self.nameservers or (f"ns{n}.{self.registrar}.example" for n in (1, 2)))


@dataclass
class Books:
    """Everything done to one name. A repeat is written down like any other call."""

    unlocks: int = 0
    locks: int = 0
    code_reads: int = 0  # GoDaddy puts the code in every reply about a name, so each of those counts.
    pushes: list[str] = field(default_factory=list)  # Recipients.
    moves: list[tuple[str, str]] = field(default_factory=list)  # Gaining registrars and accounts.
    opened_at: tuple[datetime, ...] = field(default=(), compare=False)  # Of each unlock and each push.


@dataclass
class State:
    names: dict[str, Name] = field(default_factory=dict)
    books: dict[str, Books] = field(default_factory=dict)
    leftovers: tuple[Name, ...] = ()  # Entries that GoDaddy lists, whoever has those names now.
    small_accounts: frozenset[str] = frozenset()  # GoDaddy denies them its API.
    unlisted_address: frozenset[str] = frozenset()  # Registrars that do not allow the caller's address.
    stale: dict[str, Name] = field(default_factory=dict)
    stale_reads_left: Counter[str] = field(default_factory=Counter)
    revoked: set[tuple[str, str]] = field(default_factory=set)
    throttled: dict[str, datetime] = field(default_factory=dict)
    rdap_failures: dict[str, int] = field(default_factory=dict)
