"""The public DNS, asked over HTTP as in RFC 8484. It follows the nameservers that the registry has."""

import dns.exception
import dns.message
import dns.rcode
import dns.rdatatype
import dns.rrset

from sandbox.http import Request, Response, Route
from sandbox.registrars import Registry
from sandbox.registrars.records import Name

SHOPS_NAMESERVERS = ".shop.example"
AT_THE_SHOP = {"A": ["127.0.0.1"], "MX": ["0 ."]}
ELSEWHERE = {"A": ["192.0.2.80"]}


class Resolver:
    def __init__(self, registry: Registry) -> None:
        self._registry = registry
        # By name and type, in place of what its nameservers would say. None is a server failure.
        self.records: dict[tuple[str, str], list[str] | None] = {}

    @property
    def routes(self) -> list[Route]:
        return [("POST", "/dns-query", self._answer)]

    def _answer(self, request: Request) -> Response:
        try:
            query = dns.message.from_wire(request.body)
            (question,) = query.question
        except (dns.exception.DNSException, ValueError):
            return Response.text("That is not one DNS question.", 400)
        reply = dns.message.make_response(query, recursion_available=True)
        name, kind = (
            question.name.to_text(omit_final_dot=True).lower(),
            dns.rdatatype.to_text(question.rdtype),
        )
        names = self._registry.state.names
        if (registered := names.get(name) or names.get(name.removeprefix("www."))) is None:
            reply.set_rcode(dns.rcode.NXDOMAIN)
        elif (values := self.records.get((name, kind), _zone(registered).get(kind, []))) is None:
            reply.set_rcode(dns.rcode.SERVFAIL)
        elif values:
            reply.answer.append(dns.rrset.from_text_list(question.name, 300, "IN", kind, values))
        return Response(body=reply.to_wire(), headers={"Content-Type": "application/dns-message"})


def _zone(name: Name) -> dict[str, list[str]]:
    is_parked = all(host.endswith(SHOPS_NAMESERVERS) for host in name.hosts)
    return {"NS": [f"{host}." for host in name.hosts], **(AT_THE_SHOP if is_parked else ELSEWHERE)}
