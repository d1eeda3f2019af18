"""The sample portfolio, in the shop's catalogue and in the stand-in registry."""

import csv
from decimal import Decimal
from pathlib import Path

from django.db import transaction

from catalog.categories import parse_categories
from catalog.models import DiscountCode, Domain, RegistrarAccount
from catalog.names import parse_name
from core.money import Money
from fulfillment.marketplaces.models import Marketplace
from fulfillment.marketplaces.sync import sync_now
from fulfillment.registrars.directory import KNOWN
from sandbox import marketplaces
from sandbox.registrars import credentials
from sandbox.server import Sandbox

REGISTRARS_WITH_AN_API = ("namecom", "godaddy", "spaceship", "dnsimple")
AT_AFTERNIC = {"harbor.example": 1450_00, "copper.example": 1995_00, "juniper.example": 1200_00}
DISCOUNT_CODE = "WELCOME10"
WAYS_TO_PAY = {
    "bank_transfer": True,
    "wire_details": "Example Names\nIBAN DE89 3704 0044 0532 0130 00\nExample Bank",
}


def _rows() -> list[dict[str, str]]:
    with Path(__file__).with_suffix(".csv").open(encoding="utf-8") as file:
        return [
            row | {"name": parse_name(row["name"], allow_reserved=True).ascii} for row in csv.DictReader(file)
        ]


def fill_registry(state: Path) -> None:
    with Sandbox() as sandbox:
        for row in _rows():
            sandbox.registry.register(row["name"], row["registrar"])
        for name, price in AT_AFTERNIC.items():
            sandbox.marketplaces.add("afternic", name, price)
        sandbox.save(state)


@transaction.atomic
def fill_catalogue() -> None:
    accounts = {key: _account(key) for key in REGISTRARS_WITH_AN_API}
    for row in _rows():
        account = accounts.get(row["registrar"])
        price = Money.from_decimal(Decimal(row["price"]), row["currency"]) if row["price"] else None
        cost = Money.from_decimal(Decimal(row["cost"]), "USD")
        listing = {
            "price_minor": price.minor if price else None,
            "currency": row["currency"],
            "description": row["description"],
            "featured": bool(row["featured"]),
            "max_lease_months": 24 if row["featured"] else None,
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
