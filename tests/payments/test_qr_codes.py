import pytest

from core.money import Money
from payments.bank.qr_code import Payee, epc_text, payee_in

IBAN = "DE89370400440532013000"


def test_the_code_has_the_guidelines_lines():
    text = epc_text(Payee("Größe\n GmbH", IBAN, "COBADEFFXXX"), Money(3_500_005, "EUR"), "DS-1")
    assert text == f"BCD\n002\n1\nSCT\nCOBADEFFXXX\nGröße GmbH\n{IBAN}\nEUR35000.05\n\n\nDS-1"


@pytest.mark.parametrize(
    ("payee", "amount"),
    [
        (Payee("Shop", IBAN), Money(100, "USD")),
        (Payee("Shop", IBAN), Money(10**11, "EUR")),
        (Payee("S" * 71, IBAN), Money(100, "EUR")),
        (Payee("", IBAN), Money(100, "EUR")),
        (Payee("Shop", "UA213223130000026007233566001"), Money(100, "EUR")),
    ],
)
def test_a_transfer_that_the_code_cannot_hold_gets_none(payee, amount):
    assert epc_text(payee, amount, "DS-1") == ""


@pytest.mark.parametrize(
    ("details", "payee"),
    [
        (f"Harbor, Ltd\n{IBAN}", Payee("Harbor, Ltd", IBAN)),
        ("Account holder: Harbor\nIBAN: DE89 3704 0044 0532 0130 00\nBIC: COBADEFF", Payee("Harbor", IBAN)),
        ("Harbor\nBE68 5390 0754 7034 BIC GKCCBEBB", Payee("Harbor", "BE68539007547034")),
        (f"Bank: Commerzbank\n{IBAN}", None),
        (f"IBAN {IBAN}\nHarbor", None),
        (f"Harbor\n{IBAN}\nBE68539007547034", None),
        ("Harbor\nDE89370400440532013001", None),
        ("", None),
    ],
)
def test_the_sellers_text_gives_a_payee_only_where_there_is_no_doubt(details, payee):
    assert payee_in(details) == payee
