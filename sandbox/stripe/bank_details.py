"""The invented accounts to which a Customer sends a bank transfer. Each Customer has their own numbers."""

from zlib import crc32

from sandbox.http import Json

TRANSFER_TYPES = {
    "eur": "eu_bank_transfer",
    "usd": "us_bank_transfer",
    "gbp": "gb_bank_transfer",
    "jpy": "jp_bank_transfer",
    "mxn": "mx_bank_transfer",
}
NETWORKS = {
    "iban": ["sepa"],
    "aba": ["ach", "domestic_wire_us"],
    "swift": ["swift"],
    "sort_code": ["bacs", "fps"],
    "zengin": ["zengin"],
    "spei": ["spei"],
}
IBAN_BANKS = {"DE": "11111111", "FR": "1111111111000", "IE": "SAND1111", "NL": "SAND"}
BANK = "Sandbox Bank"


def financial_addresses(transfer: Json, customer: str, holder: str) -> list[Json]:
    """`transfer` is the intent's `payment_method_options.customer_balance.bank_transfer`."""
    number = f"{crc32(customer.encode()):010}"
    country = transfer.get("eu_bank_transfer", {}).get("country") or transfer["type"][:2].upper()
    accounts: dict[str, Json]
    match country:
        case "US":
            account = {"account_number": number, "account_type": "checking", "bank_name": BANK}
            accounts = {
                "aba": account | {"routing_number": "110000000"},
                "swift": account | {"swift_code": "SANDUS00XXX"},
            }
        case "GB":
            accounts = {"sort_code": {"account_number": number[2:], "sort_code": "108800"}}
        case "JP":
            bank = {"bank_code": "0000", "bank_name": BANK, "branch_code": "001", "branch_name": "Main"}
            accounts = {"zengin": bank | {"account_number": number[3:], "account_type": "futsu"}}
        case "MX":
            accounts = {"spei": {"bank_code": "002", "bank_name": BANK, "clabe": f"00200000{number}"}}
        case _:
            iban = _iban(country, IBAN_BANKS[country] + number)
            accounts = {"iban": {"iban": iban, "bic": f"SAND{country}22XXX", "country": country}}
    place = {"line1": "1 Example Street", "city": "Example", "postal_code": "10000", "country": country}
    common = {"account_holder_name": holder, "account_holder_address": place, "bank_address": place}
    wanted = {
        "iban" if type == "sepa" else type for type in transfer.get("requested_address_types", accounts)
    }
    return [
        {"type": type, "supported_networks": NETWORKS[type], type: account | common}
        for type, account in accounts.items()
        if type in wanted
    ]


def sender(currency: str, reference: str | None, network: str) -> Json:
    """What Stripe learns of a transfer that has arrived."""
    type = TRANSFER_TYPES[currency]
    details = {
        "eur": {"bic": "BANKDEAAXXX", "iban_last4": "7089"},
        "usd": {"network": network},
        "gbp": {"account_number_last4": "2345", "sort_code": "108800"},
        "jpy": {"sender_bank": BANK, "sender_branch": "Main"},
    }.get(currency)
    told = {type: details | {"sender_name": "Example Buyer"}} if details else {}
    return {"type": type, "reference": reference, **told}


def _iban(country: str, account: str) -> str:
    digits = "".join(str(int(character, 36)) for character in f"{account}{country}00")
    return f"{country}{98 - int(digits) % 97:02}{account}"
