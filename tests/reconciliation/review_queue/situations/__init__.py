"""Ways in which a case comes about, each with the clicks that end it and the order's state afterwards."""

from tests.reconciliation.review_queue.situations import hand_over, leases, money, upkeep  # noqa: F401
from tests.reconciliation.review_queue.situations.register import SITUATIONS


def arrange(shop, name, settings):
    """Bring the situation about, and give it."""
    situation = SITUATIONS[name]
    if "analytics" in name:
        receivers = shop.sandbox.analytics
        settings.ANALYTICS_ENABLED = True
        settings.ANALYTICS_WEBHOOK_URL, settings.ANALYTICS_WEBHOOK_SECRET = (
            receivers.webhook_url,
            receivers.secret,
        )
    situation.arrange(shop)
    shop.catch_up()
    return situation
