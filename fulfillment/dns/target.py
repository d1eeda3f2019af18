"""Where names should point, and which names must never be pointed there."""

from ipaddress import ip_address
from urllib.parse import urlsplit

from django.conf import settings

from seller.settings import shop_settings


def address_records() -> list[tuple[str, str]]:
    """The type and value of each."""
    return [("A" if ip_address(each).version == 4 else "AAAA", each) for each in settings.LANDER_ADDRESSES]


def names_in_use() -> set[str]:
    """Those that the shop's own address, mail or nameservers are under. A parked zone would break them."""
    site, mail = urlsplit(settings.SITE_URL).hostname or "", shop_settings().email.rpartition("@")[2]
    hosts = [host.lower().split(".") for host in (site, mail, *settings.NAMESERVERS)]
    return {".".join(labels[start:]) for labels in hosts for start in range(len(labels))}
