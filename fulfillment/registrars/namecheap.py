"""Namecheap's XML API. Errors come with HTTP 200. The key goes in a form, so that no address holds it."""

import re
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from datetime import date
from functools import partial
from http import HTTPStatus
from xml.etree.ElementTree import Element

from fulfillment.registrars import transport
from fulfillment.registrars.base import (
    AddressNotAllowed,
    Holding,
    Nameservers,
    Page,
    RateLimited,
    Refused,
    Registrar,
    RegistrarError,
    Unauthorized,
    Unknown,
    whole_list,
)
from fulfillment.registrars.failures import Failure

TOO_MANY_REQUESTS, WRONG_ADDRESS = 500000, 1011150
ABOUT_THE_LOGIN, ABOUT_THE_REQUEST = range(1010000, 1020000), range(2000000, 3000000)
NOT_IN_ACCOUNT = (2019166, 2016166)
MAYBE_NOT_IN_ACCOUNT = (2030166, 4011103)  # Each has other meanings too.
# Nothing says what its third status, "locked", keeps a name from.
MOVABLE = {"ok": True, "expired": False}
TRUE = {"true": True, "false": False}


class _NotInAccount(Refused):
    pass


class _MaybeNotInAccount(Refused):
    pass


class Namecheap(Registrar):
    key = "namecheap"
    label = "Namecheap"
    locks = True
    credential_fields = ("username", "client_ip", "api_key")
    live_url = "https://api.namecheap.com"
    sandbox_url = "https://api.sandbox.namecheap.com"
    page_size = 100

    def holding(self, name: str) -> Holding | None:
        try:
            with self._calling("getInfo", DomainName=name) as response:
                holding = _described(_child(response, "DomainGetInfoResult"))
        except _NotInAccount:
            return None
        except _MaybeNotInAccount as refusal:
            if name in whole_list(partial(self._search, name)):
                raise Unknown(refusal.problem) from None
            return None
        # Neither that reply nor the list gives the present lock. An ending may have no lock to give.
        if holding:
            with suppress(Refused), self._calling("getRegistrarLock", DomainName=name) as response:
                lock = _child(response, "DomainGetRegistrarLockResult")
                return replace(holding, locked=_true(lock, "RegistrarLockStatus"))
        return holding

    def page(self, place: str = "") -> Page:
        return self._search("", place)

    def _search(self, term: str, place: str) -> Page:
        number, only = int(place or 1), {"SearchTerm": term} if term else {}
        with self._calling(
            "getList", Page=number, PageSize=self.page_size, SortBy="NAME", **only
        ) as response:
            entries = (
                (each.get("Name"), self._listed(each)) for each in _child(response, "DomainGetListResult")
            )
            return transport.page_of(entries, number + 1, int(response.findtext("Paging/TotalItems", "")))

    def _listed(self, domain: Element) -> Holding | None:
        if domain.attrib["User"].casefold() != self._credentials["username"].casefold():
            return None
        return Holding(
            name=domain.attrib["Name"].lower(),
            locked=None,
            expires_on=_day(domain.get("Expires")),
            transfer_locked_until=None,
            registered_on=_day(domain.get("Created")),
            movable=not _true(domain, "IsExpired"),
        )

    def nameservers(self, name: str) -> Nameservers:
        with self._calling("dns.getList", **_parts(name)) as response:
            found = _child(response, "DomainDNSGetListResult")
            is_basic = _true(found, "IsUsingOurDNS") and found.get("IsPremiumDNS", "").lower() != "true"
            hosts = [host.text for host in found.iter("Nameserver")]
            return transport.nameservers(hosts, registrars_own=is_basic)

    def _set_nameservers(self, name: str, nameservers: Nameservers) -> None:
        if nameservers.registrars_own:
            self._change("dns.setDefault", "Updated", **_parts(name))
        else:
            self._change("dns.setCustom", "Updated", **_parts(name), Nameservers=",".join(nameservers.hosts))

    def set_locked(self, name: str, locked: bool) -> None:
        self._change(
            "setRegistrarLock", "IsSuccess", DomainName=name, LockAction="LOCK" if locked else "UNLOCK"
        )

    def _change(self, command: str, success: str, **fields: object) -> None:
        with self._calling(command, **fields) as response:
            if not _true(response[0], success):
                raise Refused(Failure.NOT_CARRIED_OUT())

    @contextmanager
    def _calling(self, command: str, **fields: object) -> Iterator[Element]:
        """Yield the command's response. Whatever the block cannot make sense of is `Unknown`."""
        form = {
            "ApiUser": self._credentials["username"],
            "UserName": self._credentials["username"],
            "ApiKey": self._credentials["api_key"],
            "ClientIp": self._credentials["client_ip"],
            "Command": f"namecheap.domains.{command}",
            **fields,
        }
        url = f"{self.base_url}/xml.response"
        reply = transport.send(self.label, "POST", url, self._credentials, transport.xml, data=form)
        if reply.status == HTTPStatus.METHOD_NOT_ALLOWED:  # Its way of throttling.
            raise RateLimited(reply.wait())
        if reply.status == HTTPStatus.NOT_FOUND:
            raise Unknown(Failure.STRAY_404())
        with reply.reading() as root:
            if root.attrib["Status"] != "OK":
                raise _meaning(_child(root, "Errors/Error"), reply)
            yield _child(root, "CommandResponse")


def _meaning(error: Element, reply: transport.Reply) -> RegistrarError:
    number, words = int(error.attrib["Number"]), error.text or ""
    if number == TOO_MANY_REQUESTS:
        return RateLimited(reply.wait())
    if number == WRONG_ADDRESS:
        problem, seen = Failure.ADDRESS_NOT_ALLOWED(), re.search(r"(\d{1,3}\.){3}\d{1,3}", words)
        return AddressNotAllowed(Failure.ADDRESS_SEEN(problem=problem, address=seen[0]) if seen else problem)
    problem = replace(reply, parse=lambda: {"message": words}).with_reason(
        Failure.ERROR_NUMBER(number=number)
    )
    for numbers, kind in (
        (ABOUT_THE_LOGIN, Unauthorized),
        (NOT_IN_ACCOUNT, _NotInAccount),
        (MAYBE_NOT_IN_ACCOUNT, _MaybeNotInAccount),
        (ABOUT_THE_REQUEST, Refused),
    ):
        if number in numbers:
            return kind(problem)
    return Unknown(problem)


def _described(domain: Element) -> Holding | None:
    """It also describes names that only have their DNS there, and names that their owner shares with us."""
    if not _true(domain, "IsOwner"):
        return None
    return Holding(
        name=domain.attrib["DomainName"].lower(),
        locked=None,
        expires_on=_day(domain.findtext("DomainDetails/ExpiredDate")),
        transfer_locked_until=None,
        registered_on=_day(domain.findtext("DomainDetails/CreatedDate")),
        movable=MOVABLE.get(domain.get("Status", "").lower()),
    )


def _parts(name: str) -> dict[str, str]:
    label, _dot, ending = name.partition(".")
    return {"SLD": label, "TLD": ending}


def _child(element: Element, path: str) -> Element:
    return element.findall(path)[0]


def _true(element: Element, attribute: str) -> bool:
    return TRUE[element.attrib[attribute].lower()]


def _day(text: str | None) -> date | None:
    if not text:
        return None
    month, day, year = map(int, text.split("/"))
    return date(year, month, day)
