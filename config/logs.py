"""The log line's format, and the last guard against a secret getting into it."""

import json
import logging
import re
from datetime import UTC, datetime

from structlog.contextvars import get_contextvars
from structlog.processors import format_exc_info

SECRETS = re.compile(r"((?:private|key)(?:/|%2F|%252F)|[sr]k_(?:test|live)_|whsec_)[\w*+=-]+", re.IGNORECASE)

_as_json = json.JSONEncoder(default=repr).encode


class JsonLines(logging.Formatter):
    """structlog's own formatter copies each record and takes twice as long, while a webhook waits."""

    def format(self, record: logging.LogRecord) -> str:
        if isinstance(record.msg, dict):
            line = dict(record.msg)
        else:  # a library's
            line = {"event": record.getMessage(), "exc_info": record.exc_info, **get_contextvars()}
        written_at = datetime.fromtimestamp(record.created, UTC).isoformat().replace("+00:00", "Z")
        line |= {"level": record.levelname.lower(), "logger": record.name, "timestamp": written_at}
        format_exc_info(None, "", line)  # a plain traceback: no local variables
        return SECRETS.sub(r"\1[hidden]", _as_json(line))
