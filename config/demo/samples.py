"""The sample portfolio, in the shop's catalogue and in the stand-in registry."""

import csv
from decimal import Decimal
from pathlib import Path

from django.contrib.auth.models import User
from django.db import transaction

from catalog.categories import parse_categories
from catalog.models import DiscountCode, Domain, RegistrarAccount
from catalog.names import parse_name
from config.owners import make_owner
from core.money import Money
from fulfillment.marketplaces.models import Marketplace
from fulfillment.marketplaces.sync import sync_now
from fulfillment.registrars.directory import KNOWN
from payments.stripe.account import stamp_database
from sandbox import marketplaces
from sandbox.registrars import credentials
from sandbox.server import Sandbox
from seller.changing import change_settings

Row = dict[str, str]

OWNER = "owner@example.com"
PORTFOLIO = Path(__file__).with_suffix(".csv")
REGISTRARS_WITH_AN_API = ("namecom", "godaddy", "spaceship", "dnsimple")
DISCOUNT_CODE = "WELCOME10"
WAYS_TO_PAY = {
    "bank_transfer": True,
    "wire_details": "Example Names\nIBAN DE89 3704 0044 0532 0130 00\nExample Bank",
}


def read(table: Path = PORTFOLIO) -> list[Row]:
    with table.open(encoding="utf-8") as file:
        return [
            row | {"name": parse_name(row["name"], allow_reserved=True).ascii} for row in csv.DictReader(file)
        ]


def fill_sandbox(sandbox: Sandbox, rows: list[Row]) -> None:
    for row in rows:
        sandbox.registry.register(row["name"], row["registrar"])
        if row["at_afternic"]:
            sandbox.marketplaces.add("afternic", row["name"], int(row["at_afternic"]) * 100)


@transaction.atomic
def open_shop(password: str, rows: list[Row]) -> User:
    """Gives its owner."""
    stamp_database()
    owner = make_owner(OWNER, password)
    _fill_catalogue(rows)
    change_settings(WAYS_TO_PAY, owner)
    return owner


def _fill_catalogue(rows: list[Row]) -> None:
    accounts = {key: _account(key) for key in REGISTRARS_WITH_AN_API}
    for row in rows:
        account = accounts.get(row["registrar"])
        price = Money.from_decimal(Decimal(row["price"]), row["currency"]) if row["price"] else None
        cost = Money.from_decimal(Decimal(row["cost"]), "USD")
        listing = {
            "price_minor": price.minor if price else None,
            "currency": row["currency"],
            "description": row["description"],
            "featured": bool(row.get("featured")),
            "max_lease_months": int(row["lease_months"]) if row["lease_months"] else None,
            "categories": parse_categories([row["categories"]]),
            "cost_minor": cost.minor,
            "cost_currency": cost.currency,
            "bought_on": row["bought_on"],
            "account": account,
            "registrar": "" if account else KNOWN[row["registrar"]].label,
        }
        Domain.objects.get_or_create(name=row["name"], defaults=listing)
    afternic = {"adapter_key": "afternic", "credentials": marketplaces.credentials("afternic")}
    sync_now(Marketplace.objects.get_or_create(name="Afternic", defaults=afternic)[0])
    DiscountCode.objects.get_or_create(code=DISCOUNT_CODE, defaults={"percent_off": 10})


def _account(registrar: str) -> RegistrarAccount:
    details = {"registrar": registrar, "credentials": credentials(registrar)}
    return RegistrarAccount.objects.get_or_create(name=registrar, defaults=details)[0]
