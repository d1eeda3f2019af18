from datetime import UTC, datetime

import pytest
from standardwebhooks.webhooks import Webhook

from tests.sandbox.samples import send_mail

PURCHASE = {"event_type": "purchase", "device_id": "order-1", "insert_id": "purchase-1"}


def test_the_mailbox_shows_the_newest_mail_first_with_its_links(outside, web):
    send_mail(outside.mailbox.port, "Your code")
    send_mail(outside.mailbox.port, "café.example <sold>", "<i>See</i> http://shop.example/o/?a=1&b=2.")

    assert [(mail.to, mail.subject) for mail in outside.mailbox.messages] == [
        (["buyer@example.com"], "Your code"),
        (["buyer@example.com"], "café.example <sold>"),
    ]
    text = web.get("/mailbox/").text
    assert text.index("café.example &lt;sold&gt;") < text.index("Your code")
    assert '&lt;i&gt;See&lt;/i&gt; <a href="http://shop.example/o/?a=1&amp;b=2">' in text


def test_the_webhook_receiver_counts_a_signed_message_once_and_refuses_an_altered_one(outside, web):
    now, body = datetime.now(UTC), '{"type": "purchase"}'
    headers = {
        "webhook-id": "purchase-1",
        "webhook-timestamp": str(int(now.timestamp())),
        "webhook-signature": Webhook(outside.analytics.secret).sign("purchase-1", now, body),
    }
    replies = [web.post("/analytics/webhook", content=sent, headers=headers) for sent in (body, body, "{}")]

    assert [reply.status_code for reply in replies] == [200, 200, 401]
    assert (len(outside.analytics.webhook.raw), outside.analytics.webhook.counted) == (
        2,
        [{"type": "purchase"}],
    )


def test_amplitude_drops_a_repeat_from_the_same_device_for_seven_days(outside, web, frozen):
    def counted_after(event):
        reply = web.post("/analytics/amplitude", json={"api_key": "key", "events": [event]})
        assert reply.json()["events_ingested"] == 1
        return len(outside.analytics.amplitude.counted)

    assert counted_after(PURCHASE) == 1
    frozen.shift(7 * 86_400 - 1)
    assert counted_after(PURCHASE) == 1
    assert counted_after(PURCHASE | {"device_id": "order-2"}) == 2
    frozen.shift(1)
    assert counted_after(PURCHASE) == 3
    assert [counted_after(PURCHASE | {"insert_id": None}) for _ in range(2)] == [4, 5]


@pytest.mark.parametrize(
    "upload",
    [
        {"events": [PURCHASE]},
        {"api_key": "key", "events": []},
        {"api_key": "key", "events": [PURCHASE, PURCHASE | {"device_id": "1234"}]},
    ],
)
def test_amplitude_takes_nothing_from_a_bad_upload(outside, web, upload):
    assert web.post("/analytics/amplitude", json=upload).status_code == 400
    assert outside.analytics.amplitude.raw == []
