"""The QR code that fills in a SEPA transfer in a banking app, as the guideline EPC069-12 defines it."""

import re
from base64 import b64encode
from typing import NamedTuple

import qrcode
from qrcode.image.svg import SvgPathFillImage
from stdnum import iban

from core.money import Money

LARGEST_MINOR = 99_999_999_999
LONGEST_NAME, MOST_BYTES = 70, 331
_SEPA = re.compile(
    "A[DLT]|B[EG]|C[HYZ]|D[EK]|E[ES]|F[IR]|G[BIR]|H[RU]|I[EST]|L[ITUV]|M[CDEKT]|N[LO]|P[LT]|R[OS]|S[EIKM]|VA"
)
# In one piece, or in groups of four.
_IBAN = re.compile(r"\b[A-Z]{2}[0-9]{2}(?:[A-Z0-9]{11,30}|(?: [A-Z0-9]{4}){2,7}(?: [A-Z0-9]{1,3})?)\b")
_HOLDER = re.compile(r"(?:(?:account holder|holder|beneficiary|name) *: *)?([^:]+)", re.IGNORECASE)


class Payee(NamedTuple):
    name: str
    iban: str
    bic: str = ""


def payee_in(details: str) -> Payee | None:
    """From the seller's own text, if its first line names the holder and it has exactly one IBAN."""
    holder = _HOLDER.fullmatch(details.strip().partition("\n")[0])
    candidates = _IBAN.findall(details)
    if not holder or len(candidates) != 1 or _IBAN.search(holder[0]):
        return None
    # The word that follows, such as BIC, can look like one more group.
    readings = candidates[0], candidates[0].rpartition(" ")[0]
    number = next((each for each in readings if iban.is_valid(each, check_country=False)), None)
    return Payee(holder[1], iban.compact(number)) if number else None


def epc_text(payee: Payee, amount: Money, reference: str) -> str:
    """Empty if the code cannot hold this transfer as it is."""
    name = " ".join(payee.name.split())
    # Version 2 in UTF-8. The two empty lines are the purpose and the structured reference.
    lines = ["BCD", "002", "1", "SCT", payee.bic, name, payee.iban, f"EUR{amount.decimal}", "", "", reference]
    text = "\n".join(lines)
    fits = (
        0 < len(name) <= LONGEST_NAME and amount.minor <= LARGEST_MINOR and len(text.encode()) <= MOST_BYTES
    )
    return text if fits and amount.currency == "EUR" and _SEPA.match(payee.iban) else ""


def picture(text: str) -> str:
    code = qrcode.make(text, error_correction=qrcode.ERROR_CORRECT_M, image_factory=SvgPathFillImage)
    return f"data:image/svg+xml;base64,{b64encode(code.to_string()).decode()}"
