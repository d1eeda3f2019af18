import pytest


@pytest.fixture
def analytics(sandbox, settings):
    settings.ANALYTICS_ENABLED = True
    settings.ANALYTICS_WEBHOOK_URL = sandbox.analytics.webhook_url
    settings.ANALYTICS_WEBHOOK_SECRET = sandbox.analytics.secret
    return sandbox.analytics


@pytest.fixture
def smtp(sandbox, settings):
    settings.EMAIL_BACKEND = "django.core.mail.backends.smtp.EmailBackend"
    settings.EMAIL_HOST, settings.EMAIL_PORT = "127.0.0.1", sandbox.mailbox.port


@pytest.fixture
def report(capsys):
    """Print figures even when the test passes."""

    def show(text):
        with capsys.disabled():
            print(f"\n{text}")

    return show
