from core.outbox.job_types import JobType
from core.outbox.queues import Queue


class SendEnquiry(JobType, kind="notifications.enquiry_mail", queue=Queue.NOTIFICATIONS, is_optional=True):
    enquiry_id: int


class SendInvitation(
    JobType, kind="notifications.invitation_mail", queue=Queue.NOTIFICATIONS, is_optional=True
):
    user_id: int
    cause: str


class WatchName(JobType, kind="notifications.watch_name", queue=Queue.NOTIFICATIONS, is_optional=True):
    watch_id: int
