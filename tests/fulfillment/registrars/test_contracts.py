"""Adapters' requests and stand-ins' replies, checked against the registrars' published specifications."""

import json
import re
from contextlib import suppress
from datetime import date

import pytest
from jsonschema import Draft4Validator, Draft202012Validator, ValidationError

from fulfillment.registrars import ADAPTERS
from fulfillment.registrars.base import Holding, Nameservers, RegistrarError, Unknown, whole_list
from sandbox.http import Request, Response

NAME = "harbor.example"
WITH_A_SPECIFICATION = ("namecom", "godaddy", "spaceship", "dnsimple")

# Where a stand-in knowingly goes beyond a specification.
UNDOCUMENTED = {
    ("namecom", "GET", "/core/v1/domains/{domainName}", 404),  # Documented for its other calls on a name.
}
UNDOCUMENTED_PARAMETERS = {"dnsimple": {"page", "per_page"}}  # Its SDK sends them with every list.


class Spec:
    def __init__(self, reference_dir, key):
        self.key = key
        self.document = json.loads(next((reference_dir / "registrars" / key).glob("*.json")).read_text())
        self.prefix = f"/registrars/{key}" + ("/v2" if key == "dnsimple" else "")

    def follow(self, node):
        while "$ref" in node:
            steps, node = node["$ref"].split("/")[1:], self.document
            for step in steps:
                node = node[step]
        return node

    def validate(self, value, schema):
        modern = self.document.get("openapi", "").startswith("3.1")
        (Draft202012Validator if modern else Draft4Validator)(self.document).evolve(schema=schema).validate(
            value
        )

    def operation(self, request):
        for template, methods in self.document["paths"].items():
            if re.fullmatch(re.sub(r"\{\w+\}", "[^/:]+", template), request.path.removeprefix(self.prefix)):
                return template, methods[request.method.lower()]
        raise AssertionError(f"The specification has no {request.path}")

    def check_request(self, request):
        _, operation = self.operation(request)
        parameters = [self.follow(each) for each in operation.get("parameters", [])]
        query = {each["name"]: each for each in parameters if each["in"] == "query"}
        assert {name for name, each in query.items() if each.get("required")} <= set(request.query)
        for name in set(request.query) - UNDOCUMENTED_PARAMETERS.get(self.key, set()):
            schema = self.follow(query[name].get("schema") or query[name] | {"required": []})
            convert = {"integer": int, "array": lambda text: text.split(",")}.get(schema["type"], str)
            self.validate(convert(request.query[name]), schema)
        carrier = operation.get("requestBody") or next((p for p in parameters if p["in"] == "body"), None)
        assert bool(request.body) == bool(carrier)
        if carrier:
            schema = self.follow(self.schema_of(carrier))
            assert request.headers.get_content_type() == "application/json"
            self.validate(request.json(), schema)
            shapes = [schema, *schema.get("anyOf", [])]
            assert set(request.json()) <= {name for shape in shapes for name in shape.get("properties", {})}

    def check_reply(self, request, response):
        template, operation = self.operation(request)
        if (self.key, request.method, template, response.status) in UNDOCUMENTED:
            return
        responses = operation["responses"]
        if response.status in (401, 429):  # Common to all calls, and not always repeated under each.
            common = {"dnsimple": "/whoami", "namecom": "/core/v1/hello"}.get(self.key, "/v1/domains")
            responses = self.document["paths"][common]["get"]["responses"] | responses
        if schema := self.schema_of(responses[str(response.status)]):
            self.validate(json.loads(response.body), schema)
        else:
            assert response.body == b""

    def schema_of(self, carrier):
        carrier = self.follow(carrier)
        return carrier.get("schema") or next(
            (each["schema"] for each in carrier.get("content", {}).values()), None
        )


def make_every_call(adapter):
    hosts = ("ns1.parking.example", "ns2.parking.example")
    delegation = (
        lambda: adapter.nameservers(NAME),
        lambda: adapter.set_nameservers(NAME, Nameservers(hosts)),
        lambda: adapter.set_nameservers(NAME, Nameservers(hosts, registrars_own=True)),
    )
    for call in (
        *(() if adapter.key == "dnsimple" else delegation),  # Our part of its specification lacks these.
        lambda: whole_list(adapter.page),
        lambda: adapter.holding(NAME),
        lambda: adapter.set_locked(NAME, False),
        lambda: adapter.set_locked(NAME, True),
        lambda: adapter.push(NAME, "buyer") if adapter.pushes else adapter.auth_code(NAME),
    ):
        with suppress(RegistrarError):
            call()


SITUATIONS = {
    "all is well": (lambda registry, key: registry.register("second.example", key), {200}),
    "the name is gone": (lambda registry, key: registry.lose(NAME), {404}),
    "the name has expired": (
        lambda registry, key: setattr(registry[NAME], "expires_on", date(2020, 1, 1)),
        {200},
    ),
    "the key is revoked": (lambda registry, key: registry.revoke(key), {401}),
    "the rate is limited": (lambda registry, key: registry.throttle(key), {429}),
}


@pytest.mark.parametrize("adapter", WITH_A_SPECIFICATION, indirect=True)
@pytest.mark.parametrize("situation", SITUATIONS)
def test_requests_and_replies_fit_the_specification(adapter, outside, reference_dir, situation):
    check_every_call(adapter, outside, reference_dir, *SITUATIONS[situation])


@pytest.mark.parametrize(
    ("arrange", "status"),
    [
        (lambda registry, key: registry.close_api(), 403),
        (lambda registry, key: setattr(registry[NAME], "busy_for", 1), 422),
    ],
)
def test_godaddys_own_refusals_fit_its_specification(adapter_for, outside, reference_dir, arrange, status):
    outside.registry.register(NAME, "godaddy")
    check_every_call(adapter_for("godaddy"), outside, reference_dir, arrange, {status})


def check_every_call(adapter, outside, reference_dir, arrange, expected_statuses):
    spec, replies = Spec(reference_dir, adapter.key), []
    arrange(outside.registry, adapter.key)
    outside.faults._add("*", "/", lambda act: replies.append(act()) or replies[-1], {"times": None})
    make_every_call(adapter)
    assert expected_statuses <= {reply.status for reply in replies}
    for request, reply in zip(outside.requests, replies, strict=True):
        spec.check_request(request)
        spec.check_reply(request, reply)


@pytest.mark.parametrize("key", WITH_A_SPECIFICATION)
def test_the_check_rejects_a_reply_of_the_wrong_shape(reference_dir, key):
    spec = Spec(reference_dir, key)
    path = {"namecom": "/core/v1", "dnsimple": "/1"}.get(key, "/v1") + f"/domains/{NAME}"
    with pytest.raises(ValidationError):
        spec.check_reply(Request("GET", spec.prefix + path), Response.json({"name": NAME}))


@pytest.mark.parametrize("key", WITH_A_SPECIFICATION)
def test_the_published_addresses_are_the_adapters(reference_dir, key):
    document, adapter = Spec(reference_dir, key).document, ADAPTERS[key]
    published = [each["url"] for each in document.get("servers", [])] or [f"https://{document['host']}"]
    assert {url.removesuffix("/v2") for url in published} <= {adapter.live_url, adapter.sandbox_url}


@pytest.fixture
def replay(reference_dir, answer):
    """Answer with one of DNSimple's own recordings."""

    def play(file, path="/"):
        head, body = (reference_dir / "registrars/dnsimple" / file).read_text().split("\n\n", 1)
        answer(Response(int(head.split()[1]), body.encode()), path)

    return play


def test_dnsimples_recorded_replies_are_understood(adapter_for, replay):
    dnsimple = adapter_for("dnsimple")
    replay("getDomain/success.http", r"\.com$")
    replay("getDomainTransferLock/success.http", "transfer_lock")
    assert dnsimple.holding("example-alpha.com") == Holding(
        "example-alpha.com", True, date(2021, 6, 5), None, None, movable=True
    )
    replay("initiatePush/success.http")
    assert dnsimple.push(NAME, "buyer") == "1"
    replay("notfound-domain.http")
    assert dnsimple.holding(NAME) is None


def test_a_name_that_only_has_its_dns_at_dnsimple_is_not_held(adapter_for, replay):
    replay("listDomains/success.http")
    assert [holding.name for holding in whole_list(adapter_for("dnsimple").page).values()] == [
        "example-alpha.com"
    ]


@pytest.mark.parametrize("file", ["badgateway.http", "success-with-malformed-json.http"])
def test_dnsimples_recorded_failures_leave_a_push_unknown(adapter_for, replay, file):
    replay(file)
    with pytest.raises(Unknown):
        adapter_for("dnsimple").push(NAME, "buyer")
