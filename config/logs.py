"""The log line's format, and the last guard against a secret getting into it."""

import re

import structlog
from structlog.typing import WrappedLogger

SECRETS = re.compile(r"((?:private|key)(?:/|%2F|%252F)|[sr]k_(?:test|live)_|whsec_)[\w*+=-]+", re.IGNORECASE)


def _redact(_logger: WrappedLogger, _level: str, line: str) -> str:
    return SECRETS.sub(r"\1[hidden]", line)


def formatter() -> structlog.stdlib.ProcessorFormatter:
    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[structlog.contextvars.merge_contextvars],
        processors=[
            structlog.stdlib.add_log_level,
            structlog.stdlib.add_logger_name,
            structlog.processors.TimeStamper(fmt="iso"),
            structlog.stdlib.ProcessorFormatter.remove_processors_meta,
            structlog.processors.format_exc_info,  # plain tracebacks: no local variables
            structlog.processors.JSONRenderer(),
            _redact,  # type: ignore[list-item]  # after the renderer the event is a string
        ],
    )
