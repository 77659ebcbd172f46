"""The log of a command that keeps running. It goes to stderr."""

import json
import logging
import sys
from datetime import UTC, datetime

from citewell.cli.escapes import LogFormatter, one_line
from citewell.traffic.trace import current
from citewell_indexer.settings import Settings


def start_logging(settings: Settings) -> None:
    as_json, handler = settings.log_format == "json", logging.StreamHandler()
    handler.setFormatter(_Json() if as_json else _Text("%(asctime)s %(levelname)s %(message)s"))
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    if as_json:
        logging.getLogger("citewell").setLevel(logging.INFO)  # Which has the line for each call.
        logging.captureWarnings(True)


def notify(settings: Settings, message: str) -> None:
    """For what is said before the log has started, and must not break a log of JSON lines."""
    record = logging.LogRecord("citewell", logging.WARNING, "", 0, message, (), None)
    print(_Json().format(record) if settings.log_format == "json" else one_line(message), file=sys.stderr)


class _Text(LogFormatter):
    def formatMessage(self, record: logging.LogRecord) -> str:
        trace = current.get()
        return super().formatMessage(record) + (f" (request {trace.id})" if trace else "")


class _Json(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname,
            "logger": record.name,
            "message": record.getMessage(),
        }
        if trace := current.get():
            line["request_id"] = trace.id
        if record.exc_info:
            line["exception"] = self.formatException(record.exc_info)
        return json.dumps(line | getattr(record, "fields", {}))
