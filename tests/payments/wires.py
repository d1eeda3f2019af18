"""An order that is paid by wire."""

from core.money import Money
from payments.wire import entries
from payments.wire.statement_line import StatementLine
from tests.seller.choices import choose
from tests.support.shop import NAME, PRICE

DETAILS = "Harbor Names Ltd\nIBAN DE89 3704 0044 0532 0130 00"


def wire_order(shop, name=NAME, **request):
    choose(wire_details=DETAILS)
    return shop.seal(name, payment_method="wire", **request)


def line(minor=PRICE, currency="EUR", reference="TX-1001"):
    return StatementLine.of(Money(minor, currency), reference)


def record(shop, order, *amount, by="staff@example.com", **reference):
    payment = entries.record_wire(order, line(*amount, **reference), shop.staff(by))
    shop.drain()
    return payment
