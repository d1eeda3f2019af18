"""A document's amounts. All of it is pure."""

from collections.abc import Iterable
from dataclasses import dataclass


@dataclass(frozen=True)
class Sums:
    total: int = 0
    tax: int = 0
    # The same tax in the seller's own currency, if that is another.
    home_tax: int = 0

    def part(self, total: int) -> "Sums":
        """With its share of the tax. Taken from what is left each time, the parts add up to the cent."""
        tax, home_tax = (
            (2 * each * total + self.total) // (2 * self.total) for each in (self.tax, self.home_tax)
        )
        return Sums(total, tax, home_tax)


def balance(signed: Iterable[tuple[int, Sums]]) -> Sums:
    """What is left of invoices, which count 1, after credit notes, which count -1."""
    columns = zip(*((sign * s.total, sign * s.tax, sign * s.home_tax) for sign, s in signed), strict=True)
    return Sums(*map(sum, columns))
