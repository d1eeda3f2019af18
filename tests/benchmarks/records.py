"""A shop with two years of sales behind it, made by one statement for each table."""

import json
from contextlib import contextmanager
from datetime import timedelta
from functools import partial

from django.apps import apps
from django.conf import settings
from django.db import connection, models

from accounting.invoices.models import Invoice
from accounting.invoices.pdf import pdf_of
from accounting.ledger.months import rows_of, this_month
from reconciliation.audit import violations
from tests.benchmarks import books, databases, leads, portfolio, tables
from tests.benchmarks.figures import require
from tests.benchmarks.sales import Sale

ORDERS, NAMES_PER_ORDER = 100_000, 5

# Order n has the same name and the same story at every size.
_STORY = """CASE
    WHEN n % 1000 >= 998 THEN 'unpaid'
    WHEN n % 100 < 2 THEN 'dispute_won'   WHEN n % 100 < 3 THEN 'partly_refunded'
    WHEN n % 100 < 23 THEN 'approved'     WHEN n % 100 < 43 THEN 'expired'
    WHEN n % 100 < 49 THEN 'cancelled'    WHEN n % 100 < 53 THEN 'refunded'
    WHEN n % 100 < 56 THEN 'handing_over' WHEN n % 100 < 58 THEN 'awaiting_approval'
    WHEN n % 100 < 59 THEN 'disputed'     WHEN n % 100 < 60 THEN 'underpaid'
    ELSE 'sold' END"""

_SALES = """
    CREATE TEMP TABLE sale AS
    WITH story (story, state, payment_status, paid, accepted, cleared) AS (VALUES
        ('unpaid', 'awaiting_payment', 'unpaid', false, false, false),
        ('expired', 'expired', 'unpaid', false, false, false),
        ('cancelled', 'cancelled', 'unpaid', false, false, false),
        ('underpaid', 'needs_review', 'under_review', true, false, false),
        ('disputed', 'needs_review', 'disputed', true, true, false),
        ('refunded', 'refunded', 'refunded', true, true, false),
        ('awaiting_approval', 'payment_confirmed', 'confirmed', true, true, false),
        ('handing_over', 'awaiting_fulfillment', 'confirmed', true, true, true),
        ('sold', 'fulfilled', 'confirmed', true, true, true),
        ('approved', 'fulfilled', 'confirmed', true, true, true),
        ('partly_refunded', 'fulfilled', 'confirmed', true, true, true),
        ('dispute_won', 'fulfilled', 'confirmed', true, true, true)
    )
    SELECT n, story.*, state IN ('expired', 'cancelled', 'refunded') AS closed, state = 'fulfilled' AS done,
        now() - interval '3 days' - interval '730 days' * (1 - n / {orders}.0) AS at,
        d.id AS domain, d.name, d.price_minor AS price, d.currency, buyer,
        d.price_minor - 100 * (story.story = 'underpaid')::int AS received,
        'buyer' || buyer || '@example.com' AS email,
        upper('DS-' || substr(h, 1, 4) || '-' || substr(h, 5, 4) || '-' || substr(h, 9, 4)) AS number,
        'att_' || h AS attempt, 'cs_test_' || h || substr(h, 1, 26) AS session,
        'pi_' || left(h, 24) AS intent, right(h, 24) AS tail
    FROM generate_series(1, {orders}) n
    JOIN story ON story.story = {story} JOIN catalog_domain d ON d.id = n * {names_per_order},
    md5(n::text) h,
    -- One buyer places every 97th order, and the others about three each.
    LATERAL (SELECT CASE WHEN n % 97 = 0 THEN 1 ELSE 2 + n / 3 END AS buyer) b
    ORDER BY n;
    ANALYZE sale
"""


def sizes(scale):
    """The small shop and the large one, ten times apart."""
    orders = int(ORDERS * scale)
    return [
        databases.made_once(f"shop_of_{count}_orders", partial(_fill_with_books, orders=count))
        for count in (orders // 10, orders)
    ]


def fill_unpaid(database, orders):
    with _filling(database) as session:
        _add_sales(session, orders, "'unpaid'")


def _fill_with_books(database, orders):
    with _filling(database) as session:
        _add_sales(session, orders, _STORY)
        _add_books(session)
        session.execute("ANALYZE accounting_invoice, accounting_balancetransaction, accounting_payout")
        _close_the_months(session)


@contextmanager
def _filling(database):
    with database.connect() as session, database.in_django():
        yield session
        # A table that is still empty stays unanalysed, as autovacuum would leave it.
        for model in apps.get_models():
            if model._meta.managed and not model._meta.proxy and model._base_manager.exists():
                session.execute(f"VACUUM ANALYZE {model._meta.db_table}")
        session.execute("CHECKPOINT")
        broken = next(violations(), None)
        require(broken is None, f"the made-up records fail the audit: {broken}")


def _add_sales(session, orders, story):
    portfolio.copy_in(session, portfolio.rows(orders * NAMES_PER_ORDER))
    # Foreign keys are right by construction, and checking them would take most of the time.
    session.execute("SET session_replication_role = replica; SET work_mem = '128MB'")
    session.execute(_SALES.format(orders=orders, story=story, names_per_order=NAMES_PER_ORDER))
    for model, source, columns in [*tables.STATEMENTS, *leads.STATEMENTS]:
        _insert(session, apps.get_model(model), source, columns)
    session.execute("UPDATE catalog_domain SET status = 'sold' FROM sale WHERE done AND id = domain")
    for update in leads.UPDATES:
        session.execute(update)
    _add_bodies(session)


def _add_books(session):
    for update in books.UPDATES:
        session.execute(update)
    for model, source, columns in books.STATEMENTS:
        _insert(session, apps.get_model(model), source, columns)


def _close_the_months(session):
    """One sample stands for each PDF of the last."""
    month = (this_month() - timedelta(days=1)).replace(day=1)
    rows_of(month)
    session.execute(
        """INSERT INTO accounting_invoicepdf (invoice_id, content) SELECT id, %s FROM accounting_invoice
        WHERE date_trunc('month', issued_on) = %s ON CONFLICT DO NOTHING""",
        [pdf_of(Invoice.objects.earliest("id")), month],
    )


def _insert(session, model, source, columns):
    """`columns` are SQL expressions over `source`. Any other column takes the model's default."""
    table, defaults = model._meta.db_table, {}
    for field in model._meta.concrete_fields:
        if field.column not in columns and not (field.primary_key or field.null or field.has_db_default()):
            defaults[field.column] = field.get_db_prep_save(field.get_default(), connection)
    values = [*(value.replace("%", "%%") for value in columns.values()), *["%s"] * len(defaults)]
    session.execute(
        f"INSERT INTO {table} ({', '.join([*columns, *defaults])}) "
        f"SELECT {', '.join(values)} FROM {source.replace('%', '%%')}",
        list(defaults.values()),
    )
    if "id" in columns and isinstance(model._meta.pk, models.AutoField):
        session.execute(f"SELECT setval(pg_get_serial_sequence('{table}', 'id'), max(id)) FROM {table}")


def _add_bodies(session):
    """Events keep their bodies for a time. One sample gives the rows their real weight."""
    (params,) = session.execute("SELECT params FROM payments_attempt LIMIT 1").fetchone()
    body = json.dumps(Sale("cs_test_sample", "pi_sample", params).event(), indent=2)
    recent = "received_at > now() - %s * interval '1 day'"
    session.execute(f"UPDATE payments_event SET body = %s WHERE {recent}", [body, settings.EVENT_BODY_DAYS])
