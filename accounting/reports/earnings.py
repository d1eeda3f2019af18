"""Tax by country and rate, and profit by name. Days are the shop's, and nothing is converted."""
# ruff: noqa: S608 (the fragments are constants)

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, datetime, time
from decimal import Decimal
from itertools import groupby
from typing import Any

from accounting.ledger.movements import MOVEMENTS, streamed
from accounting.reports.selection import Selection
from core.money import Money
from orders.pricing.tax_rules import TaxReason
from seller import countries
from seller.settings import shop_settings

_CHOSEN = f"""
    WITH {MOVEMENTS}, chosen AS (
        SELECT m.*, p.order_id, p.accepted AND p.instalment = 1 AND m.kind = 'sale' AS is_first
        FROM movement m JOIN payments_payment p ON p.id = m.payment_id
        JOIN orders_order o ON o.id = p.order_id
        WHERE m.moved_at BETWEEN %(since)s AND %(until)s
        AND (%(everything)s OR p.payment_id = ANY(%(references)s) OR o.number = ANY(%(references)s))
    )
"""
_TAX = f"""
    {_CHOSEN}
    SELECT coalesce(b.country, ''), b.tax_percent, b.tax_reason, currency, sum(billed - tax), sum(tax),
        CASE WHEN bool_and(tax = 0 OR home_tax IS NOT NULL) AND count(DISTINCT nullif(home_currency, '')) = 1
            THEN sum(home_tax) END,
        max(home_currency)
    FROM chosen LEFT JOIN orders_billing b USING (order_id) WHERE billed <> 0
    GROUP BY 1, 2, 3, 4 ORDER BY 4, 1, 2, 3
"""
# A name's cost counts with its first payment, unless the sale was undone and the name is the seller's again.
_PROFIT = f"""
    {_CHOSEN}, figure (name, currency, net, fees, commission, cost, unknown_fees, unknown_costs) AS (
        SELECT o.domain_name, part.*
        FROM chosen c JOIN orders_order o ON o.id = c.order_id JOIN catalog_domain d ON d.id = o.domain_id,
        LATERAL (VALUES
            (c.currency, CASE WHEN is_sale THEN gross - tax ELSE 0 END, 0, 0, 0, (fee IS NULL)::int,
                (is_first AND o.holds_name AND d.cost_minor IS NULL)::int),
            (CASE WHEN fee <> 0 THEN fee_currency END, 0, -fee, 0, 0, 0, 0),
            (CASE WHEN is_first AND o.holds_name THEN d.cost_currency END, 0, 0, 0, d.cost_minor, 0, 0)
        ) part
        UNION ALL
        SELECT d.name COLLATE "default", part.* FROM catalog_domain d, LATERAL (VALUES
            (sale_currency, sale_price_minor, 0, coalesce(commission_minor, 0), 0, 0,
                (cost_minor IS NULL)::int),
            (cost_currency, 0, 0, 0, cost_minor, 0, 0)
        ) part
        WHERE %(everything)s AND status_reason = 'sold_elsewhere' AND sale_currency <> ''
        AND sold_on BETWEEN %(start)s AND %(end)s
    )
    SELECT coalesce(name, ''), currency, sum(net), sum(fees), sum(commission), sum(cost), sum(unknown_fees),
        sum(unknown_costs)
    FROM figure WHERE currency <> '' GROUP BY currency, ROLLUP (name)
    ORDER BY name IS NOT NULL, max(sum(net)) OVER (PARTITION BY name) DESC, name, sum(net) DESC, currency
"""


@dataclass(frozen=True)
class TaxLine:
    country: str
    # None for orders that were placed while the shop knew nothing of tax.
    percent: Decimal | None
    reason: str
    net: Money
    tax: Money
    # As the invoices state it. None unless each of them does.
    home_tax: Money | None

    @property
    def country_name(self) -> str:
        return countries.name_of(self.country) if self.country else ""

    @property
    def reason_label(self) -> str:
        return str(TaxReason(self.reason).label) if self.reason else ""


@dataclass(frozen=True)
class Profit:
    """In one currency. A name that was bought in one and sold in another has two."""

    # Empty for the total of all names.
    name: str
    net: Money
    fees: Money
    commission: Money
    cost: Money
    unknown_fees: int
    unknown_costs: int

    @property
    def profit(self) -> Money:
        spent = self.fees.minor + self.commission.minor + self.cost.minor
        return Money(self.net.minor - spent, self.net.currency)


def tax_lines(selection: Selection) -> Iterator[TaxLine]:
    for country, percent, reason, currency, net, tax, home_tax, home in streamed(
        _TAX, _parameters(selection)
    ):
        at_home = None if home_tax is None else Money(int(home_tax), home)
        rate = None if percent is None else Decimal(f"{percent.normalize():f}")
        yield TaxLine(
            country, rate, reason or "", Money(int(net), currency), Money(int(tax), currency), at_home
        )


def profits(selection: Selection) -> Iterator[list[Profit]]:
    """The totals, and then each name's, with the largest sales first."""
    rows = streamed(_PROFIT, _parameters(selection))
    return ([*map(_profit, own)] for _, own in groupby(rows, key=lambda row: row[0]))


def _profit(row: tuple[Any, ...]) -> Profit:
    name, currency, *amounts, unknown_fees, unknown_costs = row
    net, fees, commission, cost = (Money(int(minor), currency) for minor in amounts)
    return Profit(name, net, fees, commission, cost, unknown_fees, unknown_costs)


def _parameters(selection: Selection) -> dict[str, object]:
    start, end, zone = selection.start or date.min, selection.end or date.max, shop_settings().zone
    return {
        "start": start,
        "end": end,
        "since": datetime.combine(start, time.min, zone),
        "until": datetime.combine(end, time.max, zone),
        "everything": not selection.references,
        "references": list(selection.references),
    }
