import io
from threading import Event as Signal

import pytest
from django.core.management import CommandError, call_command
from django.db import connection

from catalog.models import Domain
from fulfillment.dns import nameservers
from orders.models import ReviewCase
from orders.resolution import dismiss
from payments import decisions
from reconciliation.audit import INVARIANTS, violations
from reconciliation.audit.cases import audit_into_cases
from tests.accounting import books
from tests.accounting.invoices.selling import taxing
from tests.fulfillment.marketplaces.stories import delisting_fails, sold_there_after_release
from tests.orders.offers.steps import accepted, ordered_as_agreed
from tests.payments.leases import lease, purchase, wait_for
from tests.payments.wires import record, wire_order
from tests.support.threads import at_once


def tamper(sql):
    """Write behind the triggers' backs, as a bad migration or a hand at the console could."""
    with connection.cursor() as cursor:
        cursor.execute(f"BEGIN; SET LOCAL session_replication_role = replica; {sql}; COMMIT")


def unpaid(shop):
    return shop.order()


def paid(shop):
    return shop.paid_order()


def underpaid(shop):
    return shop.paid_order(amount=100)


def released(shop):
    order = shop.paid_order()
    shop.send_to(order)
    shop.reveal(order)


def fulfilled(shop):
    shop.finish_by_code(shop.paid_order())


def disputed(shop):
    shop.deliver(shop.stripe.dispute(shop.purchase(shop.paid_order()).payment_id))


def announced(shop):
    shop.stripe.deliver(shop.pay(shop.order()))


def paid_out(shop):
    paid(shop)
    books.pay_out(shop, "eur")


def exported(shop):
    partly_refunded(shop)
    books.ledger(books.next_month(shop))


def refund_asked(shop):
    shop.refund(shop.purchase(shop.paid_order()), 100)


def partly_refunded(shop):
    refund_asked(shop)
    shop.catch_up()


def invoiced(shop):
    taxing()
    partly_refunded(shop)


def refund_pending(shop):
    shop.stripe.next_refund_status = "pending"
    partly_refunded(shop)


def refund_failed(shop):
    shop.stripe.next_refund_status = "failed"
    partly_refunded(shop)


def overpaid(shop):
    decisions.accept_payment(shop.decision(shop.paid_order(amount=160_000), "amount_mismatch"))


def orphaned(shop):
    shop.list("lost.example")
    mark = {
        "domainseal_order": "DS-LOST",
        "domainseal_attempt": "att_lost",
        "domainseal_domain": "lost.example",
    }
    shop.deliver(shop.stripe.pay(shop.stripe.copy_session(shop.session(shop.order()), metadata=mark)))


def leasing(shop):
    return lease(shop, paid=2)


def wired(shop):
    record(shop, order := wire_order(shop))
    record(shop, order, reference="TX-1002")


def charged(shop):
    wait_for(shop, lease(shop, paid=1), 2)


def to_be_pointed(shop):
    shop.list()
    nameservers.change(Domain.objects.all(), ["ns1.shop.example", "ns2.shop.example"])


def pointed(shop):
    to_be_pointed(shop)
    shop.drain()


def gap(shop):
    shop.refund(purchase(leasing(shop), 1))
    shop.catch_up()


NO_JOBS = "DELETE FROM outbox_job WHERE queue <> 'notifications'"
NO_CASES = "DELETE FROM orders_reviewcase"
PLANTED = [
    ("payment_is_accounted_for", underpaid, NO_CASES),
    ("payment_is_accounted_for", paid, "UPDATE orders_order SET state = 'cancelled', holds_name = false"),
    ("order_is_attended", unpaid, NO_JOBS),
    ("order_is_attended", paid, f"{NO_JOBS}; UPDATE orders_order SET state = 'refunded'"),
    ("state_follows_facts", paid, "UPDATE orders_order SET state = 'awaiting_payment'"),
    ("state_follows_facts", disputed, "UPDATE orders_order SET state = 'awaiting_fulfillment'"),
    ("facts_follow_purchase", unpaid, "UPDATE orders_order SET paid_at = created_at"),
    ("facts_follow_purchase", paid, "UPDATE orders_order SET money_returned = true"),
    ("facts_follow_purchase", leasing, "UPDATE orders_order SET paid_at = created_at"),
    ("schedule_adds_up", leasing, "UPDATE orders_instalment SET tax_minor = 1 WHERE number = 2"),
    ("schedule_adds_up", unpaid, "DELETE FROM orders_instalment"),
    ("order_is_attended", leasing, NO_JOBS),
    ("instalment_is_charged_once", charged, "UPDATE payments_attempt SET instalment = 1"),
    ("charge_has_consent", charged, "DELETE FROM payments_mandate"),
    (
        "lent_name_is_held",
        unpaid,
        "UPDATE orders_order SET is_lent = true, holds_name = false, state = 'expired'",
    ),
    ("money_is_for_an_instalment", paid, "UPDATE payments_payment SET last_instalment = 2"),
    ("returned_instalment_stops_its_order", gap, "UPDATE orders_order SET state = 'leasing'"),
    ("payment_status_agrees", leasing, "UPDATE orders_order SET payment_status = 'confirmed'"),
    ("payment_status_agrees", unpaid, "UPDATE orders_order SET payment_status = 'confirmed'"),
    ("payment_status_agrees", disputed, "UPDATE orders_order SET payment_status = 'confirmed'"),
    ("held_money_is_shown", underpaid, "UPDATE orders_order SET payment_status = 'unpaid'"),
    ("held_money_is_shown", partly_refunded, "UPDATE orders_order SET payment_status = 'refunded'"),
    ("review_has_case", underpaid, f"{NO_JOBS}; {NO_CASES}"),
    ("promised_name_is_held", paid, "UPDATE orders_order SET state = 'needs_review', holds_name = false"),
    ("excess_is_accounted_for", overpaid, f"{NO_CASES} WHERE reason = 'excess_payment'"),
    ("failed_refund_is_accounted_for", refund_failed, NO_CASES),
    ("sold_name_stops_its_order", paid, "UPDATE catalog_domain SET status = 'sold'"),
    ("purchase_matches_seal", underpaid, "UPDATE payments_payment SET accepted = true"),
    ("purchase_matches_seal", paid, "UPDATE payments_payment SET session_id = 'cs_other'"),
    ("wire_matches_statement", wired, "UPDATE payments_wireentry SET amount_minor = 1"),
    ("wire_matches_statement", wired, "DELETE FROM payments_wireentry"),
    ("bank_reference_counts_once", wired, "UPDATE payments_wireentry SET reference = 'TX'"),
    ("reversible_money_waits", released, "UPDATE payments_payment SET reversible_until = '2999-01-01'"),
    ("wire_was_approved", released, "UPDATE payments_payment SET provider = 'wire'"),
    ("refunds_fit_payment", partly_refunded, "UPDATE payments_refund SET amount_minor = 150001"),
    (
        "refund_is_made_once",
        partly_refunded,
        "INSERT INTO payments_refund (id, payment_id, intent_id, amount_minor, currency, status, created_at) "
        "SELECT 're_2', payment_id, intent_id, amount_minor, currency, status, created_at "
        "FROM payments_refund",
    ),
    ("dispute_has_case", disputed, NO_CASES),
    ("orphan_name_is_off_sale", orphaned, "UPDATE catalog_domain SET status = 'listed'"),
    ("fulfilled_has_proof", fulfilled, "UPDATE catalog_domain SET status = 'listed'"),
    ("fulfilled_has_proof", fulfilled, "UPDATE fulfillment_transfer SET stage = 'released', proof = ''"),
    ("transfer_status_agrees", paid, "UPDATE orders_order SET transfer_status = 'complete'"),
    ("release_passed_gate", released, "UPDATE orders_order SET cleared_at = NULL"),
    ("release_passed_gate", released, "UPDATE payments_payment SET read_at = NULL"),
    ("no_release_in_doubt", disputed, "UPDATE fulfillment_transfer SET exposed_at = created_at + '1 hour'"),
    ("released_name_is_held", released, "UPDATE orders_order SET in_hand_over = false"),
    ("live_session_is_watched", unpaid, NO_JOBS),
    ("waiting_event_has_job", announced, NO_JOBS),
    ("refund_intent_is_attended", refund_asked, NO_JOBS),
    ("pending_refund_is_watched", refund_pending, NO_JOBS),
    ("failed_job_has_case", unpaid, "UPDATE outbox_job SET given_up = true, finished_at = created_at"),
    ("reserved_name_has_one_buyer", ordered_as_agreed, "UPDATE offers_offer SET buyer_id = 0"),
    ("agreed_price_is_kept", ordered_as_agreed, "UPDATE orders_privatelink SET price_minor = 100"),
    ("agreed_price_is_kept", ordered_as_agreed, "UPDATE orders_privatelink SET buyer_id = 0"),
    ("offer_was_agreed", accepted, "UPDATE orders_privatelink SET price_minor = 100"),
    ("offer_was_agreed", accepted, "UPDATE offers_move SET by = 'buyer'"),
    ("offer_was_agreed", accepted, "UPDATE offers_move SET by = 'shop' WHERE kind = 'accept'"),
    ("live_offer_is_watched", accepted, NO_JOBS),
    ("live_offer_is_watched", accepted, "UPDATE catalog_domain SET status = 'sold'"),
    ("listing_gap_has_job", delisting_fails, NO_JOBS),
    (
        "no_release_after_sale_elsewhere",
        sold_there_after_release,
        "UPDATE fulfillment_transfer SET exposed_at = 'infinity'",
    ),
    ("invoice_numbers_have_no_gap", invoiced, "UPDATE accounting_invoice SET position = 2"),
    ("purchase_has_its_invoice", invoiced, "DELETE FROM accounting_invoice"),
    ("credit_notes_follow_refunds", invoiced, "DELETE FROM accounting_invoice WHERE kind = 'credit_note'"),
    ("one_mode_and_account", unpaid, "UPDATE orders_order SET livemode = true"),
    ("nameserver_change_is_attended", to_be_pointed, NO_JOBS),
    ("old_nameservers_are_kept", pointed, "UPDATE fulfillment_nameserverchange SET before = NULL"),
    ("one_mode_and_account", paid, "UPDATE payments_payment SET account = 'acct_other'"),
    ("payout_adds_up", paid_out, "UPDATE accounting_balancetransaction SET payout_id = NULL"),
    ("ledger_counts_once", exported, "UPDATE accounting_ledgerentry SET key = '', date = date - id::int"),
    ("ledger_matches_records", exported, "UPDATE accounting_ledgerentry SET gross_minor = 1"),
    ("ledger_matches_records", exported, "DELETE FROM accounting_closedmonth"),
]


@pytest.mark.parametrize(
    ("key", "story", "damage"), PLANTED, ids=[f"{k}-{s.__name__}" for k, s, _ in PLANTED]
)
def test_a_planted_violation_is_reported(shop, key, story, damage):
    story(shop)
    assert not list(violations())

    shop.expects_damage = True
    tamper(damage)
    assert key in {violation.key for violation in violations()}


def test_every_invariant_has_a_planted_violation():
    assert {key for key, *_ in PLANTED} == {invariant.key for invariant in INVARIANTS}


def test_a_mismatch_that_staff_accepted_is_no_violation(shop):
    order = underpaid(shop)
    decisions.accept_payment(shop.decision(order, "amount_mismatch"))
    assert shop.purchase(order).amount_minor == 100
    assert not list(violations())


def test_the_audit_raises_no_false_alarm_beside_running_sales(shop):
    done = Signal()

    def sell():
        try:
            for number in range(3):
                shop.finish_by_code(shop.paid_order(f"name{number}.example"))
        finally:
            done.set()

    def keep_auditing():
        found = []
        while not done.is_set():
            found += violations()
        return found

    assert at_once(sell, keep_auditing) == [None, []]


def test_the_command_fails_and_names_what_is_wrong(shop):
    order, output = shop.order(), io.StringIO()
    call_command("audit", stdout=output)
    assert "invariants hold" in output.getvalue()

    shop.expects_damage = True
    tamper(NO_JOBS)
    with pytest.raises(CommandError, match="Violations found: 2"):
        call_command("audit", stdout=output)
    assert f"{order.number}: Every unfinished order" in output.getvalue()


def test_the_daily_audit_opens_one_case_for_a_rule_and_closes_it_when_mended(shop):
    numbers = sorted(shop.order(name).number for name in ("one.example", "two.example"))
    tamper("UPDATE orders_order SET payment_status = 'confirmed'")
    audit_into_cases()
    audit_into_cases()
    case = ReviewCase.objects.get()
    assert (case.reason, case.subject) == ("audit", "payment_status_agrees")
    assert (case.evidence["count"], case.evidence["examples"]) == (2, numbers)

    tamper("UPDATE orders_order SET payment_status = 'unpaid'")
    audit_into_cases()
    assert shop.reasons() == []


def test_a_dismissed_audit_case_returns_only_with_new_evidence(shop):
    shop.expects_damage = True
    damage = "UPDATE orders_order SET payment_status = 'confirmed'"
    shop.order()
    tamper(damage)
    audit_into_cases()
    dismiss(shop.decision(None, "audit"))
    audit_into_cases()
    assert shop.reasons() == []

    shop.order("two.example")
    tamper(damage)
    audit_into_cases()
    assert shop.reasons() == ["audit"]
