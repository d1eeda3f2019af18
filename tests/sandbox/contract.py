"""Checks Stripe's side of the sandbox, and whatever was sent to it, against the published schemas."""

import json
import re
from functools import cache

from jsonschema import Draft202012Validator

from sandbox.stripe import params
from sandbox.stripe.lists import COLLECTIONS
from tests.sandbox import sdk_types

# Those calls that have a published schema of parameters.
CALLS = {
    ("POST", "/v1/checkout/sessions"): ("checkout.session.create", params.CREATE_SESSION),
    ("POST", "/v1/refunds"): ("refund.create", params.CREATE_REFUND),
} | {
    ("GET", COLLECTIONS[kind][0]): (f"{kind}.list", COLLECTIONS[kind][1])
    for kind in ("checkout.session", "refund", "dispute", "event", "balance_transaction")
}


@cache
def _validator(file):
    return Draft202012Validator(json.loads(file.read_text()))


class StripeContract:
    def __init__(self, reference_dir):
        self.folder = reference_dir / "stripe"
        self.fixtures = json.loads((self.folder / "fixtures.json").read_text())["resources"]

    def check_params(self, call, given):
        _validator(self.folder / f"schemas/params/{call}.schema.json").validate(given)

    def check_requests(self, requests):
        """Check `sandbox.requests`, and return the names of the calls that were checked."""
        checked = set()
        for request in requests:
            if call := CALLS.get((request.method, request.path)):
                name, shape = call
                self.check_params(name, params.parse(request.params, shape))
                checked.add(name)
        return checked

    def check_reply(self, reply):
        """Check each object at any depth, and return the kinds that were checked."""
        if not isinstance(reply, dict | list):
            return set()
        children = reply.values() if isinstance(reply, dict) else reply
        checked = set().union(*map(self.check_reply, children))
        kind = reply.get("object") if isinstance(reply, dict) else None
        if not isinstance(kind, str) or kind == "list":
            return checked
        if (schema := self.folder / f"schemas/objects/{kind}.schema.json").exists():
            _validator(schema).validate(reply)
        elif fixture := self.fixtures.get(kind):
            self._check_against(fixture, reply)
        else:
            sdk_types.check_object(reply)
        return checked | {kind}

    def _check_against(self, fixture, reply):
        assert reply.keys() <= fixture.keys()
        assert re.match(r"[a-z]+_", reply["id"])[0] == re.match(r"[a-z]+_", fixture["id"])[0]
        for name, value in reply.items():
            assert fixture[name] is None or type(value) is type(fixture[name]), name
