"""What is listed and sold at the stand-in marketplaces, and the controls that tests and visitors use."""

from dataclasses import dataclass, field
from datetime import UTC, datetime
from typing import Any

from sandbox.http import Json

KEYS = ("afternic", "sedo", "sellerhub")
SECRET = "seller-secret"  # noqa: S105


@dataclass
class Listed:
    """Amounts are in cents. `extras` are the marketplace's other settings, under its own names."""

    price: int = 0
    least_offer: int = 0
    floor: int = 0
    currency: str = "USD"
    for_sale: bool = True
    sold: bool = False
    extras: Json = field(default_factory=dict)


@dataclass
class Deal:
    id: str
    name: str
    price: int
    at: datetime
    is_purchase: bool = False
    cancelled: bool = False


@dataclass
class State:
    listings: dict[str, dict[str, Listed]] = field(default_factory=lambda: {key: {} for key in KEYS})
    deals: dict[str, list[Deal]] = field(default_factory=lambda: {key: [] for key in KEYS})
    # The marketplaces that refuse the key, say that they are busy, or say yes to a write and do nothing.
    revoked: set[str] = field(default_factory=set)
    busy: set[str] = field(default_factory=set)
    deaf: set[str] = field(default_factory=set)
    # Their lists end after so many names, whatever the total says.
    cut_at: dict[str, int] = field(default_factory=dict)


def credentials(key: str) -> dict[str, str]:
    if key == "sedo":
        return {"partner_id": "1234", "sign_key": "sign-key", "username": "seller", "password": SECRET}
    return {"api_key": "seller", "api_secret": SECRET}


class World:
    def __init__(self) -> None:
        self.reset()

    def reset(self) -> None:
        self.state = State()

    def __getitem__(self, key: str) -> dict[str, Listed]:
        return self.state.listings[key]

    def add(self, key: str, name: str, price: int = 2000_00, **more: Any) -> Listed:
        self[key][name] = Listed(price, **more)
        return self[key][name]

    def is_on_sale(self, key: str, name: str) -> bool:
        listed = self[key].get(name)
        return listed is not None and listed.for_sale and not listed.sold

    def sell(self, key: str, name: str) -> Deal | None:
        """A stranger buys the name, if it is on sale. The registry does not hear of it."""
        if not self.is_on_sale(key, name):
            return None
        self[key][name].sold, self[key][name].for_sale = True, False
        return self.deal(key, name, self[key][name].price)

    def deal(self, key: str, name: str, price: int, *, is_purchase: bool = False) -> Deal:
        deals = self.state.deals[key]
        deals.append(Deal(f"T{1001 + len(deals)}", name, price, datetime.now(UTC), is_purchase))
        return deals[-1]

    def names(self, key: str, skip: int, take: int) -> list[str]:
        return sorted(self[key])[: self.state.cut_at.get(key)][skip : skip + take]

    def deals_since(self, key: str, since: datetime) -> list[Deal]:
        return [deal for deal in self.state.deals[key] if deal.at >= since]
