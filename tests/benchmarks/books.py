"""What the shops of two sizes have beside card sales: leases, wires, invoices, payouts and other venues."""

from tests.benchmarks.tables import rows

_LEASED, _WIRED, _MONTHS = "% 100 IN (54, 55)", "% 100 IN (3, 4)", 20
_MARKETPLACES = "(VALUES (1, 'Sedo', 'sedo'), (2, 'Afternic', '')) venue (id, name, adapter)"

# Some hand-overs become leases in their first month, and some approved sales become wires.
UPDATES = [
    f"""UPDATE orders_order SET instalment_count = {_MONTHS}, paid_at = NULL, cleared_at = NULL,
        state = 'leasing', payment_status = 'partly_paid', transfer_status = 'not_started'
    WHERE id {_LEASED}""",
    f"UPDATE orders_instalment SET amount_minor = amount_minor / {_MONTHS} WHERE order_id {_LEASED}",
    f"""UPDATE payments_payment SET amount_minor = amount_minor / {_MONTHS},
        received_minor = received_minor / {_MONTHS}, fee_minor = amount_minor / {_MONTHS} * 3 / 100
    WHERE order_id {_LEASED}""",
    f"""UPDATE payments_attempt a SET params = jsonb_set(
        params, '{{line_items,0,price_data,unit_amount}}', to_jsonb(p.amount_minor)
    ) FROM payments_payment p WHERE p.attempt_id = a.id AND a.order_id {_LEASED}""",
    f"DELETE FROM fulfillment_transfer WHERE order_id {_LEASED}",
    f"UPDATE outbox_job SET kind = 'fulfillment.run_lease' WHERE finished_at IS NULL AND order_id {_LEASED}",
    f"UPDATE orders_order SET payment_method = 'wire', wire_details = 'The account.' WHERE id {_WIRED}",
    f"UPDATE payments_attempt SET channel = 'wire', session_id = id WHERE order_id {_WIRED}",
    f"""WITH event AS (
        DELETE FROM payments_event e USING payments_payment p
        WHERE p.payment_id = e.payment_id AND p.order_id {_WIRED} RETURNING e.id
    ) DELETE FROM payments_delivery USING event WHERE event_id = event.id""",
    f"""UPDATE payments_payment SET provider = 'wire', method = 'wire', source = 'staff', fee_minor = 0,
        payment_id = 'wire:REF' || id, session_id = attempt_id, charge_id = '', three_d_secure = ''
    WHERE order_id {_WIRED}""",
    f"""UPDATE orders_reviewcase SET payment_id = 'wire:REF' || id, subject = 'wire:REF' || id
    WHERE order_id {_WIRED}""",
]

_DOCUMENTS = """(
    SELECT *, row_number() OVER (PARTITION BY series ORDER BY at) AS place FROM (
        SELECT *, prefix || to_char(at, '-YYYY') AS series FROM (
            SELECT 'INV' AS prefix, 'invoice' AS kind, 'payment' AS occasion, id AS payment, order_id,
                NULL AS refund, recorded_at AS at, amount_minor AS total, currency
            FROM payments_payment WHERE accepted
            UNION ALL
            SELECT 'CN', 'credit_note', 'refund', p.id, order_id, r.id, created_at, r.amount_minor, r.currency
            FROM payments_refund r JOIN payments_payment p ON p.id = r.payment_id
        ) movement
    ) document ORDER BY at
) numbered"""
_AT_STRIPE = """(
    SELECT 'charge' AS category, charge_id AS source, payment_id, recorded_at AS at, amount_minor AS minor,
        fee_minor AS fee, currency
    FROM payments_payment WHERE provider = 'stripe'
    UNION ALL
    SELECT 'refund', r.id, p.payment_id, created_at, -r.amount_minor, 0, r.currency
    FROM payments_refund r JOIN payments_payment p ON p.id = r.payment_id
) booking"""
_PAYOUT = "'po_' || left(md5(at::date || currency), 24)"
_ADDRESSEE = "'Example Buyer'", "'1 Example Street'"

STATEMENTS = [
    rows(
        "orders.Instalment",
        f"orders_instalment, generate_series(2, {_MONTHS}) month WHERE order_id {_LEASED}",
        order_id="order_id",
        number="month",
        due_at="now() + (month - 2) * interval '1 month' + (order_id / 100 % 30 - 2) * interval '1 day'",
        amount_minor="amount_minor",
    ),
    rows(
        "payments.WireEntry",
        "payments_payment WHERE provider = 'wire'",
        kind="'received'",
        order_id="order_id",
        payment_id="payment_id",
        reference="'REF' || id",
        amount_minor="amount_minor",
        currency="currency",
        booked_on="recorded_at::date",
        recorded_by_id="1",
        recorded_at="recorded_at",
    ),
    rows(
        "orders.Billing",
        "orders_order",
        order_id="id",
        **dict(zip(["name", "address"], _ADDRESSEE, strict=True)),
        country="(ARRAY['DE', 'FR', 'US', 'GB', 'ES'])[1 + id % 5]",
        tax_percent="0",
        tax_reason="'off'",
        is_invoiced="true",
        seller_name="'Example Shop'",
    ),
    rows(
        "accounting.Invoice",
        _DOCUMENTS,
        number="series || to_char(place, 'FM-00000')",
        series="series",
        position="place",
        kind="kind",
        occasion="occasion",
        order_id="order_id",
        payment_id="payment",
        refund_id="refund",
        issued_at="at",
        **dict.fromkeys(["issued_on", "paid_on"], "at::date"),
        **dict.fromkeys(["net_minor", "total_minor"], "total"),
        tax_minor="0",
        currency="currency",
        **dict(zip(["buyer_name", "buyer_address"], _ADDRESSEE, strict=True)),
    ),
    rows(
        "accounting.Payout",
        f"{_AT_STRIPE} GROUP BY at::date, currency ORDER BY at::date",
        payout_id=_PAYOUT,
        amount_minor="sum(minor - fee)",
        currency="currency",
        **dict.fromkeys(["created_at", "read_at", "arrives_on"], "at::date + 1"),
        status="'paid'",
        reconciliation_status="'completed'",
        has_all_lines="true",
        outcome="'explained'",
    ),
    rows(
        "accounting.BalanceTransaction",
        f"{_AT_STRIPE} JOIN accounting_payout paid USING (currency) WHERE paid.payout_id = {_PAYOUT}",
        id="'txn_' || left(md5(source), 24)",
        created_at="at",
        category="category",
        balance_type="'payments'",
        amount_minor="minor",
        fee_minor="fee",
        currency="currency",
        source_id="source",
        payment_id="payment_id",
        payout_id="paid.id",
    ),
    rows("marketplaces.Marketplace", _MARKETPLACES, id="id", name="name", adapter_key="adapter"),
    rows(
        "marketplaces.Listing",
        "catalog_domain WHERE id % 5 = 3",
        marketplace_id="1 + id % 2",
        domain_id="id",
        price_minor="price_minor + 100 * (id % 100 = 8)::int",
        currency="currency",
    ),
    rows(
        "storefront.Watch",
        "orders_order WHERE holds_name AND fulfilled_at IS NULL",
        domain_id="domain_id",
        user_id="buyer_id + 1 - 2 * (buyer_id > 2)::int",
        language="'en'",
    ),
    rows("fulfillment.RegistryLook", "catalog_domain WHERE status <> 'sold'", domain_id="id", at="now()"),
]
