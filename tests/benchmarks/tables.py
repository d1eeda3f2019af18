"""What each table holds for the rows of `sale` (see records.py): a model, a source, and its columns."""


def rows(model, source, /, **columns):
    return model, source, columns


_MARK = """jsonb_build_object('domainseal_shop', (SELECT uuid FROM orders_shop), 'domainseal_order', number,
    'domainseal_attempt', attempt, 'domainseal_domain', name)"""
_PARAMS = f"""jsonb_build_object(
    'mode', 'payment', 'client_reference_id', number, 'metadata', {_MARK},
    'line_items', jsonb_build_array(jsonb_build_object('quantity', 1, 'price_data', jsonb_build_object(
        'currency', lower(currency), 'unit_amount', price,
        'product_data', jsonb_build_object('name', name)))),
    'payment_intent_data', jsonb_build_object('metadata', {_MARK}, 'description', number || ' ' || name),
    'success_url', 'https://shop.example.com/orders/' || number || '/return/',
    'cancel_url', 'https://shop.example.com/orders/' || number || '/',
    'payment_method_options', '{{"card": {{"request_three_d_secure": "any"}}}}'::jsonb)"""
_PAID_AT, _DONE_AT = "at + interval '3 minutes'", "at + interval '2 days'"
_REFUNDED, _DISPUTED = "story IN ('refunded', 'partly_refunded')", "story IN ('disputed', 'dispute_won')"
_TRANSFER_STATUS = "CASE WHEN done THEN 'complete' WHEN cleared THEN 'in_progress' ELSE 'not_started' END"

_EVENTS = f"""sale, LATERAL (VALUES
    ('a', 'checkout.session.completed', paid), ('b', 'checkout.session.expired', closed AND NOT paid),
    ('c', 'refund.created', {_REFUNDED}), ('d', 'charge.refunded', {_REFUNDED}),
    ('e', 'charge.dispute.created', {_DISPUTED}), ('f', 'charge.dispute.closed', story = 'dispute_won')
) event (letter, type, happened) WHERE happened"""
_STEPS = """sale, LATERAL (VALUES
    (0, 'buyer', 'sealed', '', 'reserved', true), (1, 'buyer', 'attempt_started', attempt, '', true),
    (2, 'stripe', 'attempt_changed', attempt, '', story <> 'unpaid'),
    (3, 'stripe', 'payment_accepted', intent, 'payment_confirmed', paid),
    (4, 'stripe', 'state_changed', '', 'sale', accepted),
    (5, 'shop', 'state_changed', '', 'choose_destination', cleared),
    (6, 'buyer', 'code_shown', '', '', done),
    (7, 'shop', 'state_changed', '', 'complete', done),
    (8, 'shop', 'name_freed', '', state, closed)
) step (minute, role, kind, subject, mail, happened) WHERE happened"""
_PRICE = "jsonb_build_object('minor', price, 'currency', currency)"
_STEP_FACTS = f"""CASE
    WHEN kind IN ('sealed', 'payment_accepted') THEN jsonb_build_object('amount', {_PRICE})
    WHEN kind = 'state_changed' THEN jsonb_build_object('state', state)
    WHEN kind = 'attempt_changed'
        THEN jsonb_build_object('status', CASE WHEN paid THEN 'paid' ELSE 'expired' END)
    ELSE '{{}}' END"""
_STEP_AT = "at + minute * interval '1 minute'"
_CASES = f"""sale, LATERAL (VALUES
    ('release_approval', intent, 2, story IN ('approved', 'awaiting_approval')),
    ('dispute', 'dp_' || tail, 1, {_DISPUTED}), ('amount_mismatch', intent, 2, story = 'underpaid')
) doubt (reason, subject, urgency, happened) WHERE happened"""
_EVIDENCE = f"""CASE reason
    WHEN 'dispute' THEN jsonb_build_object('amount', {_PRICE}, 'claim', 'fraudulent')
    ELSE jsonb_build_object(
        'paid', jsonb_build_object('minor', received, 'currency', currency), 'name', name
    ) END"""

STATEMENTS = [
    rows(
        "auth.User",
        "(SELECT DISTINCT buyer, email FROM sale ORDER BY buyer) buyers",
        id="buyer",
        username="email",
        email="email",
        password="'!'",
    ),
    rows("orders.Terms", "(SELECT) once", digest="'terms'", text="'The terms.'"),
    rows(
        "orders.Order",
        "sale",
        id="n",
        number="number",
        buyer_id="buyer",
        buyer_email="email",
        domain_id="domain",
        domain_name="name",
        list_price_minor="price",
        amount_minor="price",
        currency="currency",
        livemode="false",
        terms_id="'terms'",
        idempotency_key="tail",
        request_hash="tail || tail",
        created_at="at",
        holds_name="NOT closed",
        reserved_until="CASE story WHEN 'unpaid' THEN now() + '1 day' ELSE at + '35 minutes' END",
        closed_as="CASE WHEN closed THEN state ELSE '' END",
        **dict.fromkeys(["first_paid_at", "paid_at"], f"CASE WHEN accepted THEN {_PAID_AT} END"),
        money_returned="story = 'refunded'",
        cleared_at="CASE WHEN cleared THEN at + interval '1 hour' END",
        fulfilled_at=f"CASE WHEN done THEN {_DONE_AT} END",
        state="state",
        payment_status="payment_status",
        transfer_status=_TRANSFER_STATUS,
    ),
    rows("orders.Instalment", "sale", order_id="n", number="1", due_at="at", amount_minor="price"),
    rows(
        "payments.Attempt",
        "sale",
        id="attempt",
        order_id="n",
        params=_PARAMS,
        session_id="session",
        checkout_url="'https://checkout.example.com/' || session",
        status="CASE WHEN paid THEN 'paid' WHEN closed THEN 'expired' ELSE 'open' END",
        created_at="at",
    ),
    rows(
        "payments.Payment",
        "sale WHERE paid",
        id="n",
        payment_id="intent",
        account="(SELECT stripe_account FROM orders_shop)",
        order_id="n",
        attempt_id="attempt",
        session_id="session",
        domain_name="name",
        amount_minor="received",
        currency="currency",
        source="'webhook'",
        objection="CASE WHEN accepted THEN '' ELSE 'amount_mismatch' END",
        accepted="accepted",
        **dict.fromkeys(["recorded_at", "charged_at", "read_at", "fetch_began_at"], _PAID_AT),
        stripe_status="'succeeded'",
        received_minor="received",
        received_currency="currency",
        metadata_order="number",
        charge_id="'ch_' || tail",
        method="'card'",
        three_d_secure="'authenticated'",
        fee_minor="received * 3 / 100",
        fee_currency="currency",
    ),
    rows(
        "payments.Refund",
        f"sale WHERE {_REFUNDED}",
        id="'re_' || tail",
        payment_id="n",
        amount_minor="CASE WHEN closed THEN price ELSE price / 10 END",
        currency="currency",
        status="'succeeded'",
        created_at=_DONE_AT,
    ),
    rows(
        "payments.Dispute",
        f"sale WHERE {_DISPUTED}",
        id="'dp_' || tail",
        payment_id="n",
        amount_minor="price",
        currency="currency",
        status="CASE WHEN done THEN 'won' ELSE 'needs_response' END",
        reason="'fraudulent'",
        due_by="date_trunc('day', at) + interval '20 days'",
        funds_withdrawn="NOT done",
        fee_minor="1500",
        fee_currency="currency",
        created_at=_DONE_AT,
    ),
    rows(
        "payments.Event",
        _EVENTS,
        id="'evt_' || tail || letter",
        type="type",
        payment_id="CASE WHEN paid THEN intent ELSE '' END",
        received_at=_PAID_AT,
        processed_at=_PAID_AT,
        outcome="'applied'",
    ),
    rows(
        "payments.Delivery",
        "payments_event, generate_series(1, 1 + (hashtext(id) % 20 = 0)::int)",  # some come twice
        event_id="id",
        request_id="left(md5(id), 16)",
        received_at="received_at",
    ),
    rows(
        "fulfillment.Transfer",
        "sale WHERE cleared",
        order_id="n",
        automatic="story <> 'approved'",
        created_at="at + interval '1 hour'",
        stage="CASE WHEN done THEN 'complete' ELSE 'destination' END",
        stage_since=_DONE_AT,
        holder="'porkbun'",
        destination="CASE WHEN done THEN 'namecom' ELSE '' END",
        way="CASE WHEN done THEN 'code' ELSE '' END",
        exposed_at="CASE WHEN done THEN at + interval '2 hours' END",
        proof="CASE WHEN done THEN 'rdap' ELSE '' END",
    ),
    rows(
        "orders.ReviewCase",
        _CASES,
        id="n",
        reason="reason",
        subject="subject",
        order_id="n",
        payment_id="intent",
        evidence=_EVIDENCE,
        blocking="state = 'needs_review'",
        urgency="urgency",
        amount_minor="received",
        currency="currency",
        opened_at=_PAID_AT,
        announced_at=_PAID_AT,
        due_at=_DONE_AT,
        resolved_at="CASE WHEN done THEN at + interval '1 hour' END",
        resolution="CASE WHEN done THEN 'approved' ELSE '' END",
        waived="done",
    ),
    rows(
        "orders.TimelineEntry",
        _STEPS,
        order_id="n",
        at=_STEP_AT,
        role="role",
        cause="jsonb_build_object('code', 'scheduled_check')",
        kind="kind",
        evidence=_STEP_FACTS,
        subject="subject",
    ),
    rows(
        "orders.Mail",
        f"{_STEPS} AND mail <> ''",
        order_id="n",
        message_id="number || '.' || mail || '@example.com'",
        milestone="mail",
        recipient="email",
        subject="name || ': ' || mail",
        sent_at=_STEP_AT,
    ),
    rows(
        "outbox.Job",
        f"{_STEPS} AND mail <> ''",
        key="'notifications.send_order_mail:' || number || ':' || mail",
        kind="'notifications.send_order_mail'",
        queue="'notifications'",
        order_id="n",
        **dict.fromkeys(["created_at", "due_at", "finished_at"], _STEP_AT),
    ),
    rows(
        "outbox.Job",
        """sale JOIN (VALUES
            ('unpaid', 'payments.watch_order'), ('handing_over', 'fulfillment.transfer_domain')
        ) work (story, kind) USING (story)""",
        key="kind || ':' || number",
        kind="kind",
        queue="split_part(kind, '.', 1)",
        order_id="n",
        due_at="now() + interval '1 day'",
    ),
]
