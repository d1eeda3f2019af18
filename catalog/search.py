"""Finding listed names."""

import re
from contextlib import suppress
from decimal import ROUND_CEILING, ROUND_FLOOR, Decimal

import idna
from django.contrib.postgres.search import SearchQuery
from django.db.models import Q, QuerySet, TextChoices, Value
from django.utils.translation import gettext
from django.utils.translation import gettext_lazy as _

from catalog import in_use
from catalog.accents import folded
from catalog.models import INTERNATIONAL, Domain
from catalog.names import MAX_LENGTH, InvalidName, parse_name
from catalog.paging import ready_for_paging
from catalog.short_search import having_letters
from core.money import CURRENCIES

MAX_WORDS = 5
MAX_QUERY = 2000
# Fewer letters begin too many words, so they must be a whole one, beside a longer word.
SHORTEST_WORD = 3

_LISTED = "status = 'listed'"
_ADDRESS = re.compile(r"^(?:[a-z]+://)?(?:[^/@]*@)?([^/?#:]*).*", re.IGNORECASE)


class SearchError(ValueError):
    """The filters make no sense together. The message is written for the buyer."""


class Sort(TextChoices):
    NAME = "name", _("A to Z")
    SHORTEST = "length", _("Shortest first")
    CHEAPEST = "price", _("Lowest price first")
    DEAREST = "-price", _("Highest price first")
    NEWEST = "newest", _("Newest first")


_ORDERS = {
    Sort.NAME: ["name"],
    Sort.SHORTEST: ["length", "name"],
    Sort.CHEAPEST: ["-currency", "price_minor", "name"],
    Sort.DEAREST: ["-currency", "-price_minor", "name"],
    Sort.NEWEST: ["-id"],
}


def search(
    q: str = "",
    ending: str = "",
    currency: str = "",
    min_price: Decimal | None = None,
    max_price: Decimal | None = None,
    max_length: int | None = None,
    sort: str = Sort.NAME,
    category: str = "",
) -> QuerySet[Domain]:
    """Listed names, in a total order. Price bounds are amounts of `currency`, such as Decimal("99.50").

    Sorting by price keeps each currency together and puts unpriced names last.
    """
    found = Domain.objects.filter(matching(q), status=Domain.Status.LISTED)
    if category:
        found = found.filter(categories__contains=[category])
    if ending:
        found = found.filter(ending=_as_displayed(ending).removeprefix("."))
    if max_length is not None:
        found = found.filter(length__lte=max_length)
    if currency or min_price is not None or max_price is not None:
        found = found.filter(_priced(currency.upper() or _only_currency(), min_price, max_price))
    ordered = found.order_by(*_ORDERS[Sort(sort or Sort.NAME)])
    is_narrowed = len(found.query.where.children) > 1
    return ready_for_paging(ordered) if is_narrowed else ordered


def matching(q: str) -> Q:
    """Names that have every word of the query in either of their forms, or in their description."""
    words = [_name_in(word) for word in q[:MAX_QUERY].split()[:MAX_WORDS]]
    means_something = any(len(word) >= SHORTEST_WORD for word in words)
    return Q(*(_in_name(word) | (_in_description(word) if means_something else Q()) for word in words))


def endings() -> list[str]:
    """The endings of listed names, in alphabetical order."""
    return in_use.distinct(["ending"], _LISTED)


def currencies() -> list[str]:
    """The currencies of listed names, in alphabetical order."""
    return in_use.distinct(["currency"], _LISTED)


def _in_name(word: str) -> Q:
    if re.fullmatch(r"xn--[a-z0-9.-]*", word.lower()):
        return Q(name__startswith=word.lower())
    shown = _as_displayed(word)
    if len(shown) < SHORTEST_WORD and shown.isascii():
        return having_letters(shown)
    found = Q(folded_name__contains=folded(Value(shown)))
    if not shown.isascii():
        found &= Q(display_name__contains=shown) & INTERNATIONAL
    if "-" in shown and len(joined := shown.replace("-", "")) >= SHORTEST_WORD:
        found |= _in_name(joined)
    return found


def _in_description(word: str) -> Q:
    shown = _as_displayed(word).rstrip(".")
    parts = [] if "." in shown or shown.startswith("xn--") else re.findall(r"[^\W_]+", shown)[:MAX_WORDS]
    return Q(*(Q(words=_Word(part)) for part in parts))


class _Word(SearchQuery):
    def __init__(self, word: str) -> None:
        super().__init__(folded(Value(word)))
        ending = ":*" if len(word) >= SHORTEST_WORD else ""
        self.template = f"(quote_literal(%(expressions)s) || '{ending}')::tsquery"


def _name_in(word: str) -> str:
    """What a pasted web or e-mail address is about: its host, without any subdomain."""
    word = word.rpartition("/names/")[2]  # The shop's own address for a name.
    host = _ADDRESS.sub(r"\1", word.strip("<>()[],;\"'“”"))[:MAX_LENGTH] or word
    labels = host.split(".")
    for start in range(len(labels) - 1):
        with suppress(InvalidName):
            return parse_name(".".join(labels[start:]), allow_reserved=True).unicode
    return re.sub(r"(?i)^www\.(?=.)", "", host)


def _as_displayed(text: str) -> str:
    """Spell the text as `display_name` would. What no name can contain becomes U+FFFD, and finds nothing."""
    try:
        text = idna.uts46_remap(text.replace("\0", "\ufffd"), std3_rules=False)
    except idna.IDNAError:
        return "\ufffd"
    with suppress(ValueError):
        return idna.decode(text)
    return text


def _only_currency() -> str:
    used = currencies()
    if len(used) > 1:
        raise SearchError(gettext("Choose a currency to filter by price."))
    return used[0] if used else ""


def _priced(currency: str, lowest: Decimal | None, highest: Decimal | None) -> Q:
    if currency not in CURRENCIES:
        return Q(currency=currency, price_minor__isnull=False)
    unit = 10 ** CURRENCIES[currency].decimals
    condition = Q(currency=currency)
    if lowest is not None:
        condition &= Q(price_minor__gte=int(Decimal(lowest * unit).to_integral_value(ROUND_CEILING)))
    if highest is not None:
        condition &= Q(price_minor__lte=int(Decimal(highest * unit).to_integral_value(ROUND_FLOOR)))
    return condition
