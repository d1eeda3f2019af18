"""After Namecheap's method reference and the sample replies in its own SDK."""

from collections.abc import Callable
from datetime import date
from xml.etree.ElementTree import Element, tostring

from sandbox.http import Refusal, Request, Response, Route
from sandbox.registrars.api import Api
from sandbox.registrars.records import Name
from sandbox.registrars.world import number_of

BASIC_DNS = ["dns1.registrar-servers.com", "dns2.registrar-servers.com"]
ERRORS = {
    401: (1011102, "API Key is invalid or API access has not been enabled"),
    404: (2019166, "Domain not found"),
}


class Namecheap(Api):
    key = "namecheap"

    def routes(self) -> list[Route]:
        return [(method, "/xml.response", self.run) for method in ("GET", "POST")]

    def login(self, request: Request) -> tuple[str, str]:
        given = request.params
        is_whole = given.get("ClientIp") and given.get("UserName") == given.get("ApiUser")
        return given.get("ApiUser", ""), given.get("ApiKey", "") if is_whole else ""

    def error(self, status: int, message: str) -> Response:
        return _failure(*ERRORS.get(status, (2011170, message)))

    def too_many(self, seconds: int, until: int) -> Response:
        return Response.html("<h1>405 Not Allowed</h1>", 405)

    def run(self, request: Request) -> Response:
        if self.key in self.world.state.unlisted_address:
            return _failure(1011150, "Invalid request IP: 198.51.100.7")
        commands: dict[str, Callable[[Request], list[Element]]] = {
            "namecheap.domains.getList": self.index,
            "namecheap.domains.getInfo": self.detail,
            "namecheap.domains.getRegistrarLock": self.read_lock,
            "namecheap.domains.setRegistrarLock": self.set_lock,
            "namecheap.domains.dns.getList": self.read_nameservers,
            "namecheap.domains.dns.setCustom": self.set_custom,
            "namecheap.domains.dns.setDefault": self.set_default,
        }
        command = request.params.get("Command", "")
        if command not in commands:
            return self.error(400, "Parameter Command is invalid")
        response = _tag("CommandResponse", *commands[command](request), Type=command)
        return _envelope("OK", _tag("Errors"), _tag("RequestedCommand", text=command.lower()), response)

    def named(self, request: Request, *, may_be_stale: bool = False) -> Name:
        given = request.params
        name = given.get("DomainName") or f"{given.get('SLD')}.{given.get('TLD')}"
        return self.owned(request, name, may_be_stale=may_be_stale)

    def index(self, request: Request) -> list[Element]:
        names = [
            each for each in self.portfolio(request) if request.params.get("SearchTerm", "") in each.name
        ]
        page, size = request.params.get("Page", "1"), request.params.get("PageSize", "20")
        if not (page.isdecimal() and size.isdecimal() and int(page) >= 1 and 10 <= int(size) <= 100):
            raise Refusal(self.error(400, "Page or PageSize is out of range"))
        shown = names[(int(page) - 1) * int(size) : int(page) * int(size)]
        paging = {"TotalItems": len(names), "CurrentPage": page, "PageSize": size}
        return [
            _tag("DomainGetListResult", *map(_listed, shown)),
            _tag("Paging", *(_tag(name, text=value) for name, value in paging.items())),
        ]

    def detail(self, request: Request) -> list[Element]:
        record = self.named(request, may_be_stale=True)
        dates = (
            _tag("CreatedDate", text=_day(record.registered_on)),
            _tag("ExpiredDate", text=_day(record.expires_on)),
        )
        result = _tag(
            "DomainGetInfoResult",
            _tag("DomainDetails", *dates),
            _tag("LockDetails"),
            Status=record.status or ("Expired" if record.expired else "Ok"),
            ID=number_of(record.name),
            DomainName=record.name,
            OwnerName=record.account,
            IsOwner=True,
        )
        return [result]

    def read_lock(self, request: Request) -> list[Element]:
        record = self.named(request, may_be_stale=True)
        return [_tag("DomainGetRegistrarLockResult", Domain=record.name, RegistrarLockStatus=record.locked)]

    def set_lock(self, request: Request) -> list[Element]:
        record = self.named(request)
        if not record.expired:
            self.world.set_locked(record.name, request.params.get("LockAction") != "UNLOCK")
        return [_tag("DomainSetRegistrarLockResult", Domain=record.name, IsSuccess=not record.expired)]

    def read_nameservers(self, request: Request) -> list[Element]:
        record = self.named(request)
        hosts = (_tag("Nameserver", text=host) for host in record.nameservers or BASIC_DNS)
        flags = {"IsUsingOurDNS": not record.nameservers, "IsPremiumDNS": False}
        return [_tag("DomainDNSGetListResult", *hosts, text="", Domain=record.name, **flags)]

    def set_custom(self, request: Request) -> list[Element]:
        record, hosts = self.named(request), request.params.get("Nameservers", "").split(",")
        if set(hosts) & set(BASIC_DNS):
            raise Refusal(self.error(400, "BasicDNS can not be used as Custom DNS"))
        self.delegate(record, hosts)
        return [_tag("DomainDNSSetCustomResult", Domain=record.name, Updated=True)]

    def set_default(self, request: Request) -> list[Element]:
        record = self.named(request)
        record.nameservers = ()
        return [_tag("DomainDNSSetDefaultResult", Domain=record.name, Updated=True)]


def _listed(record: Name) -> Element:
    return _tag(
        "Domain",
        ID=number_of(record.name),
        Name=record.name,
        User=record.account,
        Created=_day(record.registered_on),
        Expires=_day(record.expires_on),
        IsExpired=record.expired,
        IsLocked=False,  # The list lags behind the real lock.
        IsOurDNS=not record.nameservers,
    )


def _day(day: date) -> str:
    return f"{day:%m/%d/%Y}"


def _tag(name: str, /, *children: Element, text: object = "", **attributes: object) -> Element:
    element = Element(name)
    for key, value in attributes.items():
        element.set(key, str(value).lower() if isinstance(value, bool) else str(value))
    element.text = str(text)
    element.extend(children)
    return element


def _failure(number: int, message: str) -> Response:
    return _envelope("ERROR", _tag("Errors", _tag("Error", text=message, Number=number)))


def _envelope(status: str, *children: Element) -> Response:
    root = _tag("ApiResponse", *children, Status=status, xmlns="http://api.namecheap.com/xml.response")
    return Response(200, tostring(root, "utf-8", xml_declaration=True), {"Content-Type": "text/xml"})
