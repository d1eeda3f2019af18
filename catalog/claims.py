"""What the catalogue needs to know of sales. The app that makes them answers, through `answer_with`."""

from typing import Any, Protocol

from django.db.models import QuerySet

Claims = QuerySet[Any]
"""Rows with a `domain` and a `discount`."""


class Sales(Protocol):
    def holding(self) -> Claims:
        """Those that hold their name: reserved, being handed over, or sold by this shop.

        Each has a `number`, and a page in the admin.
        """

    def under_way(self) -> Claims:
        """Those that hold it and have not handed it over. Each says whether it `is_paid`."""

    def promised(self) -> Claims:
        """Accepted offers that reserve their name. Each has a page in the admin, and no `discount`."""

    def paid(self) -> Claims:
        """Those that hold it and are paid, or whose hand-over is still being taken back."""

    def handed_over(self) -> Claims: ...

    def is_paid_without_order(self, name: str) -> bool:
        """Whether staff have yet to settle a payment for this name whose order the shop lacks."""


_sales: Sales


def answer_with(source: Sales) -> None:
    global _sales
    _sales = source


def sales() -> Sales:
    return _sales
