"""What people hold when the upgrade begins: sessions, tokens, links, discount codes and a preview."""

import re
import secrets
from datetime import timedelta

from allauth.mfa.totp.internal import auth as totp
from django.conf import settings
from django.contrib.auth.models import Group, User
from django.core import mail
from django.core.files.uploadedfile import SimpleUploadedFile
from django.test import Client
from django.utils import timezone
from orders.catalog.models import DiscountCode

from config.owners import make_owner
from orders.models import Order, PrivateLink
from orders.people import user_for
from storefront.invitations import invite
from storefront.models import ApiToken
from tests.api.callers import Caller
from tests.storefront.visitors import sign_in_by_code

PASSWORD = "correct horse battery"
IMPORT = b"domain,price,currency\nimported.example,900,EUR\nrepriced.example,2500,EUR\n"
API_KEY = "the-first-order"


def arrive(shop):
    owner, clerk = make_owner("owner@example.com", PASSWORD), make_owner("clerk@example.com", PASSWORD)
    User.objects.filter(pk=clerk.pk).update(is_superuser=False)
    clerk.groups.set(Group.objects.all())
    seeds = {user: totp.generate_totp_secret() for user in (owner, clerk)}
    clients = {key_of(user): sign_in_as_staff(user, seed) for user, seed in seeds.items()}

    shop.list("repriced.example")
    file = SimpleUploadedFile("portfolio.csv", IMPORT)
    preview = clients["owner"].post("/admin/catalog/domain/import/", {"file": file}).url

    invite(user_for("invited@example.com"))
    shop.drain()
    invitation = re.search(r"/accounts/invitation/\S+", mail.outbox[-1].body)[0]

    now = timezone.now()
    DiscountCode.objects.create(code="TEN", percent_off=10)
    DiscountCode.objects.create(code="HUNDRED", amount_off_minor=10_000, currency="EUR")
    DiscountCode.objects.create(code="EUROS", percent_off=20, currency="EUR")
    DiscountCode.objects.create(code="ENDED", percent_off=10, ends_at=now)
    DiscountCode.objects.create(code="OFF", percent_off=10, active=False)
    for code in DiscountCode.objects.all():
        shop.list(f"code-{code.code.lower()}.example")

    return {
        "password": PASSWORD,
        "totp": seeds[owner],
        "preview": preview,
        "invitation": invitation,
        "links": private_links(shop, owner, now),
        "staff": {key: session_of(client) for key, client in clients.items()},
    }


def arrive_last(shop):
    """After the workers have stopped, and the last order is placed."""
    invite(user_for("just-invited@example.com"))
    shop.list("by-api.example")
    assert Caller("by-api@example.com").order("by-api.example", API_KEY).status_code == 201

    buyers = [order.buyer for order in Order.objects.order_by("id")]
    sessions = {}
    for number, user in enumerate([*buyers, user_for("lead@example.com")]):
        client = Client(REMOTE_ADDR=f"192.0.2.{number}")
        sign_in_by_code(client, user.email)
        sessions[key_of(user)] = session_of(client)

    others = [user_for(f"{key}@example.com") for key in ("owner", "revoked", "deactivated")]
    others += [user_for(f"code-{code.code.lower()}@example.com") for code in DiscountCode.objects.all()]
    tokens = {key_of(user): ApiToken.issue(user) for user in buyers + others}
    for key in ("clerk", "never-staff"):
        tokens[key] = ApiToken.issue(user_for(f"{key}@example.com"), staff=True)
    ApiToken.objects.filter(user__email="revoked@example.com").update(revoked_at=timezone.now())
    User.objects.filter(email="deactivated@example.com").update(is_active=False)
    return {"buyers": sessions, "tokens": tokens}


def private_links(shop, owner, now):
    week, links = now + timedelta(days=7), {}
    for key, terms in {
        "open": {"expires_at": week},
        "used": {"expires_at": week},
        "revoked": {"expires_at": week, "revoked_at": now},
        "expired": {"expires_at": now},
    }.items():
        token = secrets.token_hex(24)
        link = PrivateLink.objects.create(
            token_digest=PrivateLink.digest(token),
            domain=shop.list(f"link-{key}.example", status="unlisted"),
            price_minor=120_000,
            currency="EUR",
            created_by=owner,
            **terms,
        )
        links[key] = f"/private/{token}/"
        if key == "used":
            # Refunded, so that it is the link that is spent, and not the name.
            order = shop.order(link.domain.name, "link-used@example.com", private_link=link)
            shop.deliver(shop.pay(order))
            shop.refund(shop.purchase(order))
            shop.catch_up()
    return links


def sign_in_as_staff(user, seed):
    totp.TOTP.activate(user, seed)
    client = Client()
    second_step = client.post("/admin/login/", {"login": user.email, "password": PASSWORD}).url
    code = totp.hotp_value(seed, next(totp.yield_hotp_counters_from_time()))
    assert client.post(second_step, {"code": totp.format_hotp_value(code)}).url == "/admin/"
    return client


def key_of(user):
    return user.email.partition("@")[0]


def session_of(client):
    return f"{settings.SESSION_COOKIE_NAME}={client.cookies[settings.SESSION_COOKIE_NAME].value}"
