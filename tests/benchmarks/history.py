"""Stripe's lists for a large shop. Each page is read from the shop's own tables, so memory stays small."""

from psycopg.rows import namedtuple_row

from sandbox.stripe import objects
from tests.benchmarks.sales import Sale
from tests.benchmarks.stand_in import page

_PAGE = """
    SELECT t.*, t.{id} AS stripe_id, extract(epoch FROM t.{time})::int AS created,
        p.payment_id AS intent, a.session_id AS checkout, a.params, p.amount_minor AS paid
    FROM {table} t LEFT JOIN payments_payment p ON {link} LEFT JOIN payments_attempt a ON a.id = p.attempt_id
    WHERE t.{time} >= greatest(to_timestamp(%(since)s), {kept_since}) {after}
    AND p.provider IS DISTINCT FROM 'wire'
    ORDER BY t.{time} DESC, t.{id} DESC LIMIT %(limit)s + 1
"""
_AFTER = "AND (t.{time}, t.{id}) < ((SELECT {time} FROM {table} WHERE {id} = %(after)s), %(after)s)"


def _sale(row):
    return Sale(row.checkout, row.intent, row.params)


def _intent(row):
    return _sale(row).intent(expanded=True, amount=row.paid)


def _charge(row):
    return {"id": "ch_listed", "payment_intent": row.intent, "currency": row.currency.lower()}


def _refund(row):
    return objects.refund(_charge(row), row.amount_minor, row.status, {}, None)


def _dispute(row):
    dispute = objects.dispute(_charge(row), row.amount_minor, row.reason) | {"status": row.status}
    dispute["evidence_details"]["due_by"] = int(row.due_by.timestamp())
    movements = [
        (-row.amount_minor, row.fee_minor),
        *([] if row.funds_withdrawn else [(row.amount_minor, 0)]),
    ]
    moved = [objects.balance_transaction(dispute, "adjustment", "dispute", *each) for each in movements]
    return dispute | {"balance_transactions": moved}


def _event(row):
    return objects.event(row.type, _sale(row).session() if row.intent else {}, row.created)


def _list(table, time, link, id="id", kept_since="NULL"):
    return {"table": table, "time": time, "link": link, "id": id, "kept_since": kept_since}


_LISTS = {
    "/v1/payment_intents": (
        _intent,
        _list("payments_payment", "recorded_at", "p.id = t.id", id="payment_id"),
    ),
    "/v1/refunds": (_refund, _list("payments_refund", "created_at", "p.id = t.payment_id")),
    "/v1/disputes": (_dispute, _list("payments_dispute", "created_at", "p.id = t.payment_id")),
    "/v1/events": (
        _event,
        _list(
            "payments_event",
            "received_at",
            "p.payment_id = t.payment_id",
            kept_since="now() - '30 days'::interval",
        ),
    ),
}


class History:
    def __init__(self, session):
        self.cursor = session.cursor(row_factory=namedtuple_row)

    def answer(self, path, query):
        if path in _LISTS:
            return self._page(*_LISTS[path], query)
        if path.startswith("/v1/checkout/sessions/"):
            return self._open_session(path.rpartition("/")[2])
        return None

    def _page(self, render, names, query):
        limit, after = int(query["limit"]), query.get("starting_after")
        sql = _PAGE.format(after=_AFTER.format(**names) if after else "", **names)
        values = {"since": int(query["created[gte]"]), "after": after, "limit": limit}
        rows = self.cursor.execute(sql, values, prepare=False).fetchall()
        items = [render(row) | {"id": row.stripe_id, "created": row.created} for row in rows[:limit]]
        return page(items, has_more=len(rows) > limit)

    def _open_session(self, session_id):
        sql = "SELECT params FROM payments_attempt WHERE session_id = %s"
        sale = Sale(session_id, None, self.cursor.execute(sql, [session_id]).fetchone().params)
        return sale.session() | {"status": "open", "payment_status": "unpaid"}
