import pytest

from config.local.ports import LOOPBACK, require_free
from tests.config.commands import background, domainseal, read_until

pytestmark = pytest.mark.slow


def test_without_site_url_other_commands_use_the_port_that_the_web_server_has(
    db, sandbox, settings, tmp_path
):
    site = f"http://{LOOPBACK}:{(port := require_free(LOOPBACK, 0))}"
    shop = {
        "DATABASE_URL": settings.DATA_FOLDER.database_url,
        "REDIS_URL": f"unix://{tmp_path}/down.sock",
        "STRIPE_API_BASE": sandbox.url,
        "STRIPE_SECRET_KEY": "sk_test_serve",
        "STRIPE_WEBHOOK_SECRET": sandbox.stripe.webhook_secret,
    }
    for parts in (["web", "--port", port, "--web-workers", 1], ["beat"]):
        with background(tmp_path, "serve", "--only", *parts, **shop) as serve:
            assert f"Serving {site} " in read_until(serve, "Serving")

    assert f"stripe listen --forward-to {site}/webhooks/" in domainseal(tmp_path, "doctor", **shop).stdout
    told = domainseal(tmp_path, "doctor", **shop, SITE_URL="https://shop.example.com")
    assert "no endpoint at exactly https://shop.example.com/webhooks/" in told.stdout
