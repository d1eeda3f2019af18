"""The variables that say which services to test: the caller's own, or a set that names the sandbox."""

import os
import re
import runpy
from unittest import mock
from urllib.parse import unquote, urlsplit

import pytest

from config.settings import core, shop
from fulfillment.marketplaces.adapters import ADAPTERS as MARKETPLACES
from fulfillment.registrars import ADAPTERS
from sandbox import marketplaces

STAND_INS = ("STRIPE_API_BASE", "DOMAINSEAL_STAND_IN_URL")
SECRET_NAME = re.compile(r"(KEY|SECRET|TOKEN|PASSWORD)$")


def registrar_variable(registrar, what):
    return f"DOMAINSEAL_TEST_{registrar}_{what}".upper()


class Variables:
    def __init__(self, values):
        self._values = {name: value.strip() for name, value in values.items()}

    def get(self, name):
        return self._values.get(name, "")

    def need(self, *names):
        """The values, or a skip that names what is missing."""
        __tracebackhide__ = True
        if missing := [name for name in names if not self.get(name)]:
            pytest.skip(f"Not set: {', '.join(missing)}")
        return [self.get(name) for name in names]

    def refuse_anything_live(self):
        key = self.get("STRIPE_SECRET_KEY")
        if key and not key.startswith(("sk_test_", "rk_test_")):
            raise pytest.UsageError("STRIPE_SECRET_KEY must be a test key: sk_test_ or rk_test_.")
        for name in filter(self.get, STAND_INS):
            if not re.fullmatch(r"http://127\.0\.0\.1:\d+/?", self.get(name)):
                raise pytest.UsageError(f"{name} must be unset, or a sandbox such as http://127.0.0.1:8001.")

    def as_settings(self, *names):
        """What the shop's own settings make of these variables."""
        with mock.patch.dict(os.environ, {name: self.get(name) for name in names}):
            return runpy.run_path(core.__file__) | runpy.run_path(shop.__file__)

    def without_secrets(self, text):
        password = urlsplit(self.get("EMAIL_URL")).password or ""
        secrets = [value for name, value in self._values.items() if SECRET_NAME.search(name)]
        for secret in sorted(filter(None, [*secrets, password, unquote(password)]), key=len, reverse=True):
            text = text.replace(secret, "[secret]")
        return text


def prepare(sandbox):
    """Give the sandbox the accounts that a seller would prepare, and return the variables for them."""
    values = dict.fromkeys(STAND_INS, sandbox.url) | {
        "STRIPE_SECRET_KEY": "sk_test_services",
        "EMAIL_URL": sandbox.mailbox.url,
        "DOMAINSEAL_SHOP_EMAIL": "shop@example.com",
        "DOMAINSEAL_TEST_MAIL_TO": "seller@example.com",
    }
    for key in ADAPTERS:
        names = {"domain": f"kept-at-{key}.example", "push_domain": f"given-at-{key}.example"}
        for name in (*names.values(), *(f"other-{n}-at-{key}.example" for n in range(9))):
            sandbox.registry.register(name, key)
        given = sandbox.registry.credentials(key) | names | {"push_to": "buyer"}
        values |= {registrar_variable(key, what): value for what, value in given.items()}
    for key in MARKETPLACES:
        sandbox.marketplaces.add(key, "spare.example", least_offer=500_00)
        given = marketplaces.credentials(key) | {"spare_domain": "spare.example"}
        values |= {registrar_variable(key, what): value for what, value in given.items()}
    return values
