from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class ReportFailure(
    JobType, kind="notifications.report_failed_job", queue=Queue.NOTIFICATIONS, is_optional=True
):
    """The outbox has nobody to tell. The project that uses it gives this its handler."""

    job_id: int
    order_id: int | None = None
