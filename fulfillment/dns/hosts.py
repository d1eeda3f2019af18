"""Reading a list of nameservers that somebody typed."""

import re

import idna
from django.core.exceptions import ValidationError
from django.utils.translation import gettext

FEWEST, MOST = 2, 12  # What every connected registrar takes.
LONGEST_HOST = 253


def parse_nameservers(text: str) -> tuple[str, ...]:
    """Sorted A-labels, from hosts parted by spaces, commas or semicolons. Raises `ValidationError`."""
    typed = re.findall(r"[^\s,;]+", text)
    hosts = {_host(each) for each in typed} if len(typed) <= 2 * MOST else set()
    if not FEWEST <= len(hosts) <= MOST:
        problem = gettext("Enter between %(fewest)s and %(most)s different nameservers.")
        raise ValidationError(problem, params={"fewest": FEWEST, "most": MOST})
    return tuple(sorted(hosts))


def _host(typed: str) -> str:
    try:
        host = idna.encode(typed[: LONGEST_HOST + 2], uts46=True).decode().removesuffix(".")
    except UnicodeError:
        host = ""
    if "." not in host or host.rpartition(".")[2].isdigit():
        problem = gettext("“%(typed)s” is not the name of a nameserver, such as ns1.example.com.")
        raise ValidationError(problem, params={"typed": typed[:LONGEST_HOST]})
    return host
