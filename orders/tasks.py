import catalog.claims
from core.outbox.jobs import ReportFailure
from core.outbox.models import Job
from core.outbox.worker import handle
from orders import claims
from orders.cases import open_case
from orders.lifecycle import changing
from orders.models import Order
from orders.reasons import Reason
from orders.timeline import Cause
from orders.timeline_kinds import Why


def report_failed_job(job_id: int, order_id: int | None = None) -> None:
    job = Job.objects.get(pk=job_id)
    if not job.given_up:
        return
    evidence = {"job": job.pk, "kind": job.kind, "error": job.last_error}
    if order_id is None:
        open_case(Reason.JOB_FAILED, job.key, evidence=evidence)
        return
    with changing(Order.objects.get(pk=order_id), Cause.shop(Why.JOB_GIVEN_UP)) as order:
        open_case(Reason.JOB_FAILED, job.key, evidence=evidence, order=order)


handle(ReportFailure, report_failed_job)

catalog.claims.answer_with(claims)
