"""Well-known registrars that a buyer can name, with the ids under which RDAP shows them."""

import re
from dataclasses import dataclass

from django.utils.translation import gettext

_LEGAL_FORMS = frozenset(
    {"inc", "llc", "ltd", "limited", "corp", "gmbh", "ag", "se", "sas", "sa", "as", "ab"}
)


@dataclass(frozen=True)
class KnownRegistrar:
    key: str
    label: str
    iana_ids: frozenset[str]  # Empty where names may show under another company's id.
    site: str
    other_names: tuple[str, ...] = ()
    may_show_as: str = ""  # The key of a company in its group that registers some of its names.

    @property
    def transfer_help(self) -> str:
        return gettext(
            "Sign in at %(there)s, find its page for transferring a domain in, "
            "and enter the name and the code."
        ) % {"there": self.site}


def _known(
    key: str, label: str, ids: str, site: str, *other_names: str, may_show_as: str = ""
) -> KnownRegistrar:
    return KnownRegistrar(key, label, frozenset(ids.split()), site, (site, *other_names), may_show_as)


KNOWN: dict[str, KnownRegistrar] = {
    registrar.key: registrar
    for registrar in (
        _known("arsys", "Arsys", "", "arsys.es", "Arsys Internet, S.L. dba NICLINE.COM", may_show_as="ionos"),
        _known("beget", "Beget", "", "beget.com"),
        _known("cdmon", "cdmon", "1403", "cdmon.com", "10dencehispahard, S.L."),
        _known("cloudflare", "Cloudflare", "1910", "cloudflare.com", "Cloudflare Registrar"),
        _known("dinahosting", "Dinahosting", "1262", "dinahosting.com", "Dinahosting s.l."),
        _known("dnsimple", "DNSimple", "", "dnsimple.com"),
        _known("dondominio", "DonDominio", "1383", "dondominio.com", "Soluciones Corporativas IP, SL"),
        _known("dynadot", "Dynadot", "472", "dynadot.com"),
        _known("easyname", "easyname", "", "easyname.at"),
        _known("gandi", "Gandi", "81", "gandi.net"),
        _known("godaddy", "GoDaddy", "146", "godaddy.com"),
        _known("hetzner", "Hetzner", "828", "hetzner.com", "Hetzner Online"),
        _known("hostingukraine", "Hosting Ukraine", "2374", "ukraine.com.ua"),
        _known("imenaua", "Imena.ua", "1112", "imena.ua", "Internet Invest, Ltd. dba Imena.ua"),
        _known("inwx", "INWX", "1420", "inwx.de"),
        _known("ionos", "IONOS", "83", "ionos.com", "1&1 IONOS"),
        _known("namecom", "Name.com", "625", "name.com"),
        _known("namecheap", "Namecheap", "1068", "namecheap.com"),
        _known("namesilo", "NameSilo", "1479", "namesilo.com"),
        _known("networksolutions", "Network Solutions", "2", "networksolutions.com"),
        _known("nicua", "NIC.UA", "", "nic.ua"),
        _known("ovh", "OVHcloud", "433", "ovhcloud.com", "OVH"),
        _known("porkbun", "Porkbun", "1861", "porkbun.com"),
        _known("regru", "REG.RU", "1606", "reg.ru", "Registrar of Domain Names REG.RU"),
        _known(
            "rucenter", "RU-CENTER", "463", "nic.ru", "Regional Network Information Center, JSC dba RU-CENTER"
        ),
        _known("spaceship", "Spaceship", "3862", "spaceship.com"),
        _known(
            "squarespace",
            "Squarespace",
            "895 3827",
            "squarespace.com",
            "Squarespace Domains",
            "Squarespace Domains II",
        ),
        _known("strato", "STRATO", "", "strato.de", may_show_as="ionos"),
        _known("uniteddomains", "united-domains", "1408", "united-domains.de"),
        _known("world4you", "World4You", "1476", "world4you.com", "World4You Internet Services"),
    )
}


def plain(name: str) -> str:
    """A company's name without case, spacing, punctuation, web prefix or legal form."""
    words = re.findall(r"[^\W_]+", re.sub(r"^\s*(https?://)?(www\.)?", "", name.casefold()))
    while len(words) > 1 and words[-1] in _LEGAL_FORMS:
        words.pop()
    return "".join(words)


_BY_ID = {iana_id: each for each in KNOWN.values() for iana_id in each.iana_ids}
_BY_NAME = {plain(name): each for each in KNOWN.values() for name in (each.label, *each.other_names)}


def by_iana_id(iana_id: str) -> KnownRegistrar | None:
    return _BY_ID.get(iana_id)


def by_name(text: str) -> KnownRegistrar | None:
    """Whole names only: a near miss could take one company for another, and so prove a false delivery."""
    return _BY_NAME.get(plain(text))


def by_key_or_name(text: str) -> KnownRegistrar | None:
    return KNOWN.get(text) or by_name(text)
