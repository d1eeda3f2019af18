from datetime import timedelta

from core.outbox.job_types import JobType
from core.outbox.queues import Queue

EVENTS_EVERY = timedelta(minutes=30)


class StartDueRun(
    JobType, kind="reconciliation.start_due_run", queue=Queue.RECONCILIATION, every=EVENTS_EVERY
):
    pass


class ContinueRun(JobType, kind="reconciliation.continue_run", queue=Queue.RECONCILIATION):
    run_id: int


class Audit(JobType, kind="reconciliation.audit", queue=Queue.RECONCILIATION, every=timedelta(days=1)):
    pass


class CheckHealth(
    JobType, kind="reconciliation.check_health", queue=Queue.RECONCILIATION, every=timedelta(minutes=5)
):
    pass


class SendAlert(JobType, kind="notifications.alert_mail", queue=Queue.NOTIFICATIONS, is_optional=True):
    cause: str
    title: str
    advice: str


class SendCaseDigest(
    JobType,
    kind="notifications.case_digest",
    queue=Queue.NOTIFICATIONS,
    every=timedelta(minutes=10),
    is_optional=True,
):
    pass
