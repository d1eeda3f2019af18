from celery import shared_task

import reconciliation.analytics.tasks  # noqa: F401
from fulfillment.custody import sync_custody
from orders.outbox.worker import handler
from payments import endpoint, unpaid
from reconciliation import housekeeping, schedule, staff_mail
from reconciliation.rehearsal.returns import note_return
from reconciliation.sweep import runs, timetable

shared_task(name="reconciliation.tick", ignore_result=True)(schedule.tick)

handler("reconciliation.start_due_run")(timetable.start_due_run)
handler(runs.CONTINUE_RUN)(runs.continue_run)
handler("reconciliation.audit")(housekeeping.audit_into_cases)
handler("reconciliation.tidy_up")(housekeeping.tidy_up)
handler("reconciliation.sync_custody")(sync_custody)
handler("reconciliation.check_endpoint")(endpoint.look_if_possible)
handler("reconciliation.check_health")(staff_mail.queue_alert_mails)
handler(staff_mail.ALERT_MAIL)(staff_mail.send_alert)
handler("notifications.case_digest")(staff_mail.send_case_digest)

unpaid.came_back.connect(note_return)
