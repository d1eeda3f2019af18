"""Turn the sentences and formatted amounts that 0.1.0 stored into codes and minor units.

A case's evidence must become exactly what the shop now makes of the same facts. Otherwise an approval would
be lost, or an open case would seem to have new evidence.
"""

import re

from django.db import migrations
from django.db.models import Q
from django.utils import timezone

# Any other currency was written as its code.
SYMBOLS = {
    "A$": "AUD",
    "R$": "BRL",
    "CA$": "CAD",
    "CN¥": "CNY",
    "€": "EUR",
    "£": "GBP",
    "HK$": "HKD",
    "₪": "ILS",
    "₹": "INR",
    "¥": "JPY",
    "₩": "KRW",
    "MX$": "MXN",
    "NZ$": "NZD",
    "₱": "PHP",
    "NT$": "TWD",
    "$": "USD",
    "₫": "VND",
    "FCFA": "XAF",
    "EC$": "XCD",
    "Cg.": "XCG",
    "F\u202fCFA": "XOF",
    "CFPF": "XPF",
    "¤": "XXX",
}
# The first that fits is taken.
SENTENCES = {
    "still_processing": "Still processing after {days} days.",
    "paid_for_another_order": "This payment is recorded for another order.",
    "refund_unanswered": "Stripe answered 500, and lists no such refund.",
    "refund_refused": "Stripe refused: {stripe_says}",
    "refund_ruled_out": "Staff confirmed that Stripe made no refund.",
    "refund_too_late": "The name reached the buyer before the hand-over could be withdrawn.",
    "sold_elsewhere": "The name is marked as sold elsewhere.",
    "not_in_account": "The name is no longer in the registrar account.",
    "expired_or_frozen": "The name has expired, or the registrar has frozen it.",
    "paid_without_order": "A payment without an order is for this name too. Settle its case first.",
    "stays_locked": "The registrar accepts the unlock, but keeps showing the name as locked.",
    "stays_unlocked": "The registrar accepts the lock, but keeps showing the name as unlocked.",
    "key_refused": "The registrar refuses our key.",
    "key_lacks_rights": "The right to lock, unlock, read codes and push.",
    "went_elsewhere": "The name is now at another registrar than the buyer named.",
    "dropped": "The name has a new registration date: it dropped and was registered again.",
    "transfer_pending": "The registry shows a pending transfer.",
    "restored": (
        "The database was restored from a backup. This name may have been handed over since that was taken."
    ),
    "cancel_push": "A push may be pending. Cancel it, or make sure that there is none.",
    "change_code": "The buyer has seen the code. Change it, and make sure that no transfer is pending.",
    "lock_again": "The name was unlocked by hand, and the code was not shown. Lock it again.",
    "lock_failed": "The name could not be locked again. {problem}",
    "unknown_method": "Paid by an unknown method, which can be reversed more easily than a card.",
    "not_a_card": "Paid by {method}, which can be reversed more easily than a card.",
    "no_3d_secure": "The card was not authenticated by 3-D Secure (not used).",
    "not_authenticated": "The card was not authenticated by 3-D Secure ({result}).",
    "no_limit": "No automatic limit is set for {currency}.",
    "above_limit": "{amount} is above the automatic limit of {limit}.",
    "daily_cap": "The day's cap on automatic releases is reached.",
    "event_missed": "No webhook brought this {type} event.",
    "order_moved_on": "The order was {was}; it is {now}, {payment_status}.",
    "payment_unrecorded": "Stripe has a payment of {amount} that we had not recorded.",
    "payment_unlisted": "We have {amount} paid; Stripe does not list the payment.",
    "payment_differs": "We have {amount} paid; Stripe has {theirs} {their_status}.",
    "payment_changed": "We had {amount} {status}; Stripe has {theirs} {their_status}.",
    "payment_without_session": "This payment bears the shop's mark, but its session is not a paid one of ours.",
    "metadata_changed": "The payment's metadata has changed.",
    "fee_changed": "Stripe's fee is {amount}.",
    "review_opened": "A Radar review is open.",
    "review_changed": "The Radar review has changed.",
    "fraud_warning_missed": "The bank has sent an early fraud warning.",
    "refund_missed": "A refund of {amount} is {status}.",
    "refund_differs": "We have a refund of {amount}; Stripe has {theirs}.",
    "refund_unlisted": "We have a refund of {amount} that Stripe does not list.",
    "dispute_missed": "A dispute over {amount} is {status}.",
    "dispute_unlisted": "We have a dispute of {amount} that Stripe does not list.",
    "stopped_after_restore": "Stopped: check at the registrar.",
    "session_forgotten": "Closed a Checkout Session that the backup does not know.",
    "payment_forgotten": "Took {name} off sale. Payment {payment}, which the backup does not know, is processing.",
    "unlisted_reversal": "{status}, with a refund or dispute that Stripe does not list",
    "push_confirmed": "confirmed by {staff}",
    "answered": "The registrar answered {http_status}.",
    "unauthorized": "The registrar answered {http_status}. The key is wrong, revoked or lacks a permission.",
    "rate_limited": "The registrar asks for a wait of {seconds} s.",
    "unreachable": "The registrar could not be reached ({error}).",
    "no_reply": "The registrar's reply did not arrive ({error}).",
    "unreadable_reply": "The registrar's reply could not be read.",
    "stray_404": "The registrar answered 404, but not about this name.",
    "pages_stall": "The registrar's pages do not advance.",
    "pages_miscounted": "The registrar's pages do not add up to its total.",
    "listed_twice": "The registrar listed a name twice.",
    "list_incomplete": "The registrar's list leaves out a name that is still in the account.",
    "credential_missing": "The account has no {field}.",
    "credentials_unreadable": "No configured encryption key can read the account's credentials.",
    "live_account": "{account} is a live account, and the shop is in test mode.",
    "test_account": "{account} is a test account, and the shop is in live mode.",
    "no_test_service": "{registrar} has no test service, and the shop is in test mode.",
    "no_account": "This name is handed over by hand.",
    "gives_no_codes": "{registrar} does not give codes by API.",
    "does_not_push": "{registrar} does not push by API.",
    "namecom_expired": "Name.com does not update an expired name.",
}
STAGES = {
    "fraud warnings": "fraud_warnings",
    "payments that Stripe did not list": "unlisted_payments",
    "refunds that Stripe did not list": "unlisted_refunds",
    "disputes that Stripe did not list": "unlisted_disputes",
    "unpaid orders": "unpaid_orders",
    "stopping open orders": "stop_open_orders",
    "open sessions": "open_sessions",
    "stopping closed orders": "stop_closed_orders",
    "letting unpaid orders go on": "free_unpaid_orders",
}
# The others were single words, which are their own codes.
RESOLUTIONS = {
    "called off": "called_off",
    "not made": "not_made",
    "code supplied": "code_supplied",
    "new code": "new_code",
    "push sent": "push_sent",
    "no push is pending": "no_push_pending",
    "name is safe": "name_safe",
    "destination corrected": "destination_corrected",
    "by hand": "by_hand",
    "nothing was handed over": "not_handed_over",
    "money returned": "money_returned",
    "payment kept": "payment_kept",
    "the payment is no longer processing": "no_longer_processing",
    "Stripe has no payment for it": "never_paid",
    "the refund was found": "refund_found",
    "the buyer is asked again": "buyer_asked_again",
    "the destination changed": "destination_changed",
    "the name left the account": "name_left",
    "the transfer moved on": "transfer_moved_on",
    "transfer complete": "transfer_complete",
    "hand-over withdrawn": "withdrawn",
    "the key works again": "key_works",
    "the connection test passed": "connection_tested",
    "the account was deleted": "account_deleted",
    "the rule holds again": "rule_holds",
    "the refund failed, or the name has gone": "refund_failed_or_gone",
}
REGISTRARS = {
    **{
        label: label.lower()
        for label in (
            *("Cloudflare", "DNSimple", "Dynadot", "Gandi", "GoDaddy", "IONOS", "Namecheap", "NameSilo"),
            *("Porkbun", "Spaceship", "Squarespace"),
        )
    },
    "Name.com": "namecom",
    "Network Solutions": "networksolutions",
    "OVHcloud": "ovh",
}
AMOUNT = r"(-?)(\D*?)(\d[\d,]*(?:\.\d+)?)"
UNLISTED = SENTENCES["unlisted_reversal"].removeprefix("{status}")
LOCKED = re.compile(r"The name cannot leave its registrar until (\d{4}-\d\d-\d\d)\.")


def money(text):
    """An amount always had all its currency's decimals, so its digits are its minor units."""
    sign, symbol, number = re.fullmatch(AMOUNT, text).groups()
    return {"minor": int(sign + re.sub(r"\D", "", number)), "currency": SYMBOLS.get(symbol, symbol)}


def status(text):
    if text.endswith(UNLISTED):
        return message(text)
    return "unknown_to_stripe" if text == "unknown to Stripe" else text


def pattern_of(sentence):
    def group(found):
        form = {money: AMOUNT, int: r"\d+"}.get(PARAMETERS.get(found[1]), ".*")
        return f"(?P<{found[1]}>{form})"

    return re.compile(re.sub(r"\\\{(\w+)\\\}", group, re.escape(sentence)), re.DOTALL)


def message(text):
    """A sentence that has no code stays text."""
    for code, pattern in PATTERNS.items():
        if found := pattern.fullmatch(text):
            given = found.groupdict().items()
            return {"code": code, **{name: PARAMETERS.get(name, str)(value) for name, value in given}}
    return {"code": "error", "error": text} if text else {}


PARAMETERS = {
    "amount": money,
    "theirs": money,
    "limit": money,
    **dict.fromkeys(["days", "http_status", "seconds"], int),
    "status": status,
    "problem": message,
}
PATTERNS = {code: pattern_of(sentence) for code, sentence in SENTENCES.items()}
FACTS = {
    **dict.fromkeys(["amount", "paid", "received", "refunded"], money),
    **dict.fromkeys(["needs", "problem", "task", "why"], message),
    "destination": lambda label: REGISTRARS.get(label, label),
    "risks": lambda risks: [message(risk) for risk in risks],
    "status": status,
}


def converted(facts):
    return {name: FACTS[name](value) if name in FACTS else value for name, value in facts.items()}


def evidence_of(subject, old):
    if lock := LOCKED.fullmatch(old.get("problem", "")):
        return {"problem": {"code": "transfer_locked"}, "locked_until": lock[1]}
    new = converted(old)
    if "registrar" in new:
        new["error"] = message(new["error"])
    if "rule" in new:
        new["rule"] = subject
    if new.get("now"):
        # The registry's record has gained a field.
        new["now"] = {"barred_by": "", **new["now"]}
    if "first_sent" in new:
        new["first_sent_at"] = new.pop("first_sent").replace(" UTC", "+00:00").replace(" ", "T")
    return new


def rewrite(rows, fields, change):
    changed = []
    for row in rows.iterator():
        change(row)
        changed.append(row)
        if len(changed) == 1000:
            rows.model.objects.bulk_update(changed, fields)
            changed.clear()
    rows.model.objects.bulk_update(changed, fields)


def convert_cases(apps, schema_editor):
    def case(row):
        row.evidence = evidence_of(row.subject, row.evidence)
        row.resolution = RESOLUTIONS.get(row.resolution, row.resolution)

    cases = apps.get_model("orders", "ReviewCase").objects
    rewrite(cases.all(), ["evidence", "resolution"], case)

    # Such a case now ends with the lock, by the name's own date and a job that waits for it.
    for locked in cases.filter(resolved_at=None, evidence__has_key="locked_until"):
        until, now = locked.evidence["locked_until"], timezone.now()
        name = apps.get_model("catalog", "Domain").objects.filter(pk=locked.order.domain_id)
        name.filter(transfer_locked_until=None).update(transfer_locked_until=until)
        kind = "fulfillment.transfer_domain"
        apps.get_model("outbox", "Job").objects.create(
            key=f"{kind}:upgrade:{locked.pk}",
            kind=kind,
            queue="fulfillment",
            order_id=locked.order_id,
            due_at=now,
        )


def convert_mail(apps, schema_editor):
    def mail(row):
        row.details = converted(row.details)

    def job(row):
        row.args["details"] = converted(row.args["details"])

    rewrite(apps.get_model("orders", "Mail").objects.exclude(details={}), ["details"], mail)
    jobs = apps.get_model("outbox", "Job").objects.filter(kind="notifications.order_mail")
    rewrite(jobs.exclude(args__details={}), ["args"], job)


def convert_statuses(apps, schema_editor):
    def payment(row):
        row.has_unlisted_reversal = row.stripe_status.endswith(UNLISTED)
        row.stripe_status = status(row.stripe_status.removesuffix(UNLISTED))

    def intent(row):
        row.problem = message(row.problem)

    def finding(row):
        row.what = message(row.what)

    def step(row):
        text, row.detail = row.detail, message(row.detail)
        if (row.action, row.outcome) == ("push", "done") and row.detail.get("code") != "push_confirmed":
            row.detail = {"code": "push_reference", "reference": text}

    sentences = Q(stripe_status="unknown to Stripe") | Q(stripe_status__endswith=UNLISTED)
    payments = apps.get_model("payments", "Payment").objects.filter(sentences)
    rewrite(payments, ["stripe_status", "has_unlisted_reversal"], payment)
    rewrite(apps.get_model("payments", "RefundIntent").objects.all(), ["problem"], intent)
    rewrite(apps.get_model("reconciliation", "Finding").objects.all(), ["what"], finding)
    rewrite(apps.get_model("fulfillment", "Step").objects.all(), ["detail"], step)
    for words, code in STAGES.items():
        apps.get_model("reconciliation", "Run").objects.filter(stage=words).update(stage=code)


class Migration(migrations.Migration):
    dependencies = [
        ("catalog", "0004_transfer_protection"),
        ("fulfillment", "0004_codes"),
        ("orders", "0004_codes"),
        ("outbox", "0001_initial"),
        ("payments", "0005_codes"),
        ("reconciliation", "0004_codes"),
    ]

    operations = [
        # Triggers keep closed cases and the timeline as they are. They are off for this transaction only.
        migrations.RunSQL(
            """
            SET CONSTRAINTS ALL IMMEDIATE;
            ALTER TABLE orders_reviewcase DISABLE TRIGGER USER;
            ALTER TABLE orders_timelineentry DISABLE TRIGGER USER;
            """
        ),
        migrations.RunPython(convert_cases),
        migrations.RunPython(convert_mail),
        migrations.RunPython(convert_statuses),
        # Old entries keep their words. This only lets a page find the last step that staff took.
        migrations.RunSQL(
            "UPDATE orders_timelineentry SET role = 'staff' WHERE starts_with(actor, 'staff ')"
        ),
        migrations.RunSQL(
            """
            ALTER TABLE orders_reviewcase ENABLE TRIGGER USER;
            ALTER TABLE orders_timelineentry ENABLE TRIGGER USER;
            """
        ),
    ]
