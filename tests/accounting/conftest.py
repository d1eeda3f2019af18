import pytest


@pytest.fixture
def analytics(sandbox, settings):
    """The sandbox's two receivers, with the shop set up to export to both."""
    settings.ANALYTICS_ENABLED = True
    settings.ANALYTICS_WEBHOOK_URL = sandbox.analytics.webhook_url
    settings.ANALYTICS_WEBHOOK_SECRET = sandbox.analytics.secret
    settings.AMPLITUDE_URL, settings.AMPLITUDE_API_KEY = sandbox.analytics.amplitude_url, "amplitude-key"
    sandbox.analytics.webhook.window = settings.ANALYTICS_WEBHOOK_WINDOW_HOURS * 3600
    return sandbox.analytics
