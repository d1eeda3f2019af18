"""The release's sentences and formatted amounts have become the codes that the shop now makes."""

import re

import pytest
from django.db import DatabaseError, transaction

from core.money import Money
from core.outbox.models import Job
from fulfillment.models import Step
from orders.evidence_kinds import Problem
from orders.messages import KINDS, stored
from orders.models import Mail, Order, ReviewCase, TimelineEntry
from orders.reasons import Resolution
from orders.timeline import Cause
from orders.timeline_kinds import Why
from payments.models import Payment, RefundIntent
from payments.recording.recorder import Origin
from payments.recording.sync import sync_order
from reconciliation.models import Finding
from reconciliation.wording import what_of, who_of
from tests.support.languages import another_language
from tests.upgrade.people import act_as_buyer, api_of, browser_of, order_of
from tests.upgrade.recorded import ANSWERS, ORDERS
from tests.upgrade.test_finishing import APPROVED

CHECK = Origin("sweep", Cause.shop(Why.SCHEDULED_CHECK))


def order_for(buyer):
    return Order.objects.get(number=ORDERS[buyer]["number"])


def finish(shop, buyers):
    for _ in range(3):
        shop.catch_up()
        for buyer in buyers:
            act_as_buyer(shop, buyer)
    shop.catch_up()


def test_approvals_hold_in_another_language_and_under_another_limit(shop, settings):
    settings.AUTO_RELEASE_LIMITS = {"EUR": 100}
    buyers = ("approved", "approved-just-now")
    with another_language():
        finish(shop, buyers)
    assert [order_of(buyer)["state"] for buyer in buyers] == ["fulfilled"] * 2


def test_every_waiver_holds_in_another_language(shop):
    with another_language():
        finish(shop, APPROVED)
    assert {order_of(buyer)["state"] for buyer in APPROVED} == {"fulfilled"}


def test_no_approval_covers_facts_that_staff_did_not_see(shop):
    stripe = shop.stripe
    refunded, approved = order_for("part-refund-waived"), order_for("approved-just-now")
    stripe.refund(shop.purchase(refunded).payment_id, 1)
    charge = stripe.charges[shop.purchase(approved).charge_id]
    charge["payment_method_details"]["card"]["three_d_secure"] = {"result": "failed"}
    shop.catch_up()
    assert (shop.reasons(refunded), shop.reasons(approved)) == (["partial_refund"], ["release_approval"])
    assert shop.decision(refunded, "partial_refund").case.evidence == stored(
        {"refunded": Money(10_001, "EUR")}
    )


def test_looking_at_everything_again_changes_no_evidence_and_repeats_no_case(shop):
    before = {case.pk: case for case in ReviewCase.objects.all()}
    for order in Order.objects.filter(cases__isnull=False).distinct():
        sync_order(order, CHECK)
    shop.drain()
    now = ReviewCase.objects.in_bulk()
    assert {pk: now[pk].evidence for pk in before} == {pk: case.evidence for pk, case in before.items()}
    known = {(case.reason, case.subject) for case in before.values() if case.is_open or case.waived}
    assert [
        case for pk, case in now.items() if pk not in before and (case.reason, case.subject) in known
    ] == []


def test_no_sentence_or_formatted_amount_is_left_where_codes_belong():
    kept = [
        *ReviewCase.objects.values_list("evidence", flat=True),
        *Mail.objects.values_list("details", flat=True),
        *Job.objects.filter(kind="notifications.order_mail").values_list("args__details", flat=True),
    ]
    assert any("amount" in details for details in kept)
    refused_key = ReviewCase.objects.get(reason="registrar_account")
    assert refused_key.evidence["error"] == {"code": "unauthorized", "http_status": 401}
    theirs = {"buyer_says", "error", "before", "now"}
    ours = [str(value) for facts in kept for name, value in facts.items() if name not in theirs]
    assert [text for text in ours if re.search(r"[€$]|\w \w", text)] == []
    assert set(Payment.objects.values_list("stripe_status", flat=True)) == {
        "",
        "succeeded",
        "unknown_to_stripe",
    }
    assert RefundIntent.objects.get(status="not_made").problem == Problem.REFUND_RULED_OUT()
    assert {step.detail["code"] for step in Step.objects.filter(action="push", outcome="done")} == {
        "push_reference"
    }
    assert {finding.what["code"] for finding in Finding.objects.all()} <= KINDS.keys() - {"error"}
    assert set(ReviewCase.objects.values_list("resolution", flat=True)) <= {"", *Resolution.values}


def test_programs_read_each_resolution_as_the_release_gave_it():
    (asked,) = [each for each in ANSWERS["api"] if each["path"].startswith("/api/v1/review-cases/")][:1]
    released = {case["id"]: case["resolution"] for case in asked["answer"]["results"]}
    now = api_of(asked["who"]).get(asked["path"]).json()["results"]
    assert {case["id"]: case["resolution"] for case in now} == released
    assert {"not made", "called off", "transfer complete"} <= set(released.values())


def test_old_entries_keep_their_words_and_every_old_case_can_be_read():
    entry = order_for("approved").timeline.get(role="staff")
    assert (what_of(entry), who_of(entry)) == ("Case closed (approved): Release needs approval", entry.actor)
    for case in ReviewCase.objects.all():
        page = browser_of("clerk").get(f"/admin/orders/reviewcase/{case.pk}/")
        assert page.status_code == 200
        assert "minor" not in page.text and "&#x27;code&#x27;" not in page.text


def test_closed_cases_and_the_timeline_are_protected_again():
    with pytest.raises(DatabaseError, match="pgtrigger"), transaction.atomic():
        ReviewCase.objects.filter(waived=True).update(evidence={})
    with pytest.raises(DatabaseError, match="pgtrigger"), transaction.atomic():
        TimelineEntry.objects.update(what="")
