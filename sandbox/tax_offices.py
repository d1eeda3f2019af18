"""The European Commission's VIES, and the European Central Bank's reference rates."""

import secrets
from datetime import UTC, date, datetime, timedelta

from sandbox.http import Request, Response, Route

# For a person who tries the demo. Any other id is in force.
UNKNOWN_ID, UNANSWERED_ID = "NL000099998B57", "BE0999999922"
# Invented, and the same every day. The bank publishes none for the hryvnia.
PER_EURO = """AUD 1.6 BRL 6.25 CAD 1.5 CHF 0.94 CZK 25 DKK 7.46 GBP 0.85 HKD 8.5 HUF 400 INR 95 ISK 145
    JPY 160 KRW 1500 MXN 21 NOK 11.5 NZD 1.8 PLN 4.25 RON 5 SEK 11 SGD 1.45 USD 1.25"""


class TaxOffices:
    def __init__(self) -> None:
        self.routes: list[Route] = [
            ("POST", "/vies/check-vat-number", self._check),
            ("GET", "/ecb/data/EXR/{series}", self._rates),
        ]
        self.reset()

    def reset(self) -> None:
        self.unknown_ids = {UNKNOWN_ID}
        # While this names one of VIES's errors, every check gets it.
        self.vies_error = ""
        words = PER_EURO.split()
        self.per_euro = dict(zip(words[::2], words[1::2], strict=True))

    def _check(self, request: Request) -> Response:
        asked = request.json()
        country, number = asked.get("countryCode"), asked.get("vatNumber")
        requester = asked.get("requesterMemberStateCode", "") + asked.get("requesterNumber", "")
        if not (country and number) or country == "GR":
            return _error("INVALID_INPUT")
        if self.vies_error or country + number == UNANSWERED_ID:
            return _error(self.vies_error or "MS_UNAVAILABLE")
        if requester in self.unknown_ids:
            return _error("INVALID_REQUESTER_INFO")
        is_valid = country + number not in self.unknown_ids
        is_disclosed = is_valid and country not in ("DE", "ES")
        return Response.json(
            {
                "countryCode": country,
                "vatNumber": number,
                "requestDate": datetime.now(UTC).isoformat(timespec="milliseconds").replace("+00:00", "Z"),
                "valid": is_valid,
                "requestIdentifier": f"WAPI{secrets.token_hex(6).upper()}" if requester else "",
                "name": "SANDBOX TRADING" if is_disclosed else "---",
                "address": "1 EXAMPLE STREET" if is_disclosed else "---",
            }
        )

    def _rates(self, request: Request, series: str) -> Response:
        first, last = (date.fromisoformat(request.query[key]) for key in ("startPeriod", "endPeriod"))
        days = [first + timedelta(days=offset) for offset in range((last - first).days + 1)]
        rows = [
            f"EXR.D.{currency}.EUR.SP00.A,D,{currency},EUR,SP00,A,{day},{self.per_euro[currency]}"
            for currency in series.split(".")[1].split("+")
            for day in days
            if currency in self.per_euro and day.weekday() < 5
        ]
        heading = "KEY,FREQ,CURRENCY,CURRENCY_DENOM,EXR_TYPE,EXR_SUFFIX,TIME_PERIOD,OBS_VALUE"
        return Response(
            200, "\r\n".join([heading, *rows] if rows else []).encode(), {"Content-Type": "text/csv"}
        )


def _error(code: str) -> Response:
    return Response.json({"actionSucceed": False, "errorWrappers": [{"error": code}]})
