from config import housekeeping, jobs
from core.outbox.worker import handle

handle(jobs.TidyUp, housekeeping.tidy_up)
