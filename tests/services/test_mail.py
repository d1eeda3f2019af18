"""The mail server. `mail.send` raises unless the server takes the message."""

from pathlib import Path
from uuid import uuid4

import pytest

from orders import mail


@pytest.fixture
def send(variables, settings, db):
    *_, recipient = variables.need("EMAIL_URL", "DOMAINSEAL_SHOP_EMAIL", "DOMAINSEAL_TEST_MAIL_TO")
    for name, value in variables.as_settings("EMAIL_URL", "DOMAINSEAL_SHOP_EMAIL").items():
        if "EMAIL" in name:
            setattr(settings, name, value)
    assert ".smtp." in settings.EMAIL_BACKEND, "EMAIL_URL must name an SMTP server."
    settings.TEMPLATES = [settings.TEMPLATES[0] | {"DIRS": [Path(__file__).parent]}]

    def send(subject, cause=None, **options):
        return mail.send("message.txt", {"subject": subject}, [recipient], cause or str(uuid4()), **options)

    return send


def test_the_server_takes_a_message_from_our_sender(send):
    assert send("A plain message") == "[TEST] A plain message"


def test_it_takes_an_international_name_in_the_subject(send):
    assert "bücher.example" in send("A message about bücher.example")


def test_it_takes_a_message_whose_replies_go_to_a_stranger(send):
    assert "enquiry" in send("An enquiry", reply_to="buyer@example.com")


def test_it_takes_a_message_again_with_the_same_id(send):
    cause = str(uuid4())
    assert send("A repeated message", cause) == send("A repeated message", cause)
