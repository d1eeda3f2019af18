from core.outbox.worker import handle
from payments.signals import buyer_came_back, sessions_refused
from reconciliation import jobs, staff_mail
from reconciliation.audit.cases import audit_into_cases
from reconciliation.rehearsal import returns
from reconciliation.sweep import runs, timetable

handle(jobs.StartDueRun, timetable.start_due_run)
handle(jobs.ContinueRun, runs.continue_run)
handle(jobs.Audit, audit_into_cases)
handle(jobs.CheckHealth, staff_mail.queue_alert_mails)
handle(jobs.SendAlert, staff_mail.send_alert)
handle(jobs.SendCaseDigest, staff_mail.send_case_digest)

buyer_came_back.connect(returns.note_return)
sessions_refused.connect(staff_mail.check_health_now)
