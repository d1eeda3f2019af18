from datetime import timedelta

from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class ProcessEvent(JobType, kind="payments.process_event", queue=Queue.PAYMENTS):
    event_id: str
    delivered: bool


class WatchOrder(JobType, kind="payments.watch_order", queue=Queue.PAYMENTS):
    order_id: int


class ReviewOrder(JobType, kind="payments.review_order", queue=Queue.PAYMENTS):
    order_id: int


class SendRefund(JobType, kind="payments.send_refund", queue=Queue.PAYMENTS):
    intent_id: str
    order_id: int | None = None


class WatchRefund(JobType, kind="payments.watch_refund", queue=Queue.PAYMENTS):
    refund_id: str
    order_id: int | None = None


class FollowCashEvent(JobType, kind="payments.follow_cash_event", queue=Queue.PAYMENTS):
    order_id: int
    delivered: bool


class WatchCashBalance(JobType, kind="reconciliation.watch_cash_balance", queue=Queue.RECONCILIATION):
    order_id: int


class RemindToPay(JobType, kind="notifications.remind_to_pay", queue=Queue.NOTIFICATIONS):
    order_id: int
    number: int


class AnnounceWireDetails(JobType, kind="notifications.announce_wire_details", queue=Queue.NOTIFICATIONS):
    change_id: int
    owner_id: int


class CheckEndpoint(
    JobType, kind="reconciliation.check_endpoint", queue=Queue.RECONCILIATION, every=timedelta(hours=6)
):
    pass
