from celery import shared_task

from orders.outbox import broker
from orders.outbox.models import Job
from orders.outbox.worker import QUEUES


@shared_task(name="outbox.wake_due", ignore_result=True)
def wake_due() -> None:
    """Wake workers for rows whose wait is over, whose lease ran out, or whose wake-up was lost."""
    for queue in QUEUES:
        if (
            kind := Job.objects.due()
            .filter(queue=queue)
            .order_by("due_at")
            .values_list("kind", flat=True)
            .first()
        ):
            broker.wake(kind)
