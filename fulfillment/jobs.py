from datetime import timedelta
from typing import Any

from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class FulfilOrder(JobType, kind="fulfillment.fulfil_order", queue=Queue.FULFILLMENT):
    order_id: int


class TransferDomain(JobType, kind="fulfillment.transfer_domain", queue=Queue.FULFILLMENT):
    order_id: int


class RunLease(JobType, kind="fulfillment.run_lease", queue=Queue.FULFILLMENT):
    order_id: int


class EraseCode(JobType, kind="fulfillment.erase_code", queue=Queue.FULFILLMENT):
    order_id: int


class PollTransfer(JobType, kind="reconciliation.poll_transfer", queue=Queue.RECONCILIATION):
    """It waits on registries, so it keeps off the queues that a sale needs."""

    order_id: int


class SyncCustody(
    JobType, kind="reconciliation.sync_custody", queue=Queue.RECONCILIATION, every=timedelta(days=1)
):
    pass


class ContinueSync(JobType, kind="reconciliation.continue_sync", queue=Queue.RECONCILIATION):
    account_id: int


class WatchRegistries(
    JobType, kind="reconciliation.watch_registries", queue=Queue.RECONCILIATION, every=timedelta(minutes=5)
):
    pass


class ChangeNameservers(JobType, kind="reconciliation.change_nameservers", queue=Queue.RECONCILIATION):
    account_id: int


class CheckDns(
    JobType, kind="reconciliation.check_dns", queue=Queue.RECONCILIATION, every=timedelta(minutes=5)
):
    pass


class WarnOfExpiry(
    JobType, kind="notifications.expiry", queue=Queue.NOTIFICATIONS, every=timedelta(days=1), is_optional=True
):
    pass


class SendOrderMail(JobType, kind="notifications.order_mail", queue=Queue.NOTIFICATIONS, is_optional=True):
    order_id: int
    milestone: str
    cause: str
    details: dict[str, Any]
