import pytest
from django.contrib.auth.models import Group, Permission
from django.test import Client

from orders.people import user_for
from tests.reconciliation.review_queue.desk import Desk


@pytest.fixture
def hire(db, settings):
    """Gives the desk of a new member of staff, who has these groups and permissions."""

    settings.SESSION_COOKIE_AGE *= 100  # Some cases take weeks to come about.

    def hire(email, *, groups=(), permissions=()):
        user = user_for(email)
        user.is_staff = True
        user.save()
        user.groups.set(Group.objects.filter(name__in=groups))
        user.user_permissions.set(Permission.objects.filter(codename__in=permissions))
        client = Client()
        client.force_login(user)
        return Desk(user, client)

    return hire


@pytest.fixture
def desk(hire):
    return hire("staff@example.com", groups=["Support", "Finance"])


@pytest.fixture
def page(browser, live_server, desk, settings):
    """A browser signed in at the desk. Anything in its console, such as a CSP report, fails the test."""
    context, complaints = browser.new_context(base_url=live_server.url), []
    name = settings.SESSION_COOKIE_NAME
    context.add_cookies([{"name": name, "value": desk.client.cookies[name].value, "url": live_server.url}])
    context.on("console", lambda message: complaints.append(message.text))
    yield context.new_page()
    context.close()
    assert complaints == []
