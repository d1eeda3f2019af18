"""The registry's rules, and the controls with which a test or a visitor plays everyone but the shop."""

import zlib
from dataclasses import replace
from datetime import UTC, date, datetime, timedelta

from sandbox.registrars.records import Books, Name, State, new_code, today

YEAR = timedelta(days=365)
TRANSFER_LOCK = timedelta(days=60)


class RegistryRefusal(Exception):
    """The registry says no, as it would to a buyer."""


def credentials(registrar: str, account: str = "seller") -> dict[str, str]:
    """What the stand-in accepts. Every account exists, and its secret is its name followed by "-secret"."""
    secret = f"{account}-secret"
    return {
        "namecom": {"username": account, "token": secret},
        "godaddy": {"api_key": account, "api_secret": secret},
        "spaceship": {"api_key": account, "api_secret": secret},
        "dnsimple": {"account_id": str(number_of(account)), "token": secret},
        "dynadot": {"api_key": account, "api_secret": secret},
        "namecheap": {"username": account, "client_ip": "192.0.2.1", "api_key": secret},
        "porkbun": {"api_key": f"pk1_sb_{account}", "api_secret": secret},
    }[registrar]


def number_of(name: str) -> int:
    return zlib.crc32(name.encode())


class World:
    credentials = staticmethod(credentials)

    def __init__(self) -> None:
        self.state = State()

    def reset(self) -> None:
        self.state = State()

    def __getitem__(self, name: str) -> Name:
        if name not in self.state.names:
            raise RegistryRefusal(f"{name} is not registered.")
        return self.state.names[name]

    def books(self, name: str) -> Books:
        return self.state.books.setdefault(name, Books())

    # The seller

    def register(
        self,
        name: str,
        registrar: str = "namecom",
        account: str = "seller",
        *,
        registered_on: date | None = None,
        expires_on: date | None = None,
        transfer_locked_until: date | None = None,
    ) -> Name:
        """By default a locked name, three years old, with a year to run. It replaces any earlier one."""
        self.state.names[name] = Name(
            name,
            registrar,
            account,
            registered_on or today() - 3 * YEAR,
            expires_on or today() + YEAR,
            transfer_locked_until,
        )
        return self[name]

    def set_locked(self, name: str, locked: bool) -> None:
        self[name].locked = locked
        self.books(name).locks += locked
        self.books(name).unlocks += not locked
        if not locked:
            self.books(name).opened_at += (datetime.now(UTC),)

    def read_code(self, name: str) -> dict[str, str]:
        """The part of a reply that holds the code."""
        self.books(name).code_reads += 1
        return {"authCode": self[name].code} if self[name].shows_code else {}

    def change_code(self, name: str) -> str:
        self[name].code = new_code()
        return self[name].code

    def push(self, name: str, recipient: str) -> None:
        self[name].pending_push = recipient
        self.books(name).pushes.append(recipient)
        self.books(name).opened_at += (datetime.now(UTC),)

    # The buyer

    def transfer(
        self,
        name: str,
        code: str,
        to_registrar: str,
        *,
        account: str = "buyer",
        pending: bool = False,
        rehearsed: bool = False,
    ) -> None:
        """`rehearsed` stands for a seller who has unlocked the name by hand and passed on its real code."""
        record = self[name]
        free_from = max(record.registered_on + TRANSFER_LOCK, record.transfer_locked_until or date.min)
        for stands_in_the_way, why in (
            (code != record.code and not rehearsed, "The code is wrong."),
            (record.locked and not rehearsed, "The name is locked."),
            (record.transfer_protected, "The name has transfer protection."),
            (record.registry_status, f"The registry shows “{record.registry_status}”."),
            (record.expired, "The name has expired."),
            (today() < free_from, f"The name cannot change registrar until {free_from}."),
            (record.pending_transfer, "A transfer is already pending."),
            (to_registrar == record.registrar, "The name is already at that registrar."),
        ):
            if stands_in_the_way:
                raise RegistryRefusal(why)
        record.pending_transfer = (to_registrar, account)
        if not pending:
            self.finish_transfer(name)

    def finish_transfer(self, name: str) -> None:
        destination = self[name].pending_transfer
        if destination is None:
            raise RegistryRefusal("No transfer is pending.")
        self.move(name, *destination)

    def accept_push(self, name: str) -> None:
        record = self[name]
        if record.pending_push is None:
            raise RegistryRefusal("No push is pending.")
        self.move(name, record.registrar, record.pending_push)

    # Mishaps

    def move(self, name: str, registrar: str, account: str) -> None:
        record = self[name]
        if registrar != record.registrar:
            record.transfer_locked_until = today() + TRANSFER_LOCK
            record.expires_on += YEAR
        record.registrar, record.account, record.locked, record.code = registrar, account, True, new_code()
        record.pending_transfer = record.pending_push = None
        record.status, record.transfer_protected = "", False
        self.books(name).moves.append((registrar, account))

    def lose(self, name: str, to_registrar: str = "dynadot") -> None:
        """Another marketplace sells the name and moves it, with no action by the seller."""
        self.move(name, to_registrar, "stranger")

    def drop(self, name: str, caught_by: str | None = "dynadot") -> None:
        """The name is deleted, and a stranger registers it today unless `caught_by` is None."""
        del self.state.names[self[name].name]
        if caught_by:
            self.register(name, caught_by, "stranger", registered_on=today())

    def leave_entry(self, name: str, status: str, account: str = "seller") -> None:
        """GoDaddy lists the name with this status and old dates, although it is not registered there."""
        entry = Name(name, "godaddy", account, today() - 9 * YEAR, today() - 5 * YEAR, status=status)
        self.state.leftovers += (entry,)

    def close_api(self, account: str = "seller") -> None:
        """GoDaddy answers 403, as it is reported to for an account with fewer than ten names."""
        self.state.small_accounts |= {account}

    def forget_address(self, registrar: str) -> None:
        """The shop's address is no longer on the allow-list. Namecheap and Porkbun mind."""
        self.state.unlisted_address |= {registrar}

    def serve_stale(self, name: str, reads: int = 3) -> None:
        """The registrar's next reads of this one name show it as it is now, whatever happens to it."""
        self.state.stale[name] = replace(self[name])
        self.state.stale_reads_left[name] = reads

    def revoke(self, registrar: str, account: str = "seller") -> None:
        self.state.revoked.add((registrar, account))

    def throttle(self, registrar: str, seconds: int = 60) -> None:
        """The registrar refuses calls for this long, saying so in its own way."""
        self.state.throttled[registrar] = datetime.now(UTC) + timedelta(seconds=seconds)

    def fail_rdap(self, name: str, status: int = 404) -> None:
        self.state.rdap_failures[name] = status

    def mend(self) -> None:
        """End all stale reads, revocations, throttling and RDAP failures."""
        self.state = State(self.state.names, self.state.books, self.state.leftovers)
