"""Reading a price as people write it: rightly, or not at all."""

import re
from collections.abc import Iterable
from decimal import Decimal
from functools import lru_cache

from core.money import CURRENCIES, Money, MoneyError

_SIGNS = {
    **{code: {code} for code in CURRENCIES},
    "€": {"EUR"},
    **{sign: {"EUR"} for sign in ["EURO", "EUROS", "ЄВРО", "ЕВРО"]},
    **{sign: {"DKK", "ISK", "NOK", "SEK"} for sign in ["KR", "KR."]},
    **{sign: {"JPY", "CNY"} for sign in "¥￥"},
    "$": {"AUD", "CAD", "HKD", "MXN", "NZD", "SGD", "USD"},
    "US$": {"USD"},
    "CA$": {"CAD"},
    "A$": {"AUD"},
    "AU$": {"AUD"},
    "NZ$": {"NZD"},
    "HK$": {"HKD"},
    "MX$": {"MXN"},
    "R$": {"BRL"},
    "£": {"GBP"},
    "₹": {"INR"},
    **{sign: {"UAH"} for sign in ["₴", "ГРН", "ГРН."]},
    "₩": {"KRW"},
    "ZŁ": {"PLN"},
    "KČ": {"CZK"},
    "FT": {"HUF"},
    "LEI": {"RON"},
}
_SIGN = "|".join(["[A-Z]{3}", *map(re.escape, _SIGNS), ""])
_PRICE = re.compile(rf"({_SIGN}) ?([0-9](?:[0-9 '.,]*[0-9])?)([.,]--?)? ?({_SIGN})", re.IGNORECASE)
# Three decimals are left out on purpose: 1.500 is never read as one and a half. Nor is the slip 1.5000.
_NUMBER = {
    mark: re.compile(
        rf"(?P<whole>[0-9]+|[1-9][0-9]{{0,2}}(?P<group>[ '{other}])[0-9]{{3}}(?:(?P=group)[0-9]{{3}})*)"
        rf"(?:[{mark}](?P<fraction>[0-9]{{1,2}}|(?<=.{{5}})[0-9]{{2}}00))?"
    )
    for mark, other in [(".", ","), (",", ".")]
}
_AMBIGUOUS = re.compile(r"[1-9][0-9]{0,2}[.,][0-9]{3}")
_LONGEST = 40
# Full-width characters, and the Swiss apostrophe. NFKC would go too far, and read 1² as 12.
_PLAIN_FORMS = {code + 0xFEE0: code for code in range(0x21, 0x7F)} | {0x2019: 0x27}


class PriceError(ValueError):
    """Forms show these too, so none speaks of files or of the importer's options."""


class AmbiguousPrice(PriceError):
    """Only a decimal mark could settle it."""

    def __init__(self, text: str, plain: str) -> None:
        self.words = {"text": text, "plain": plain}
        super().__init__(f"“{text}” is ambiguous. Write {plain} if that is meant.")


def parse_price(
    written: str | Decimal,
    *,
    stated_currencies: Iterable[str] = (),
    default_currency: str = "",
    decimal_mark: str = "",
    is_charged: bool = True,
) -> Money | None:
    """None for a blank or zero.

    `stated_currencies` were given for this very price, and must agree with any sign in the text.
    `default_currency` serves where nothing else settles it. `decimal_mark` settles 1.500 and 1,500.
    An amount that `is_charged`, unlike a cost, must reach Stripe's minimum.
    """
    amount, signs = (written, []) if isinstance(written, Decimal) else _split(written, decimal_mark)
    if not amount:
        return None
    try:
        price = Money.from_decimal(amount, _currency((*signs, *stated_currencies), default_currency))
    except MoneyError as error:
        raise PriceError(str(error)) from error
    if is_charged and price.minor < (least := CURRENCIES[price.currency].minimum_minor):
        raise PriceError(f"Stripe cannot charge less than {Money(least, price.currency)}.")
    return price


def is_currency(text: str) -> bool:
    return text.upper() in _SIGNS


def decimal_mark_in(written: str) -> str:
    """The mark that this price can only have been written with, if it shows one."""
    match = _PRICE.fullmatch(_tidy(written)[:_LONGEST])
    if not match or _AMBIGUOUS.fullmatch(number := _number(match)):
        return ""
    marks = [mark for mark in _NUMBER if _NUMBER[mark].fullmatch(number)]
    return marks[0] if len(marks) == 1 else ""


def _tidy(written: str) -> str:
    return " ".join(written.split()).translate(_PLAIN_FORMS)


def _number(price: re.Match[str]) -> str:
    number, dash = price.group(2, 3)
    return number + dash[0] + "00" if dash else number


def _split(written: str, decimal_mark: str) -> tuple[Decimal, list[str]]:
    if not (text := _tidy(written)):
        return Decimal(0), []
    if len(text) <= _LONGEST and (match := _PRICE.fullmatch(text)):
        number = _number(match)
        if _AMBIGUOUS.fullmatch(number) and decimal_mark in ("", number[-4]):
            raise AmbiguousPrice(text, number[:-4] + number[-3:])
        for mark in decimal_mark or ".,":
            if parts := _NUMBER[mark].fullmatch(number):
                whole = parts["whole"].replace(parts["group"] or " ", "")
                return Decimal(f"{whole}.{parts['fraction'] or 0}"), [match[1], match[4]]
    raise PriceError(f"“{text[:_LONGEST]}” is not a price. Write it like 1500 or 1500.50.")


@lru_cache
def _currency(written: tuple[str, ...], default: str) -> str:
    signs = [sign for sign in written if sign]
    if unknown := [sign for sign in signs if not is_currency(sign)]:
        raise PriceError(f"“{unknown[0][:_LONGEST]}” is not a supported currency.")
    if not signs:
        if not default:
            raise PriceError("The price has no currency. State one.")
        return default
    possible = set.intersection(*(_SIGNS[sign.upper()] for sign in signs))
    if not possible:
        raise PriceError(f"The currencies disagree: {', '.join(signs)}.")
    if default in possible:
        return default
    if len(possible) > 1:
        raise PriceError(f"“{signs[0]}” is the sign of several currencies. State which.")
    return possible.pop()
