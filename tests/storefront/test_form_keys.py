"""What every form's key does, apart from any one form."""

import pytest
from django.db import connection
from django.test import Client

from core.submissions.models import Submission
from tests.storefront.visitors import mailed_code, page_of, words
from tests.support.forms import form_on
from tests.support.threads import at_once


@pytest.fixture
def signing_in(client, shop):
    asked = form_on(client.get("/accounts/login/?next=/private/a-secret-token/"), "email")
    form = form_on(asked.send(email="buyer@example.com"), "code")
    form.fields["code"] = mailed_code()
    return form


def test_the_stored_answer_gives_away_no_session_link_or_code(signing_in):
    answer = signing_in.send(follow=False)
    assert "a-secret-token" in answer.url
    stored = str(
        [(*row[:-1], bytes(row[-1])) for row in Submission.objects.values_list("pk", "content", "answer")]
    )
    secrets = [
        "a-secret-token",
        answer.cookies["sessionid"].value,
        signing_in.fields["code"],
        signing_in.fields["form_key"],
    ]
    assert [secret for secret in secrets if secret in stored] == []


def test_a_sign_in_that_is_replayed_from_another_browser_signs_nobody_in(signing_in):
    first = signing_in.send(follow=False)
    signing_in.client = Client()
    replayed = signing_in.send(follow=False)
    assert (replayed.url, dict(replayed.cookies)) == (first.url, {})


def test_being_sent_to_sign_in_uses_no_key_up(shop, buyer):
    form = form_on(buyer.get(page_of(shop.order())), "/cancel/")
    form.client = Client()
    assert form.send(follow=False).url.startswith("/accounts/login/")
    assert not Submission.objects.exists()


def test_a_repeat_that_outwaits_a_slow_first_click_says_so(shop, sandbox, buyer):
    form, repeats = form_on(buyer.get(page_of(shop.order())), "/cancel/"), []

    def repeat():
        with connection.cursor() as cursor:
            cursor.execute("SET lock_timeout = '50ms'")
        return form.send()

    sandbox.faults.before("POST", "/expire$", lambda: repeats.extend(at_once(repeat)))
    assert "This order is cancelled" in words(form.send())
    assert "Your first click is still being worked on" in words(repeats[0])
