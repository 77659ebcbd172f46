"""Makes text safe to print, so that a name or a query can neither forge a line nor command the terminal."""

import json
import logging
import re
from typing import Any

_BREAK = re.compile(r"\r\n|[\n\r\v\f\x85\u2028\u2029]")
_CONTROL = re.compile(r"[\x00-\x1f\x7f-\x9f\u202d\u202e]")  # With the direction overrides.
# Right-to-left text reads well without its embeddings and isolates, and an open one would turn the line.
_EMBEDDING = re.compile(r"[\u202a-\u202c\u2066-\u2069]")
_RAW_IN_JSON = re.compile(r"[\x7f-\x9f\u2028-\u202e\u2066-\u2069]")


def one_line(value: str) -> str:
    r"""A line break is shown as \n."""
    return _CONTROL.sub("\ufffd", _EMBEDDING.sub("", _BREAK.sub(r"\\n", value.replace("\t", " "))))


def several_lines(value: str) -> str:
    """For text whose line breaks are meant. Later lines are indented, so none can pass for one of ours."""
    return "\n  ".join(map(one_line, _BREAK.split(value)))


def json_text(value: Any) -> str:
    text = json.dumps(value, indent=2, ensure_ascii=False)
    return _RAW_IN_JSON.sub(lambda match: f"\\u{ord(match[0]):04x}", text)


class LogFormatter(logging.Formatter):
    """Only a record's first line starts at the margin."""

    def formatMessage(self, record: logging.LogRecord) -> str:
        return one_line(super().formatMessage(record))

    def format(self, record: logging.LogRecord) -> str:
        return several_lines(super().format(record))
