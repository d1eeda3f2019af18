from datetime import timedelta

from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class TidyUp(JobType, kind="reconciliation.tidy_up", queue=Queue.RECONCILIATION, every=timedelta(days=1)):
    pass
