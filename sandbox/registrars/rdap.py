from sandbox.http import Request, Response
from sandbox.registrars.records import REGISTRARS, stamp
from sandbox.registrars.world import World, number_of

CONTENT_TYPE = {"Content-Type": "application/rdap+json"}


def look_up(world: World, request: Request, name: str) -> Response:
    record = world.state.names.get(name)
    if record is None or name in world.state.rdap_failures:
        status = world.state.rdap_failures.get(name, 404)
        return Response.json({"errorCode": status}, status, CONTENT_TYPE)
    sponsor = record.back_end or record.registrar
    iana_id, company = REGISTRARS.get(sponsor, ("", sponsor))
    statuses = {"client transfer prohibited": record.locked, "pending transfer": record.pending_transfer}
    statuses[record.registry_status] = bool(record.registry_status)
    registrar = {
        "objectClassName": "entity",
        "roles": ["registrar"],
        "publicIds": [{"type": "IANA Registrar ID", "identifier": iana_id}] if iana_id else [],
        "vcardArray": ["vcard", [["version", {}, "text", "4.0"], ["fn", {}, "text", company]]],
    }
    domain = {
        "objectClassName": "domain",
        "rdapConformance": ["rdap_level_0"],
        "handle": f"{number_of(f'{name}/{record.registered_on}')}_DOMAIN",
        "ldhName": name.upper(),
        "status": [status for status, applies in statuses.items() if applies] or ["active"],
        "entities": [registrar],
        "events": [
            {"eventAction": "registration", "eventDate": stamp(record.registered_on)},
            {"eventAction": "expiration", "eventDate": stamp(record.expires_on)},
        ],
    }
    return Response.json(domain, headers=CONTENT_TYPE)
