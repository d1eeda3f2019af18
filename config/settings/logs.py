"""One JSON object a line, on standard error."""

import logging

import structlog

from config import logs
from config.settings import environment as env

LOG_LEVEL = env.text("DOMAINSEAL_LOG_LEVEL", "INFO").upper()
env.require(
    LOG_LEVEL in ("INFO", "WARNING", "ERROR"), "DOMAINSEAL_LOG_LEVEL", "must be INFO, WARNING or ERROR"
)

structlog.configure(
    processors=[
        structlog.contextvars.merge_contextvars,
        structlog.stdlib.ProcessorFormatter.wrap_for_formatter,
    ],
    logger_factory=structlog.stdlib.LoggerFactory(),
    wrapper_class=structlog.make_filtering_bound_logger(logging.getLevelNamesMapping()[LOG_LEVEL]),
    cache_logger_on_first_use=True,
)

# Below WARNING these libraries quote addresses and request bodies, or report every wake-up.
_QUIET = ("stripe", "httpx", "httpcore", "urllib3", "whoisit", "celery", "kombu", "_granian")

LOGGING = {
    "version": 1,
    "disable_existing_loggers": False,
    "formatters": {"json": {"()": logs.JsonLines}},
    "handlers": {"stderr": {"class": "logging.StreamHandler", "formatter": "json"}},
    "root": {"handlers": ["stderr"], "level": LOG_LEVEL},
    "loggers": {
        "django": {"handlers": [], "level": LOG_LEVEL},
        "django.request": {"level": "ERROR"},
        **{name: {"level": "WARNING"} for name in _QUIET},
    },
}
DJANGO_STRUCTLOG_IP_LOGGING_ENABLED = False
DJANGO_STRUCTLOG_STATUS_START_LOG_LEVEL = logging.DEBUG
DJANGO_STRUCTLOG_STATUS_4XX_LOG_LEVEL = logging.INFO
