"""Celery. It carries only wake-ups, so a lost message costs a few seconds and nothing else."""

from config.settings import environment as env
from core.outbox.queues import Queue

LOCAL_REDIS = not env.text("REDIS_URL")
REDIS_URL = env.text("REDIS_URL", env.DATA_FOLDER.redis_url)
env.require(
    REDIS_URL.startswith(("redis://", "rediss://", "unix://")),
    "REDIS_URL",
    "must start with redis://, rediss:// or unix://",
)

# The two libraries spell a Unix socket's address differently.
CELERY_BROKER_URL = (
    REDIS_URL.replace("unix://", "redis+socket://").replace("?db=", "?virtual_host=")
    if REDIS_URL.startswith("unix://")
    else REDIS_URL
)
CELERY_BROKER_TRANSPORT_OPTIONS = {"socket_timeout": 0.4, "socket_connect_timeout": 0.4, "max_retries": 0}
CELERY_BROKER_CONNECTION_MAX_RETRIES = None
CELERY_BROKER_CONNECTION_RETRY_ON_STARTUP = True
# Otherwise Celery closes the database connection before and after every task.
CELERY_DB_REUSE_MAX = 1_000_000
CELERY_TASK_PUBLISH_RETRY = False
CELERY_TASK_IGNORE_RESULT = True
CELERY_TASK_DEFAULT_QUEUE = Queue.PAYMENTS.value
CELERY_WORKER_ENABLE_REMOTE_CONTROL = False
# Unlimited: with a limit, a pool of threads pauses for up to a second before it takes the next message.
CELERY_WORKER_PREFETCH_MULTIPLIER = 0
CELERY_BEAT_SCHEDULE = {
    "wake": {"task": "outbox.wake_due", "schedule": 3, "options": {"expires": 15}},
    "tick": {
        "task": "outbox.tick",
        "schedule": 5 if env.IS_DEMO else 60,  # The demo's clock can jump.
        "options": {"queue": Queue.RECONCILIATION.value, "expires": 60},
    },
}
