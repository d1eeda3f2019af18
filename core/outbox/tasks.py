from celery import shared_task

from core.outbox import broker, schedule
from core.outbox.models import Job
from core.outbox.queues import Queue

shared_task(name="outbox.tick", ignore_result=True)(schedule.tick)


@shared_task(name="outbox.wake_due", ignore_result=True)
def wake_due() -> None:
    """Wake workers for rows whose wait is over, whose lease ran out, or whose wake-up was lost."""
    kinds = Job.objects.due().order_by("due_at").values_list("kind", flat=True)
    for queue in Queue:
        if kind := kinds.filter(queue=queue).first():
            broker.wake(queue, kind)
