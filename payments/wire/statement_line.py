"""What staff copy from the bank statement."""

import unicodedata
from dataclasses import dataclass
from datetime import date, timedelta

from django.utils import timezone
from django.utils.translation import gettext as _

from core.money import CURRENCIES, Money
from orders.errors import Refusal

LONGEST_REFERENCE = 140
LARGEST_MINOR = 10**15
# Anything older is taken for a slip in the year.
OLDEST = timedelta(days=730)


class BadLine(Refusal):
    code = "bad_statement_line"

    def __init__(self, field: str, message: str) -> None:
        super().__init__(message)
        self.field = field


def plain_reference(typed: str) -> str:
    """Statements space and capitalise one reference in several ways, and copying brings invisible marks."""
    text = unicodedata.normalize("NFKC", typed).upper()
    return "".join(each for each in text if each.isprintable() and not each.isspace())


@dataclass(frozen=True)
class StatementLine:
    amount: Money
    reference: str
    booked_on: date

    @classmethod
    def of(cls, amount: Money, reference: str, booked_on: date | None = None) -> "StatementLine":
        """Raises `BadLine`. With no date, it was booked today."""
        today, reference = timezone.localdate(), plain_reference(reference)
        if amount.currency not in CURRENCIES:
            raise BadLine("currency", _("The shop does not support this currency."))
        if not 0 < amount.minor < LARGEST_MINOR:
            raise BadLine("amount", _("Enter the amount that the statement shows, above zero."))
        if not 0 < len(reference) <= LONGEST_REFERENCE:
            raise BadLine(
                "reference", _("Enter the bank's reference, in %d characters at most.") % LONGEST_REFERENCE
            )
        # The bank's day may be ahead of the shop's.
        if booked_on and not today - OLDEST <= booked_on <= today + timedelta(days=1):
            raise BadLine(
                "booked_on", _("Enter a day in the last two years, and none that is still to come.")
            )
        return cls(amount, reference, booked_on or today)
